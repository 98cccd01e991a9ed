"""Makes each job's input once, and keeps it and the jobs' jar in the cache."""

import functools
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import inputs, workloads
from benchmarks.cases import SAMPLED, Case
from mradvisor import places
from mradvisor.curate import corpus
from mradvisor.hadoop import cached, embedded

SEED = 1


def whole(job: str, size_mb: int) -> Path:
    make = workloads.KINDS[job][0]

    def write(folder: Path) -> None:
        if make:
            folder.mkdir()
            make(folder, size_mb * 10**6, SEED)
        else:
            workloads.teragen(embedded.local_mode(), folder, size_mb)

    return _kept(workloads.input_name(make, size_mb, SEED), write)


def sample(source: Path, times: int) -> Path:
    """Give an input with one in so many of the source's files."""

    def link(folder: Path) -> None:
        folder.mkdir()
        for file in sorted(source.iterdir())[::times]:
            os.link(file, folder / file.name)

    return _kept(f"{source.name}-one-in-{times}", link)


def plain_output(job: str, size_mb: int) -> Path:
    """Give what plain Hadoop writes for a job that counts lines. It reads them from one file, in local mode."""
    source, own_jar = whole(job, size_mb), jar()

    def run(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as joined:
            with Path(joined, "all").open("wb") as out:
                out.writelines(file.read_bytes() for file in source.iterdir())
            command = workloads.reading(joined, workloads.KINDS[job][1], jar).command(str(folder / job))
            subprocess.run([embedded.local_mode(), "jar", *command], check=True, capture_output=True)

    return _kept(f"{job}-{size_mb}-output-of-{Path(own_jar).parent.name}", run)


def make_all(chosen: Iterable[Case]) -> None:
    jar()
    for case in chosen:
        for job in case.jobs:
            whole(job, case.size_mb)
        if case.name == SAMPLED:
            plain_output(case.name, case.size_mb)


@functools.cache
def jar() -> str:
    def build(folder: Path) -> None:
        folder.mkdir()
        workloads.build_jar(embedded.local_mode(), folder / "jobs.jar")

    return str(_kept(f"jar-{_digest(sorted(workloads.JOBS.glob('*.java')))}", build) / "jobs.jar")


def _kept(name: str, write: Callable[[Path], None]) -> Path:
    """The name holds the makers' source, so that a change to them is seen here and in a running cluster's copy."""
    name = f"{name}-{_digest(Path(module.__file__) for module in (inputs, corpus))}"

    def make(new: Path) -> None:
        print(f"making {name}", file=sys.stderr, flush=True)
        write(new / name)

    return cached.kept(places.cache() / "benchmarks" / name, _state, make) / name


def _state(folder: Path) -> str:
    return " ".join(f"{file.name}:{file.stat().st_size}" for file in sorted(folder.glob("*/*")))


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
