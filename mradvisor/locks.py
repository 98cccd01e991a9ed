"""Makes processes take turns, by a lock on a file. A lock ends with its holder, and the file stays."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

lazy import filelock  # A known job takes no lock, and should not pay for the import.


@contextlib.contextmanager
def held(path: Path, *, mode: int | None = None, wait: bool = True) -> Iterator[None]:
    """Hold the lock, making its file if there is none. Without `wait`, raise BlockingIOError if another holds it.

    `mode` is given to the file, whatever the umask, if the file is our own.
    """
    # Not filelock.FileLock, which refuses a symbolic link, and another administrator's file in a sticky folder.
    # The file is open for writing because NFS grants an exclusive lock on no other.
    with path.open("a") as file:
        if mode is not None:
            with contextlib.suppress(PermissionError):
                os.fchmod(file.fileno(), mode)
        if not filelock.lock_descriptor(file.fileno(), blocking=wait):
            raise BlockingIOError(f"another process holds {path}")
        yield
