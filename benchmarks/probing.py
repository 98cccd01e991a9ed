"""Probes a job as the product does, and takes the first paper's disk and memory series beside the CPU's."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import msgspec

from benchmarks import workloads
from mradvisor import dry_run
from mradvisor.curate import add
from mradvisor.hadoop import embedded
from mradvisor.model.policy import Options, Probing
from mradvisor.probe import cpu

FORCED = Options(probing=Probing.ALWAYS)


def record(kind, work: Path, size_mb: int, seed: int) -> dict:
    """Disk is in MB written a second, and memory in MB resident."""
    others = {"disk": [], "memory": []}

    class Meter(cpu.Meter):
        def __init__(self, leader: int) -> None:
            super().__init__(leader)
            self.folder, self.written, self.held = Path(f"/proc/{leader}"), [], [(time.monotonic_ns(), 0)]

        def sample(self) -> None:
            super().sample()
            now, (then, total) = time.monotonic_ns(), self.held[-1]
            self.written.append((now, int((self.folder / "io").read_text().split()[3]) * 10))
            resident_mb = int((self.folder / "statm").read_text().split()[1]) / 256
            self.held.append((now, total + (now - then) * resident_mb / 100))

        def series(self, windows):
            for name, samples in ("disk", self.written), ("memory", self.held):
                others[name].append(cpu.rates(samples, windows)[0])
            return super().series(windows)

    hadoop = embedded.local_mode()
    workload = workloads.prepare(kind, hadoop, work, size_mb, seed)
    with mock.patch.object(cpu, "Meter", Meter):
        [job] = dry_run.advise([str(hadoop)], workload.command(f"{work}/out"), FORCED).jobs
    return msgspec.to_builtins({"profile": add.profile(job.decision), **others})


@contextlib.contextmanager
def one_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinning:
        try:
            yield
        finally:
            spinning.kill()


def slower_jvm():
    """Without its optimizing compiler. No yardstick outside the JVM can see that."""
    return mock.patch.dict("os.environ", JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1")
