"""A probed job with its whole plan, with one thing left out at a time, and with its layout allowed to change."""

from collections.abc import Callable

from benchmarks import workloads
from benchmarks.bench import WITHOUT, Bench, agreeing
from benchmarks.results import Results, median, table

# Most parts are worth a second or two, and single runs differ by as much.
ROUNDS = 3


def measure(bench: Bench, name: str, size_mb: int) -> list[dict]:
    workload = workloads.prepare(name, bench.hadoop, bench.work, size_mb)
    whole = bench.advised(workload, "first")
    # The same plan again would show only noise.
    differing = [each for each in (*WITHOUT, "layout") if bench.advised(workload, each) != whole]
    rows = [bench.time(name, workload, each) for _ in range(ROUNDS) for each in ("whole", *differing)]
    return agreeing(name, rows)


def report(results: Results, key: str, bench: Callable[[], Bench], name: str, size_mb: int) -> None:
    rows = results.get(f"{key}, one thing left out", lambda: measure(bench(), name, size_mb))
    times, contenders = {row["by"]: median(rows, row["by"]) for row in rows}, ["whole", *WITHOUT, "layout"]
    table(key, contenders, [[times.get(each, "same plan") for each in contenders]])
