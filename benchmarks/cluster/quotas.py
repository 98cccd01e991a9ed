"""A control group for each worker, named BED-HOST, with a CPU quota. Version 2 of control groups is untested."""

import errno
import time
from pathlib import Path

VERSION_1 = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
GROUPS = Path("/sys/fs/cgroup/cpu" if VERSION_1 else "/sys/fs/cgroup")
PERIOD_MICROSECONDS = 100_000  # The kernel's default.


def make(bed: str, host: str) -> None:
    (GROUPS / f"{bed}-{host}").mkdir()


def limit(bed: str, host: str, cpu_share: float | None) -> None:
    """Hold a worker to a share of one core, or free it."""
    file_name, unlimited = ("cpu.cfs_quota_us", -1) if VERSION_1 else ("cpu.max", "max")
    quota = round(cpu_share * PERIOD_MICROSECONDS) if cpu_share else unlimited
    (GROUPS / f"{bed}-{host}" / file_name).write_text(str(quota))


def groups(bed: str) -> list[Path]:
    return sorted(GROUPS.glob(f"{bed}-*"))


def remove(bed: str) -> None:
    """A killed JVM's threads take a moment to leave their group."""
    deadline = time.monotonic() + 60
    while left := groups(bed):
        try:
            left[0].rmdir()
        except OSError as error:
            if error.errno != errno.EBUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.1)
