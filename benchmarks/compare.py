"""Times jobs under plain Hadoop, under two experts' settings and under mradvisor, side by side, and checks the outputs.

    python -m benchmarks.compare [JOB ...] [--local] [--scale 0.2] [--repeats 3] [--only stock,first]

A job that the results file has already is not run again. Run nothing else meanwhile.
"""

import argparse
import contextlib
import functools
import math
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks import ablation, chart, cluster, costs, neighbour, rival, workloads
from benchmarks.bench import EXPERTS, TUNED, Bench
from benchmarks.results import Results, median, table
from mradvisor.hadoop import embedded

# Each job's input at the full size, in MB.
SIZES_MB = {
    **dict.fromkeys(("wordcount", "terasort", "exim", "index", "join"), 1000),
    **dict.fromkeys(("grep", "kmeans", "streaming", "gzip"), 100),
    "small-files": 25,
}
# These count in no mean: a join whose bytes plain Hadoop does not repeat, and jobs written after the tuning was done.
APART_MB = {"unordered-join": 300, **dict.fromkeys(workloads.HELD_OUT, 300)}
USUAL = "stock", *EXPERTS, "first", "known"


def measure(bench: Bench, name: str, size_mb: int, contenders: list[str]) -> list[dict]:
    workload, rows = workloads.prepare(name, bench.hadoop, bench.work, size_mb), []
    for contender in contenders:
        if contender == "known" and bench.local and not any(row.get("probe_seconds") for row in rows):
            bench.get_to_know(workload)
        rows.append(row := bench.time(name, workload, contender))
        print(name, row, file=sys.stderr, flush=True)
        others = {contender, rows[0]["by"]} & {*EXPERTS, "layout"}
        compared = "records" if others or name == "unordered-join" else "bytes"
        if not row["records"] or row[compared] != rows[0][compared]:
            raise SystemExit(f"{contender}'s output of {name} is empty, or differs from {rows[0]['by']}'s")
    return rows


def expert(rows: list[dict]) -> float:
    return min((row for each in ("stock", *EXPERTS) if not math.isnan(row := median(rows, each))), default=math.nan)


def summarize(jobs: dict[str, list[dict]], contenders: list[str]) -> None:
    def times(rows: list[dict], contender: str) -> str:
        found = [row["seconds"] for row in rows if row["by"] == contender]
        return f"{median(rows, contender):.1f}" + (f" ({min(found):.0f}-{max(found):.0f})" if len(found) > 1 else "")

    def ratios(rows: list[dict]) -> list[str]:
        first, known, held = median(rows, "first"), median(rows, "known"), median(rows, "known", "mb_seconds")
        memory = (held / (median(rows, each, "mb_seconds") or math.nan) for each in ("distributions", "stock"))
        speeds = median(rows, "stock") / first, expert(rows) / first, expert(rows) / known
        return [f"{each:.2f}" for each in (*speeds, *memory)]

    headers = ["probe", "stock / first", "expert / first", "expert / known", "memory / distributions'", "/ stock's"]
    table(
        "Seconds for the whole command",
        ["Job", *contenders, *headers],
        (
            [name, *(times(rows, by) for by in contenders), median(rows, "first", "probe_seconds"), *ratios(rows)]
            for name, rows in jobs.items()
        ),
    )
    for label, left_out in ("", ()), (" without small-files", ("small-files",)):
        gains = [expert(jobs[n]) / median(jobs[n], "known") for n in SIZES_MB if n in jobs and n not in left_out]
        if gains and not any(map(math.isnan, gains)):
            print(f"\nGeometric mean of expert / known{label}: {statistics.geometric_mean(gains):.2f}")
    for contender in "first", "known":
        errors = [
            abs(row["predicted_seconds"] / row["job_seconds"] - 1)
            for rows in jobs.values()
            for row in rows
            if row["by"] == contender and "predicted_seconds" in row
        ]
        if errors:
            print(f"Prediction error, {contender}: median {statistics.median(errors):.0%}, most {max(errors):.0%}")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", help=", ".join(SIZES_MB | APART_MB))
    parser.add_argument("--local", action="store_true", help="local mode in place of HDFS + YARN")
    parser.add_argument("--nodes", type=int, choices=(1, 2), default=1, help="how many NodeManagers")
    parser.add_argument("--scale", type=float, default=1, help="a share of each job's full size")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--only", default=",".join(USUAL), help=f"contenders, also of {', '.join(TUNED[2:])}")
    parser.add_argument("--results", type=Path, default=Path("build/results.jsonl"))
    parser.add_argument("--chart", type=Path, help="draw the times in this SVG file")
    other = parser.add_mutually_exclusive_group()
    for flag, module in ("--ablate", ablation), ("--rival", rival), ("--neighbour", neighbour):
        other.add_argument(flag, dest="instead", action="store_const", const=module, help=module.__doc__)
    other.add_argument("--costs", action="store_true", help=costs.__doc__)
    given = parser.parse_args()
    given.only = given.only.split(",")
    if unknown := {*given.jobs, *given.only} - {*SIZES_MB, *APART_MB, *USUAL, *TUNED}:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    given.local |= given.instead is rival or given.costs
    return given


def main() -> None:
    given, jobs = arguments(), {}
    results = Results(given.results)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:

        @functools.cache
        def bench() -> Bench:
            if given.local:
                return Bench(embedded.local_mode(), Path(folder), local=True)
            site = neighbour.SITE if given.instead is neighbour else {}
            hadoop = stack.enter_context(cluster.running(Path(folder), site, nodes=given.nodes))
            made = Bench(hadoop, Path(folder), local=False)
            made.run(hadoop, "jar", embedded.tool_jars()[0], "pi", 1, 1)  # New daemons add seconds to their first job.
            return made

        if given.costs:
            return costs.report(bench())
        for name in given.jobs or SIZES_MB | APART_MB:
            size_mb = max(1, round((SIZES_MB | APART_MB)[name] * given.scale))
            key = f"{name}, {size_mb} MB, {'local' if given.local else f'{given.nodes} NodeManagers'}"
            if given.instead:
                given.instead.report(results, key, bench, name, size_mb)
                continue
            jobs[name] = [
                row
                for repeat in range(given.repeats)
                for row in results.get(
                    f"{key}, {' '.join(given.only)}, round {repeat + 1}",
                    functools.partial(lambda *job: measure(bench(), *job, given.only), name, size_mb),
                )
            ]
    if jobs:
        summarize(jobs, given.only)
    if given.chart:
        bars = {name: (expert(rows), median(rows, "first"), median(rows, "known")) for name, rows in jobs.items()}
        given.chart.write_text(chart.svg(bars))


if __name__ == "__main__":
    main()
