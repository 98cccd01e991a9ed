"""Records the shipped references with `mradvisor db tune`: `python -m benchmarks.record_references`.

It takes about ten minutes; run nothing else meanwhile.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks import library, workloads
from benchmarks.bench import OURS, Bench
from mradvisor.hadoop import embedded
from mradvisor.store.database import SHIPPED

SIZE_MB, MINUTES = 100, 0.7


def record(bench: Bench, name: str) -> str:
    workload = workloads.prepare(name, bench.hadoop, bench.work, SIZE_MB, library.SEED)
    bench.run(*OURS, "db", "tune", "--replace", "--minutes", MINUTES, name, *workload.command("untouched"))
    bench.run(*OURS, "db", "annotate", name, f"class: {library.CLASS_OF[name]}")
    reference = json.loads(bench.run(*OURS, "db", "show", "--json", name)) | {"shipped": True}
    print(name, reference["trials"], file=sys.stderr, flush=True)
    return json.dumps(reference, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        local = Bench(embedded.local_mode(), Path(folder), local=True)
        SHIPPED.write_text("".join(record(local, name) for name in library.CLASS_OF))
