"""A probed job with its whole plan, with one thing left out at a time, and with its layout allowed to change."""

from collections.abc import Callable

from benchmarks.bench import Bench, agreeing
from benchmarks.cases import Case
from benchmarks.contenders import WITHOUT
from benchmarks.results import Results, median, table

# Most parts are worth a second or two, and single runs differ by as much.
ROUNDS = 3


def measure(bench: Bench, case: Case) -> list[dict]:
    whole = bench.advised(case, "first")
    # The same plan again would show only noise.
    differing = [each for each in (*WITHOUT, "layout") if bench.advised(case, each) != whole]
    rows = [bench.time(case, each) for _ in range(ROUNDS) for each in ("whole", *differing)]
    return agreeing(case.name, rows)


def report(results: Results, key: str, bench: Callable[[], Bench], case: Case) -> None:
    rows = results.get(f"{key}, one thing left out", lambda: measure(bench(), case))
    times, contenders = {row["by"]: median(rows, row["by"]) for row in rows}, ["whole", *WITHOUT, "layout"]
    table(key, contenders, [[times.get(each, "same plan") for each in contenders]])
