"""Keeps a record of each bed on this machine, so that what a dead one left is removed, and nothing else.

A record is written before anything else is made, and removed last. Its starter holds a lock on it. A bed is dead when
nobody holds that lock, unless it was left running on purpose and still has processes. A watcher waits for the lock, so
a crash is cleared at once; if the watcher died too, the next start or stop clears it.
"""

import contextlib
import fcntl
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cluster import home, network, quotas

RECORDS = Path("/run/mradvisor-beds")


@contextlib.contextmanager
def entered(top: Path) -> Iterator[str]:
    """Give a new bed's name. The bed is removed at the end, unless `keep` was called."""
    bed = f"mradvisor-{secrets.token_hex(4)}"
    with _turn():
        record = (RECORDS / f"{bed}.bed").open("x")
        fcntl.flock(record, fcntl.LOCK_EX)
        print(top, end="", file=record, flush=True)
    with record:
        try:
            watcher = ["setsid", "--fork", sys.executable, "-m", __name__, bed]
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.run(watcher, cwd=home.HERE.parent, check=True, **quiet)
            yield bed
        finally:
            if not _kept(bed):
                remove(bed)


def keep(bed: str) -> None:
    """Let the bed outlive its starter."""
    (RECORDS / f"{bed}.kept").touch()


def bed_in(top: Path) -> str | None:
    with _turn():
        return next((record.stem for record in RECORDS.glob("*.bed") if record.read_text() == str(top)), None)


def remove(bed: str) -> None:
    with _turn():
        _remove(bed)


def remove_dead() -> None:
    with _turn():
        for record in RECORDS.glob("*.bed"):
            if not _held(record) and not (_kept(record.stem) and network.processes(record.stem)):
                _remove(record.stem)


def _remove(bed: str) -> None:
    record = RECORDS / f"{bed}.bed"
    if not record.exists():
        return
    network.remove(bed)
    quotas.remove(bed)
    if top := record.read_text():
        shutil.rmtree(Path(top, "data"), ignore_errors=True)
    record.with_suffix(".kept").unlink(missing_ok=True)
    record.unlink()


def _kept(bed: str) -> bool:
    return (RECORDS / f"{bed}.kept").exists()


def _held(record: Path) -> bool:
    with record.open() as handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@contextlib.contextmanager
def _turn() -> Iterator[None]:
    """Let one process at a time read or change the records."""
    RECORDS.mkdir(mode=0o700, exist_ok=True)
    with (RECORDS / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _watch(bed: str) -> None:
    record = RECORDS / f"{bed}.bed"
    with contextlib.suppress(FileNotFoundError), record.open() as handle:
        fcntl.flock(handle, fcntl.LOCK_SH)
    if record.exists() and not _kept(bed):
        time.sleep(1)  # A command that the starter had just begun may not have reached its host yet.
        remove(bed)


if __name__ == "__main__":
    _watch(sys.argv[1])
