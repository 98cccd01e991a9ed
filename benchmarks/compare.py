"""Times jobs under plain Hadoop, under two experts' settings and under mradvisor, side by side, and checks the outputs.

    python -m benchmarks.compare [JOB ...] [--local] [--scale 0.2] [--repeats 3] [--only stock,first]

Each run is a line in the results file; a job whose lines are all there is not run again. Run nothing else meanwhile.
"""

import argparse
import contextlib
import hashlib
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

from benchmarks import cluster, workloads
from mradvisor.hadoop import embedded

CORES = os.cpu_count() or 1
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
LOCAL_EXPERT = {"mapreduce.local.map.tasks.maximum": CORES, "mapreduce.local.reduce.tasks.maximum": CORES}
# "first" has a new home, so it pays for compiling the shim and for the probe. "known" runs after it.
CONTENDERS = "stock", *EXPERTS, "first", "known"


class Bench:
    def __init__(self, hadoop: Path, work: Path, local: bool) -> None:
        self.hadoop, self.work, self.local = hadoop, work, local
        self.variables = os.environ | {"MRADVISOR_HOME": str(work / "home"), "MRADVISOR_HADOOP": str(hadoop)}

    def run(self, *command: object) -> str:
        done = subprocess.run(
            list(map(str, command)), env=self.variables, cwd=self.work, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(done.stderr[-3000:])
        return done.stdout

    def time(self, name: str, workload: workloads.Workload, contender: str) -> dict:
        ours = [sys.executable, "-P", "-m", "mradvisor"]
        values = EXPERTS.get(contender, {}) | (LOCAL_EXPERT if self.local and contender in EXPERTS else {})
        if name == "kmeans":  # Its driver reads part-r-00000.
            values.pop("mapreduce.job.reduces", None)
        if contender == "first":
            shutil.rmtree(self.work / "home", ignore_errors=True)
        output, tuned = f"{self.work}/output", contender in ("first", "known")
        command = workload.command(output, [f"-D{key}={value}" for key, value in values.items()])
        memory_before, began = self._mb_seconds(), time.monotonic()
        self.run(*(ours if tuned else [self.hadoop]), "jar", *command)
        result = {"seconds": round(time.monotonic() - began, 1), **self._digests(output, name)}
        result["mb_seconds"] = self._mb_seconds() - memory_before
        if tuned:
            jobs = json.loads(self.run(*ours, "report", "--json"))["jobs"]
            result["probe_seconds"] = round(sum(job["probe"]["seconds"] for job in jobs), 1)
            result["predicted_seconds"] = sum(job["predicted_seconds"] or 0 for job in jobs)
            result["job_seconds"] = sum(job["outcome"]["seconds"] for job in jobs)
        return result

    def _mb_seconds(self) -> int:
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
        parts = f"{output}/*/part-*" if name == "kmeans" else f"{output}/part-*"
        with subprocess.Popen(
            [self.hadoop, "fs", "-cat", parts], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as cat:
            while lines := cat.stdout.readlines(1 << 22):
                exact.update(b"".join(lines))
                records += sum(map(zlib.crc32, lines))
        self.run(self.hadoop, "fs", "-rm", "-r", output)
        return {"bytes": exact.hexdigest()[:16], "records": records}


def measure(bench: Bench, name: str, size_mb: int, contenders: list[str], repeats: int) -> list[dict]:
    workload = workloads.prepare(name, bench.hadoop, bench.work, size_mb)
    rows = []
    for contender in contenders * repeats:
        rows.append(row := {"job": name, "mb": size_mb, "local": bench.local, "by": contender})
        row |= bench.time(name, workload, contender)
        print(row, file=sys.stderr, flush=True)
        compared = "records" if contender in EXPERTS else "bytes"
        if not row["records"] or row[compared] != rows[0][compared]:
            raise SystemExit(f"{contender}'s output of {name} is empty, or differs from {rows[0]['by']}'s")
    bench.run(bench.hadoop, "fs", "-rm", "-r", f"{bench.work}/{name}-{size_mb}")
    return rows


def summarize(rows: list[dict]) -> None:
    print(f"| Job | MB | {' | '.join(CONTENDERS)} | probe | stock / first | expert / first | expert / known | memory |")
    print("|---" * (len(CONTENDERS) + 7) + "|")
    gains = []
    for name, size_mb in dict.fromkeys((row["job"], row["mb"]) for row in rows):

        def median(contender: str, figure: str = "seconds", name: str = name) -> float:
            found = [row[figure] for row in rows if (row["job"], row["by"]) == (name, contender)]
            return statistics.median(found) if found else math.nan

        expert, first, known = min(median(each) for each in ("stock", *EXPERTS)), median("first"), median("known")
        gains.append(expert / known)
        times = [f"{each:.1f}" for each in (*map(median, CONTENDERS), median("first", "probe_seconds"))]
        memory = median("known", "mb_seconds") / (median("distributions", "mb_seconds") or math.nan)
        ratios = [f"{each:.2f}" for each in (median("stock") / first, expert / first, expert / known, memory)]
        print(f"| {name} | {size_mb} | {' | '.join(times + ratios)} |".replace("nan", "-"))
    if not any(map(math.isnan, gains)):
        print(f"\nGeometric mean of expert / known: {statistics.geometric_mean(gains):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", help=", ".join(workloads.SIZES_MB))
    parser.add_argument("--local", action="store_true", help="local mode in place of HDFS + YARN")
    parser.add_argument("--scale", type=float, default=1, help="a share of each job's full size")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--only", default=",".join(CONTENDERS))
    parser.add_argument("--results", type=Path, default=Path("build/results.jsonl"))
    given = parser.parse_args()
    if unknown := {*given.jobs, *given.only.split(",")} - {*workloads.SIZES_MB, *CONTENDERS}:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    contenders = [each for each in CONTENDERS if each in given.only.split(",")]
    given.results.parent.mkdir(exist_ok=True)
    given.results.touch()
    earlier = [json.loads(line) for line in given.results.read_text().splitlines()]
    rows: list[dict] = []
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        bench = None
        for name in given.jobs or workloads.SIZES_MB:
            size_mb = max(1, round(workloads.SIZES_MB[name] * given.scale))
            found = [row for row in earlier if (row["job"], row["mb"], row["local"]) == (name, size_mb, given.local)]
            if [row["by"] for row in found[-len(contenders) * given.repeats :]] != contenders * given.repeats:
                if bench is None:
                    hadoop = (
                        embedded.local_mode() if given.local else stack.enter_context(cluster.running(Path(folder)))
                    )
                    bench = Bench(hadoop, Path(folder), given.local)
                found = measure(bench, name, size_mb, contenders, given.repeats)
                with given.results.open("a") as results:
                    results.writelines(json.dumps(row) + "\n" for row in found)
            rows += found[-len(contenders) * given.repeats :]
    summarize(rows)


if __name__ == "__main__":
    main()
