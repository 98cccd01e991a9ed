"""Measures how much the proof grants on other people's jobs: `python -m benchmarks.coverage FOLDER [--held-out]`.

The folder has one JSON file for each job, with the fields of `Labelled`. The exit code is 1 if the proof grants
anything that the labels call unsafe.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.results import table
from mradvisor.model.job import Job
from mradvisor.model.record import MB, Record
from mradvisor.proof import prove
from tests import class_path

# Each aspect is proved for the framework that uses it. Only local mode shows what a task prints.
FRAMEWORKS = {"order": "local", "splits": "local", "uber": "yarn", "threads": "local"}


class Labelled(Record, frozen=True):
    class_path: list[str]
    """Jars and folders, absolute or relative to the JSON file's folder. Hadoop and the JDK are added."""
    values: dict[str, str]
    chosen: frozenset[str]
    safe: dict[str, bool]
    """For each aspect, whether a reading of the source found it safe."""
    why: str
    before: dict[str, bool] | None = None
    """What release 0.2.2 granted after a probe."""
    held_out: bool = False


class Proved(NamedTuple):
    name: str
    labelled: Labelled
    refusals: dict[str, list[str]]
    """Each aspect's obstacles; it is granted if it has none."""
    seconds: float
    """Of the slower of its proofs."""


def proved(file: Path, labelled: Labelled) -> Proved:
    """Prove the job once for each framework, reading its classes anew each time."""
    found, seconds = {}, []
    for framework in dict.fromkeys(FRAMEWORKS.values()):
        values = labelled.values | {"mapreduce.framework.name": framework}
        job = Job(values=values, chosen=labelled.chosen, final=frozenset(), splits=(), block_bytes=128 * MB)
        read_classes = class_path.ClassPath([(file.parent / entry).resolve() for entry in labelled.class_path])
        began = time.perf_counter()
        found[framework] = list(prove.obstacles(job, read_classes))
        seconds.append(time.perf_counter() - began)
    refusals = {}
    for aspect, framework in FRAMEWORKS.items():
        needed = {"splits", "order"} if aspect == "splits" else {aspect}
        standing = [obstacle for obstacle in found[framework] if needed.intersection(obstacle.aspects)]
        refusals[aspect] = [f"{obstacle.rule}: {obstacle}" for obstacle in standing]
    return Proved(file.stem, labelled, refusals, max(seconds))


def share(answers: Sequence[bool]) -> str:
    return f"{sum(answers)} of {len(answers)} ({sum(answers) / len(answers):.0%})" if answers else "-"


def print_shares(title: str, jobs: list[Proved]) -> None:
    rows = []
    for aspect in FRAMEWORKS:
        probed = [job.labelled for job in jobs if aspect in (job.labelled.before or {})]
        granted = [not job.refusals[aspect] for job in jobs]
        safe = [job.labelled.safe[aspect] for job in jobs]
        before = [job.before[aspect] for job in probed]
        safe_before = [job.before[aspect] and job.safe[aspect] for job in probed]
        rows.append([aspect, *map(share, (granted, safe, before, safe_before))])
    table(title, ["Aspect", "Granted", "Labelled safe", "0.2.2 granted", "0.2.2 granted, and labelled safe"], rows)


def report(jobs: list[Proved]) -> bool:
    """Print the shares, each disagreement with the labels, and the times. Say whether every grant is labelled safe."""
    print_shares("All jobs", jobs)
    if held_out := [job for job in jobs if job.labelled.held_out]:
        print_shares("Held-out jobs", held_out)
    unsafe, needless = [], []
    for job in jobs:
        for aspect, refusals in job.refusals.items():
            if not refusals and not job.labelled.safe[aspect]:
                unsafe.append([job.name, aspect, job.labelled.why])
            elif refusals and job.labelled.safe[aspect]:
                needless.append([job.name, aspect, len(refusals), refusals[0]])
    table(f"Granted, but labelled unsafe: {len(unsafe)}", ["Job", "Aspect", "The label's reason"], unsafe)
    table(f"Refused, but labelled safe: {len(needless)}", ["Job", "Aspect", "Obstacles", "The first"], needless)
    slowest = max(jobs, key=lambda job: job.seconds)
    median = statistics.median(job.seconds for job in jobs)
    print(f"\nA proof took {median:.2f} s at the median, and {slowest.seconds:.2f} s at most ({slowest.name}).")
    return not unsafe


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true", help="also prove the jobs that are marked as held out")
    given = parser.parse_args()
    read = {file: msgspec.json.decode(file.read_bytes(), type=Labelled) for file in sorted(given.folder.glob("*.json"))}
    wanted = {file: labelled for file, labelled in read.items() if given.held_out or not labelled.held_out}
    if not wanted:
        parser.error(f"{given.folder} has no job to prove")
    sys.exit(0 if report([proved(file, labelled) for file, labelled in wanted.items()]) else 1)
