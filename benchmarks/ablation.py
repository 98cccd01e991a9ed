"""A probed job with its whole plan, with one thing left out at a time, and with its layout allowed to change."""

from collections.abc import Callable

from benchmarks import workloads
from benchmarks.bench import WITHOUT, Bench
from benchmarks.results import Results, table


def measure(bench: Bench, name: str, size_mb: int) -> list[dict]:
    workload = workloads.prepare(name, bench.hadoop, bench.work, size_mb)
    bench.advised(workload, "first")
    whole, rows = bench.advised(workload, "whole"), [bench.time(name, workload, "whole")]
    for contender in *WITHOUT, "layout":
        if bench.advised(workload, contender) != whole:  # The same plan again would show only noise.
            rows.append(bench.time(name, workload, contender))
    if len({row["records"] for row in rows}) > 1:
        raise SystemExit(f"the outputs of {name} differ")
    return rows


def report(results: Results, key: str, bench: Callable[[], Bench], name: str, size_mb: int) -> None:
    rows = results.get(f"{key}, one thing left out", lambda: measure(bench(), name, size_mb))
    times, contenders = {row["by"]: row["seconds"] for row in rows}, ["whole", *WITHOUT, "layout"]
    table(key, contenders, [[times.get(each, "same plan") for each in contenders]])
