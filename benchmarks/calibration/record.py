"""Runs the library's jobs from a spread of starting points, and adds each run to the recorded ones.

    python -m benchmarks.calibration.record --bed FOLDER | --one-node FOLDER | --local  [JOB[:START[:SCALE]] ...]

With no job it runs all of them from every usual start, which takes hours. Run nothing else meanwhile.
"""

import argparse
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
from sqlite_utils import Database

from benchmarks import commits, contenders, engine_cases, input_cache, library, venues, workloads
from benchmarks.bench import OURS
from benchmarks.calibration import recorded
from benchmarks.calibration.recorded import Run, Seen
from benchmarks.cluster import bed, home
from benchmarks.tools import Tool
from mradvisor import locks
from mradvisor.hadoop import embedded
from mradvisor.model import settings
from mradvisor.store import runs

USUAL_STARTS = ("model", 1), ("sort_mb", 1), ("1", 1), ("2", 1), ("model", 2)
# A start may be JSON, with colons of its own.
WANTED = re.compile(r"([^:]*)(?::(.+?))?(?::([\d.]+))?")
WORK = commits.PROJECT / "build/calibration"


class Recorder:
    def __init__(self, venue: venues.Venue, where: str, work: Path = WORK) -> None:
        self._venue, self._where, self._work = venue, where, work
        self._home = work / f"home-{venue.identity}"
        (self._home / "mradvisor").mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HADOOP_", "MRADV"))}
        homes = {"XDG_DATA_HOME": self._home, "XDG_CONFIG_HOME": self._home, "XDG_CACHE_HOME": work / "cache"}
        ours = homes | {"MRADVISOR_HADOOP": venue.hadoop, "PYTHONPATH": commits.PROJECT}
        self._env = inherited | {name: str(value) for name, value in ours.items()}
        self._warm_up()

    def _call(self, *command: object, variables: dict[str, str] | None = None) -> None:
        words, env = [*self._venue.on, *map(str, command)], self._env | (variables or {})
        done = subprocess.run(words, env=env, cwd=self._work, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr[-3000:])

    def _warm_up(self) -> None:
        """Have the class-data archive made and sent to every worker, and the workers' cores seen."""
        if self._venue.where.is_local or (mark := self._home / "warm").exists():
            return
        examples = embedded.tool_jars()[0]
        self._call(*OURS, "jar", examples, "pi", 1, 1)
        with locks.held(self._work / "cache/mradvisor/class-archives/lock"):
            source, output = self._venue.put(input_cache.whole("small-files", 1)), f"{self._venue.outputs}/warm"
        spread = f"-D{settings.REDUCERS}={max(1, self._venue.where.workers)}", f"-D{settings.REDUCE_MB}=2048"
        self._call(*OURS, "--probe", "always", "jar", examples, "wordcount", *spread, source, output)
        self._venue.remove(output)
        mark.touch()

    def _tool(self, name: str, size_mb: int, output: str) -> Tool:
        values = contenders.WORDS if library.ALL[name].has_words else {}
        if name not in workloads.KINDS:
            source = self._venue.put(engine_cases.made_input(name, self._work, size_mb * 10**6))
            return engine_cases.command(name, self._work, source, output, values, script="totals")
        values = values | ({"kmeans.iterations": 1} if name == "kmeans" else {})
        name = "search" if name == "grep" else name  # Apache's own grep is two jobs.
        source = self._venue.put(input_cache.whole(name, size_mb))
        workload = workloads.reading(source, workloads.KINDS[name][1], input_cache.jar)
        return Tool(["jar", *workload.command(output, [f"-D{key}={value}" for key, value in values.items()])], {})

    def run(self, name: str, start: str, size_mb: int, config: str = "") -> Run:
        """Run a job, probing it if it is new here. The run is not yet among the recorded ones."""
        output, seen = f"{self._venue.outputs}/{name}-{time.time_ns()}", self._home / "seen.json"
        tool, probed = self._tool(name, size_mb, output), self._home / f"probed-{name}"
        (self._home / "mradvisor/config.toml").write_text(config)
        tap = sys.executable, "-P", "-m", "benchmarks.calibration.tap", seen, start
        self._venue.wait_until_idle()
        os.sync()
        self._call(*tap, "--probe", "auto" if probed.exists() else "always", *tool.words, variables=tool.variables)
        probed.touch()
        self._venue.remove(output)
        [job] = runs.get(Database(sqlite3.connect(self._home / "mradvisor/mradvisor.db")), None).jobs
        return recorded.made(name, self._where, start, size_mb, msgspec.json.decode(seen.read_bytes(), type=Seen), job)


def _wanted(words: list[str]) -> Iterator[tuple[str, str, float]]:
    for word in words or library.ALL:
        name, start, scale = WANTED.fullmatch(word).groups()
        starts = [(start, float(scale or 1))] if start else USUAL_STARTS
        yield from ((name, start, scale) for start, scale in starts)


def _place(given: argparse.Namespace) -> tuple[venues.Venue, str]:
    if given.bed:
        return venues.on_bed(bed.attach(given.bed)), recorded.FOUR_WORKERS
    if given.one_node:
        return venues.on_one_machine(home.of(given.one_node) / "bin/hadoop", 1), recorded.ONE_NODE
    shutil.rmtree(WORK / "outputs", ignore_errors=True)
    return venues.Local(WORK), recorded.LOCAL_MODE


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*")
    places = parser.add_mutually_exclusive_group(required=True)
    places.add_argument("--bed", type=Path, metavar="FOLDER", help="of a running bed of four workers")
    places.add_argument("--one-node", type=Path, metavar="FOLDER", help="of a running one-node cluster")
    places.add_argument("--local", action="store_true")
    arguments = parser.parse_intermixed_args()
    recorder = Recorder(*_place(arguments))
    for job_name, job_start, job_scale in _wanted(arguments.jobs):
        run = recorder.run(job_name, job_start, max(1, round(library.ALL[job_name].size_mb * job_scale)))
        recorded.add(run)
        print(f"{job_name} from {job_start}, {run.size_mb} MB: {run.seconds:.1f} s", flush=True)
