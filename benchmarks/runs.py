"""A timed run, and the folder that keeps each one under its commit."""

from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks.baselines import Given
from benchmarks.outputs import Output
from benchmarks.timeline import Timeline


class Run(Struct, kw_only=True):
    id: str
    """Begins with its time."""
    commit: str
    where: str
    case: str
    by: str
    seconds: float
    """Of the whole command, or from a batch's start to its last command's end."""
    failed: bool = False
    given: Given | None = None
    """A baseline's settings."""
    sampled_times: float = 1
    """How many times as many files the whole input has."""
    mb_seconds: int | None = None
    """Container memory x time, by YARN's count."""
    output: Output
    expected: Output | None = None
    """Plain Hadoop's output, where no baseline reads the whole input."""
    timelines: list[Timeline] = []
    jobs: list[dict] = []
    """As `mradvisor report --json` gives them."""
    said: list[str] = []
    """mradvisor's lines."""

    @property
    def scaled_seconds(self) -> float:
        """Only the maps of a sampled run are scaled, since the whole job would start and end only once."""
        map_seconds = sum(timeline.map_seconds for timeline in self.timelines)
        return self.seconds + (self.sampled_times - 1) * map_seconds

    @property
    def scaled_mb_seconds(self) -> float | None:
        return self.mb_seconds and self.mb_seconds * self.scaled_seconds / self.seconds

    @property
    def rescues(self) -> int:
        return sum(job["outcome"]["rescue"] is not None for job in self.jobs)

    @property
    def probe_seconds(self) -> float:
        return sum(job["probe"]["seconds"] for job in self.jobs if job["probe"]["ran"])

    @property
    def refusals(self) -> dict[str, list[dict]] | None:
        """What the proof refused any of the jobs, by aspect, or None if one was not proved."""
        if not self.jobs or not all(job["proof"] for job in self.jobs):
            return None
        found = {}
        for job in self.jobs:
            for aspect, refusals in job["proof"]["refusals"].items():
                found.setdefault(aspect, []).extend(refusals)
        return found


def folder_of(results: Path, commit: str) -> Path:
    return results / commit / "runs"


def save(results: Path, run: Run) -> None:
    """A file appears whole or not at all, so the benchmark can be stopped at any time."""
    unfinished = folder_of(results, run.commit) / f"{run.id}.new"
    unfinished.parent.mkdir(parents=True, exist_ok=True)
    unfinished.write_bytes(msgspec.json.encode(run))
    unfinished.rename(unfinished.with_suffix(".json"))


def load(results: Path, commit: str = "*") -> list[Run]:
    """Give the runs of one commit or of all, the oldest first."""
    files = sorted(results.glob(f"{commit}/runs/*.json"), key=lambda file: file.name)
    return [msgspec.json.decode(file.read_bytes(), type=Run) for file in files]
