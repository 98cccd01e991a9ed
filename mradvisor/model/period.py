"""Reads the start of a period as people write it."""

import contextlib
import datetime
import re

from mradvisor.model.errors import WrongOptionError

LENGTH = re.compile(r"(\d{1,5}(?:\.\d+)?) ?(m|min|minute|h|hour|d|day|w|week)s?")
SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


def start(text: str | None) -> float:
    """Give it in seconds since 1970. With no text, all of time counts."""
    if text is None:
        return 0.0
    if length := LENGTH.fullmatch(text.strip().lower()):
        return max(0.0, datetime.datetime.now().timestamp() - float(length[1]) * SECONDS[length[2][0]])
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, datetime.datetime.fromisoformat(text.strip().replace("/", "-")).timestamp())
    wanted = "a length such as 12h, 7d or 2w, or a date such as 2027-01-31"
    raise WrongOptionError(f"--since takes {wanted}, not {text[:50]!r}")


def moment(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")
