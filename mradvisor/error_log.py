"""Keeps the errors that we swallow so that a job can run. Standard library only.

An error's message may quote a secret or a record, so it is never written. A line has the time, the process, what we
were doing, the error's classes, and the places in code that it came through.
"""

import contextlib
import errno
import os
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType

from mradvisor import places
from mradvisor.model.errors import printable

# One full file is kept beside the current one.
MAX_BYTES = 64 << 10
MAX_FRAMES, MAX_LINE_LENGTH = 8, 1500
# A job may be waiting, and what went wrong may be that this very disk hangs.
WRITE_SECONDS = 0.5


def path() -> Path:
    return places.data() / "errors.log"


@contextlib.contextmanager
def swallowing(where: str, *kinds: type[BaseException]) -> Iterator[None]:
    """Note an error of these kinds, and go on after the block."""
    try:
        yield
    except kinds as error:
        swallowed(where, error)


def swallowed(where: str, error: BaseException) -> None:
    """Note an error. `where` is a fixed phrase, such as "tuning a job"."""
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    frames = [_place(*step) for link in chain for step in traceback.walk_tb(link.__traceback__)]
    note(where, " from ".join(map(_kind, chain)), frames[::-1])


def hung(where: str, frame: FrameType) -> None:
    note(where, "no answer in time", [_place(*step) for step in traceback.walk_stack(frame)])


def note(where: str, kind: str, frames: Sequence[str]) -> None:
    """Add a line, if the file can be written in time. `frames` begin with the innermost."""
    import logging.handlers  # Most commands have no error. A lazy import would count against the writer's time.

    now = time.strftime("%Y-%m-%dT%H:%M:%S%z")
    line = printable(f"{now} [{os.getpid()}] {where}: {kind} at {' < '.join(frames[:MAX_FRAMES])}")
    logging.raiseExceptions = False  # Or else a full disk would put a traceback among the job's output.

    def write() -> None:
        with contextlib.suppress(OSError, RuntimeError):  # Path.home() raises the second.
            path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = logging.handlers.RotatingFileHandler(path(), maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8")
            with contextlib.closing(file):
                file.emit(logging.makeLogRecord({"msg": line[:MAX_LINE_LENGTH]}))

    with contextlib.suppress(RuntimeError):  # The user may have no thread to spare.
        writer = threading.Thread(target=write, daemon=True)
        writer.start()
        writer.join(WRITE_SECONDS)


def latest(count: int) -> list[str]:
    """Give the last lines, the oldest first."""
    files = (file for file in (Path(f"{path()}.1"), path()) if file.is_file())
    lines = [line for file in files for line in file.read_text("utf-8", errors="replace").splitlines()]
    return lines[-count:]


def _kind(error: BaseException) -> str:
    """Name the error's class, with the code that the system or SQLite gave it."""
    code = getattr(error, "sqlite_errorname", None)
    if isinstance(error, OSError):
        code = errno.errorcode.get(error.errno or 0)
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


def _place(frame: FrameType, line: int) -> str:
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}:{line}"
