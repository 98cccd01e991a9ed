"""Records the shipped references from real runs on the one-node cluster: `python -m benchmarks.record_references`.

Each job runs in full at several sort buffers, and `db add` then keeps its profile with the fastest run's settings.
It takes about 12 minutes; run nothing else meanwhile.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import cluster, workloads
from mradvisor.store.database import SHIPPED

NAMES = "wordcount", "terasort", "exim"
SIZE_MB = 500
SORT_MB = 8, 32, 100, 300


def record(hadoop: Path, work: Path) -> str:
    variables = os.environ | {"MRADVISOR_HOME": str(work / "home"), "MRADVISOR_HADOOP": str(hadoop)}

    def mradvisor(*words: str) -> str:
        command = [sys.executable, "-m", "mradvisor", *words]
        return subprocess.run(command, env=variables, check=True, capture_output=True, text=True).stdout

    lines = []
    for name in NAMES:
        workload = workloads.prepare(name, hadoop, work, SIZE_MB, seed=7)
        for sort_mb in SORT_MB:
            mradvisor("jar", *workload.command(f"/{name}-{sort_mb}", [f"-Dmapreduce.task.io.sort.mb={sort_mb}"]))
            seconds = json.loads(mradvisor("report", "--json"))["jobs"][0]["outcome"]["seconds"]
            print(f"{name} with a sort buffer of {sort_mb} MB: {seconds} s", flush=True)
        mradvisor("db", "add", "--replace", name, *workload.command("/dry"))
        reference = json.loads(mradvisor("db", "show", "--json", name)) | {"shipped": True}
        lines.append(json.dumps(reference, separators=(",", ":")) + "\n")
    return "".join(lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, cluster.running(Path(folder)) as real:
        SHIPPED.write_text(record(real, Path(folder)))
