"""Times jobs under the baselines and under mradvisor, side by side, checks their outputs and prints the tables.

    python -m benchmarks.compare [JOB ...] [--workers 4 | --bed FOLDER | --nodes 1 | --local] [--only stock,first]

Each run is stored under the commit as it ends, and only what is lacking is run. Run nothing else meanwhile.
"""

import argparse
import contextlib
import functools
import os
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    ablation,
    baselines,
    cases,
    chart,
    cluster,
    commits,
    contenders,
    costs,
    details,
    input_cache,
    neighbour,
    rival,
    rounds,
    runs,
    tables,
    venues,
    where,
)
from benchmarks.bench import Bench
from benchmarks.cases import Case, Group
from benchmarks.cluster import bed
from benchmarks.figures import BAD, EVERY_COMMIT, Figures
from benchmarks.results import Results

JOB_SETS = {"ten": cases.SIZES[Group.TEN], "held-out": cases.SIZES[Group.HELD_OUT]}
USUAL_WORKERS = 4


def words(text: str) -> list[str]:
    return text.split(",")


def parser() -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = made.add_argument
    add("jobs", nargs="*", help=f"{', '.join(cases.GROUP_OF)}; or {' or '.join(JOB_SETS)}; by default all")
    place = made.add_mutually_exclusive_group().add_argument
    place("--workers", type=int, default=USUAL_WORKERS, help="start a test bed of so many hosts, which needs root")
    place("--bed", type=Path, metavar="FOLDER", help="use the test bed that is running there")
    place("--nodes", type=int, choices=(1, 2), help="start so many NodeManagers on this machine itself")
    place("--local", action="store_true", help="local mode in place of HDFS + YARN")
    add(
        "--only",
        type=words,
        default=["baselines", "ours"],
        metavar="NAME,...",
        help=f"baselines, or some of {', '.join(baselines.NAMES)}; ours ({', '.join(contenders.USUAL)}, and those "
        f"with {contenders.NATIVE} if ${bed.NATIVE_VARIABLE} names a folder), or some of {', '.join(contenders.KINDS)}",
    )
    add("--repeats", type=int, default=1, help="the runs that each contender should have")
    add("--scale", type=float, default=1, help="a share of each job's full size")
    add("--results", type=Path, default=commits.PROJECT / "build/benchmark", metavar="FOLDER")
    add("--commit", help="go on with an earlier commit's results, and its copy of the code")
    add("--baselines-of", type=words, default=[], metavar="COMMIT,...", help=f"reuse theirs; or '{EVERY_COMMIT}'")
    add("--chart", type=Path, help="draw the times in this SVG file")
    action = made.add_mutually_exclusive_group().add_argument
    action("--inputs", action="store_true", help="only make the inputs, at the lowest priority")
    action("--show", action="store_true", help="only print the tables of what is stored")
    action("--details", action="store_true", help=details.__doc__)
    for flag, module in ("--ablate", ablation), ("--rival", rival), ("--neighbour", neighbour):
        action(flag, dest="instead", action="store_const", const=module, help=module.__doc__)
    action("--costs", action="store_true", help=costs.__doc__)
    return made


def place_of(given: argparse.Namespace) -> where.Where:
    if given.local or given.costs or given.instead is rival:
        return where.LOCAL
    if given.nodes:
        return where.one_machine(given.nodes)
    if given.workers < 1:
        raise SystemExit("give at least one worker")
    return where.bed(bed.attach(given.bed).layout if given.bed else where.usual_layout(given.workers))


def cases_of(given: argparse.Namespace, place: where.Where) -> list[Case]:
    possible = list(cases.GROUP_OF)
    if place.is_local or given.instead:
        possible.remove("batch")
    names = [name for word in given.jobs for name in JOB_SETS.get(word, [word])] or possible
    if unknown := [name for name in names if name not in possible]:
        raise SystemExit(f"no such job here: {', '.join(unknown)}; choose from {', '.join(possible)}")
    return [cases.named(name, on_workers=bool(place.workers), scale=given.scale) for name in dict.fromkeys(names)]


def contenders_of(given: argparse.Namespace, place: where.Where) -> list[str]:
    """Hadoop's native collector does not run in local mode."""
    only_prints = given.show or given.details
    has_native = not place.is_local and (only_prints or bed.native_libraries())
    usual = contenders.KINDS if only_prints else contenders.USUAL
    ours = [*usual, *(name + contenders.NATIVE for name in usual if has_native)]
    sets = {"baselines": baselines.usual(place), "ours": ours}
    names = list(dict.fromkeys(name for word in given.only for name in sets.get(word, [word])))
    if unknown := [name for name in names if name not in contenders.ALL]:
        raise SystemExit(f"no such contender: {', '.join(unknown)}")
    if not has_native and any(map(contenders.is_native, names)):
        raise SystemExit(f"the native collector needs a cluster, and the library's folder in {bed.NATIVE_VARIABLE}")
    return names


def start(given: argparse.Namespace, place: where.Where, work: Path, stack: contextlib.ExitStack) -> venues.Venue:
    if place.is_local:
        return venues.Local(work)
    if given.bed:
        return venues.on_bed(bed.attach(given.bed))
    # The shim is compiled for a path, so each start uses the same one.
    folder = given.results / "hadoop"
    print(f"starting {place.label}", file=sys.stderr, flush=True)
    if given.nodes:
        bed.demand_unused(folder)
        return venues.on_one_machine(stack.enter_context(cluster.running(folder, nodes=given.nodes)), given.nodes)
    return venues.on_bed(stack.enter_context(bed.running(folder, where.usual_layout(given.workers))))


def measure(given: argparse.Namespace, figures: Figures, chosen: list[Case]) -> None:
    """Nothing is started unless a run is lacking."""
    place, commit = figures.where, figures.commit
    names = contenders_of(given, place)
    commits.code(given.results, commit)
    with tempfile.TemporaryDirectory(prefix="mradvisor-benchmark-") as folder, contextlib.ExitStack() as stack:

        @functools.cache
        def bench() -> Bench:
            venue = start(given, place, Path(folder), stack)
            made = Bench(venue, given.results, commit, Path(folder), keeps_homes=not given.instead)
            made.warm_up()
            return made

        if given.costs:
            costs.report(bench())
        elif given.instead:
            results = Results(given.results / commit / "experiments.jsonl")
            for case in chosen:
                given.instead.report(results, f"{case.label}, {place.label}, commit {commit}", bench, case)
        else:
            rounds.fill(figures, bench, given.results, chosen, names, given.repeats)


def main() -> None:
    given = parser().parse_intermixed_args()
    given.results = given.results.resolve()
    place = place_of(given)
    chosen = cases_of(given, place)
    if given.inputs:
        os.nice(19)
        return input_cache.make_all(chosen)
    stored = runs.load(given.results)
    named = {*given.baselines_of, given.commit} - {None, EVERY_COMMIT}
    if unknown := named - (known := {run.commit for run in stored}):
        raise SystemExit(f"{given.results} has no run of {', '.join(unknown)}; it has {', '.join(known) or 'none'}")
    figures = Figures(stored, given.commit or commits.current(), place, given.baselines_of)
    if given.details:
        names = contenders_of(given, place)
        for run in (run for case in chosen for run in figures.tried(case) if run.by in names):
            details.show(run)
        return None
    if not given.show:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            measure(given, figures, chosen)
        except KeyboardInterrupt:
            raise SystemExit(f"stopped; the runs of {figures.commit} that had ended are stored") from None
    if given.costs or given.instead:
        return None
    tables.show(figures, chosen)
    if given.chart:
        given.chart.write_text(chart.svg(chart.bars(figures, chosen)))
    if any(figures.verdict(case, run) in BAD for case in chosen for run in figures.tried(case)):
        raise SystemExit("a run failed, or an output differs; see the checks")
    return None


if __name__ == "__main__":
    main()
