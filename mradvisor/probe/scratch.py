"""Private folders for contained JVMs. They hold samples, so one that a killed run left behind goes at the next run."""

import contextlib
import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from mradvisor import places


@contextlib.contextmanager
def folder() -> Iterator[Path]:
    (parent := places.scratch()).mkdir(mode=0o700, parents=True, exist_ok=True)
    path = Path(tempfile.mkdtemp(dir=parent)).resolve()
    with (path / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            (path / "tmp").mkdir()
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)


def sweep() -> None:
    for path in places.scratch().glob("*"):
        # A folder with no tmp yet may belong to a run that is just about to lock it.
        with contextlib.suppress(OSError):
            if (path / "tmp").exists() or time.time() - path.stat().st_mtime > 60:
                lock = os.open(path / "lock", os.O_RDWR | os.O_CREAT)
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(path, ignore_errors=True)
                finally:
                    os.close(lock)
