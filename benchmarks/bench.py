"""Runs one job as one contender, and notes its time, its output's digests and the container memory that it held."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
import zlib
from pathlib import Path

from benchmarks import cluster
from benchmarks.workloads import Workload
from mradvisor.model import settings

CORES = os.cpu_count() or 1
OURS = [sys.executable, "-P", "-m", "mradvisor"]
EXPERTS = {
    # Apache's cluster-setup guide, with reducers by its tutorial's rule.
    "guide": {
        "mapreduce.map.memory.mb": 1536,
        "mapreduce.map.java.opts": "-Xmx1024m",
        "mapreduce.reduce.memory.mb": 3072,
        "mapreduce.reduce.java.opts": "-Xmx2560m",
        "mapreduce.task.io.sort.mb": 512,
        "mapreduce.task.io.sort.factor": 100,
        "mapreduce.reduce.shuffle.parallelcopies": 50,
        "mapreduce.job.reduces": 2,
    },
    # A blend of Ambari's, EMR's and Cloudera's rules: one container for each core.
    "distributions": {
        "mapreduce.map.memory.mb": 3072,
        "mapreduce.reduce.memory.mb": 3072,
        "mapreduce.task.io.sort.mb": 1024,
        "mapreduce.task.io.sort.factor": 100,
        "mapreduce.map.output.compress": "true",
        "mapreduce.map.output.compress.codec": "org.apache.hadoop.io.compress.SnappyCodec",
        "mapreduce.reduce.shuffle.parallelcopies": 30,
        "mapreduce.job.reduce.slowstart.completedmaps": 0.8,
        "mapreduce.map.speculative": "false",
        "mapreduce.reduce.speculative": "false",
        "mapreduce.job.reduces": 2,
    },
}
LOCAL_EXPERT = {settings.LOCAL_THREADS: CORES, settings.LOCAL_REDUCE_THREADS: CORES}
# The known job with one thing left out: the settings that its config forbids, or the Python that takes a stage away.
WITHOUT = {
    "no-waits": [settings.PROGRESS_POLL, settings.HEARTBEAT, settings.CLOSE_DELAY],
    "no-jvm-flags": "from mradvisor import driver_jvm; from mradvisor.decide import plan; "
    "driver_jvm.flags = lambda _: []; "
    "plan.RULES = [r for r in plan.RULES if not r.field.startswith(('lean_', 'quick_maps', 'quick_reducers'))]",
    "no-splits": [settings.MIN_SPLIT],
    "no-sort-buffer": [settings.SORT_MB, settings.SPILL_SHARE],
    "no-uber": [settings.UBER],
    "no-match": "from mradvisor import pipeline; pipeline.match = lambda *_: pipeline.Match()",
    "no-spill-model": "from mradvisor.decide import interference; interference.penalty_seconds = lambda *_: 0.0",
}
# "first" has a new home, so it pays for compiling the shim and for the probe. "known" runs after it, in that home.
# The rest get a copy of it, so that what they learn does not reach the next contender.
TUNED = "first", "known", "whole", "layout", *WITHOUT


def with_driver_flags(command: list, flags: str) -> list:
    return ["env", f"{settings.DRIVER_OPTIONS}={flags}", *command]


def agreeing(name: str, rows: list[dict]) -> list[dict]:
    if len({row["records"] for row in rows}) > 1:
        raise SystemExit(f"the outputs of {name} differ")
    return rows


class Bench:
    def __init__(self, hadoop: Path, work: Path, local: bool) -> None:
        self.hadoop, self.work, self.local = hadoop, work, local

    def run(self, *command: object, home: str = "home") -> str:
        variables = os.environ | {"MRADVISOR_HOME": str(self.work / home), "MRADVISOR_HADOOP": str(self.hadoop)}
        done = subprocess.run(list(map(str, command)), env=variables, cwd=self.work, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr[-3000:])
        return done.stdout

    def expert(self, name: str, contender: str) -> dict:
        values = EXPERTS[contender] | (LOCAL_EXPERT if self.local else {})
        if name == "kmeans":  # Its driver reads part-r-00000.
            del values[settings.REDUCERS]
        return values

    def time(self, name: str, workload: Workload, contender: str, values: dict | None = None, flags: str = "") -> dict:
        values = self.expert(name, contender) if contender in EXPERTS else values or {}
        output, (launcher, home) = f"{self.work}/output", self._launcher(contender)
        launcher = with_driver_flags(launcher, flags) if flags else launcher
        command = workload.command(output, [f"-D{key}={value}" for key, value in values.items()])
        memory_before, began = self.mb_seconds(), time.monotonic()
        self.run(*launcher, "jar", *command, home=home)
        result = {"by": contender, "seconds": round(time.monotonic() - began, 1), **self._digests(output, name)}
        result["mb_seconds"] = self.mb_seconds() - memory_before
        if contender in TUNED:
            jobs = json.loads(self.run(*OURS, "report", "--json", home=home))["jobs"]
            result["probe_seconds"] = round(sum(job["probe"]["seconds"] for job in jobs), 1)
            if all(job["predicted_seconds"] for job in jobs):
                result["predicted_seconds"] = round(sum(job["predicted_seconds"] for job in jobs), 1)
            result["job_seconds"] = round(sum(job["outcome"]["seconds"] for job in jobs), 1)
            result["plan"] = jobs[0]["shape"]
        return result

    def get_to_know(self, workload: Workload) -> None:
        """A small job in local mode is probed only once it has run several times. This stands for those runs."""
        self.run(*OURS, "--probe", "always", "jar", *workload.command(f"{self.work}/untimed"))
        self.remove(f"{self.work}/untimed")

    def advised(self, workload: Workload, contender: str) -> dict[str, str]:
        """The settings of a dry run, which probes the job if it is new."""
        launcher, home = self._launcher(contender)
        [job] = json.loads(self.run(*launcher, "advise", "--json", *workload.command("dry"), home=home))["jobs"]
        return {change["name"]: change["after"] for change in job["settings"]}

    def _launcher(self, contender: str) -> tuple[list, str]:
        if contender == "first":
            shutil.rmtree(self.work / "home", ignore_errors=True)
        if contender not in TUNED or contender in ("first", "known"):
            return (OURS if contender in TUNED else [self.hadoop]), "home"
        shutil.rmtree(self.work / "copy", ignore_errors=True)
        shutil.copytree(self.work / "home", self.work / "copy")
        if isinstance(left_out := WITHOUT.get(contender), str):
            return [sys.executable, "-c", f"{left_out}; from mradvisor.__main__ import main; main()"], "copy"
        config = "allow_layout = true" if contender == "layout" else f"forbid = {left_out or []}"
        (self.work / "copy/config.toml").write_text(config)
        return OURS, "copy"

    def mb_seconds(self) -> int:
        """Waits for the last master to leave, which it does 5 s after its job; until then no other job could start."""
        if self.local:
            return 0
        while cluster.get("http://127.0.0.1:8088/ws/v1/cluster/metrics")["clusterMetrics"]["allocatedMB"]:
            time.sleep(0.2)
        applications = cluster.get("http://127.0.0.1:8088/ws/v1/cluster/apps")["apps"] or {}
        return sum(each["memorySeconds"] for each in applications.get("app", []))

    def _digests(self, output: str, name: str) -> dict:
        """Of the bytes, and of the records in any order: the experts' two reducers write two files."""
        exact, records = hashlib.sha256(), 0
        parts = "*/part-*" if name == "kmeans" else "part-*"
        command = [self.hadoop, "fs", "-cat", f"{output}/{parts}"]
        with subprocess.Popen(
            ["cat", *sorted(Path(output).glob(parts))] if self.local else command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as cat:
            while lines := cat.stdout.readlines(1 << 22):
                exact.update(b"".join(lines))
                records += sum(map(zlib.crc32, lines))
        self.remove(output)
        return {"bytes": exact.hexdigest()[:16], "records": records}

    def remove(self, path: str) -> None:
        self.run(*(["rm"] if self.local else [self.hadoop, "fs", "-rm"]), "-r", path)
