"""Reads a file that a user names, within limits of size and time: it may be a device, or a pipe that never ends."""

import os
import select
import stat
import time
from collections.abc import Iterator
from pathlib import Path

PIECE_BYTES = 1 << 20
MAX_QUOTE_LENGTH = 300


class LimitError(OSError):
    """The file is too large, or does not end."""


def read(path: Path, max_bytes: int, max_seconds: float) -> bytes:
    return b"".join(pieces(path, max_bytes, max_seconds))


def pieces(path: Path, max_bytes: int, max_seconds: float) -> Iterator[bytes]:
    """Give the content as it arrives. The limit of time is not for a regular file, which is sure to end."""
    too_large = LimitError(f"it is larger than the limit of {max_bytes >> 20:,} MB")
    deadline = time.monotonic() + max_seconds
    with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
        status = os.fstat(file.fileno())
        if status.st_size > max_bytes:
            raise too_large
        bytes_read = 0
        while True:
            if not stat.S_ISREG(status.st_mode) and not _is_ready(file.fileno(), deadline):
                raise LimitError(f"it is a pipe or a device, and did not end within {max_seconds:g} s")
            piece = os.read(file.fileno(), PIECE_BYTES)
            if not piece:
                return
            bytes_read += len(piece)
            if bytes_read > max_bytes:
                raise too_large
            yield piece


def _open_without_waiting(path: str, flags: int) -> int:
    # A plain open of a named pipe waits for a writer, with no limit.
    return os.open(path, flags | os.O_NONBLOCK)


def _is_ready(descriptor: int, deadline: float) -> bool:
    """Wait until there are bytes to read or the stream has ended, and say whether that came in time."""
    seconds_left = deadline - time.monotonic()
    if seconds_left <= 0:
        return False
    readable, _, _ = select.select([descriptor], [], [], seconds_left)
    return bool(readable)


def shortened(text: str) -> str:
    """Cut the middle from a text that quotes a file, so that a message about it stays a line that one can read."""
    if len(text) <= MAX_QUOTE_LENGTH:
        return text
    half = MAX_QUOTE_LENGTH // 2
    return f"{text[:half]}...{text[-half:]}"
