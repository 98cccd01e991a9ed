"""Prints a commit's figures as Markdown tables."""

import statistics
from collections import Counter
from collections.abc import Sequence

from benchmarks import baselines, contenders, targets
from benchmarks.cases import Case, Group
from benchmarks.figures import BAD, Figures
from benchmarks.results import table
from benchmarks.runs import Run


def show(figures: Figures, chosen: Sequence[Case]) -> None:
    print(f"\n## Commit {figures.commit}, on {figures.where.label}")
    measured = [case for case in chosen if figures.tried(case)]
    tried = [run for case in measured for run in figures.tried(case)]
    if not tried:
        print("\nNo run is stored for these jobs.")
        return
    ran = {run.by for run in tried}
    plain = [name for name in baselines.NAMES if name in ran or name in baselines.usual(figures.where)]
    ours = [name for name in contenders.OURS if name in ran]
    _seconds(figures, measured, [*plain, *ours])
    _notes(figures, measured)
    if ours:
        _gains(figures, measured, ours)
    if not figures.where.is_local:
        _memory(figures, measured, plain, ours)
    _batches(figures, measured, [*plain, *ours])
    if ours:
        _predictions(figures, measured, ours)
    _checks(figures, measured)
    if ours:
        _targets(figures, chosen)


def _title(figures: Figures, chosen: Sequence[Case], text: str) -> str:
    """Each table that has baselines says so if they are not this commit's own."""
    earlier = sorted({run.commit for case in chosen for run in figures.tried(case)} - {figures.commit})
    return f"{text}. Baselines are reused from {', '.join(earlier)}." if earlier else f"{text}."


def _seconds(figures: Figures, chosen: Sequence[Case], names: Sequence[str]) -> None:
    def cell(case: Case, contender: str) -> str:
        if not (found := figures.runs(case, contender)):
            return "as known" if contenders.kind(contender) == "word" and figures.word_is_idle(case) else "-"
        times = [run.scaled_seconds for run in found]
        spread = f" ({min(times):.0f}-{max(times):.0f}, {len(times)} runs)" if len(times) > 1 else ""
        return f"{statistics.median(times):.1f}{'†' if found[0].sampled_times > 1 else ''}{spread}"

    title = _title(figures, chosen, "Seconds for the whole command: one run, or the median")
    table(title, ["Job", *names], ([case.label, *(cell(case, name) for name in names)] for case in chosen))


def _notes(figures: Figures, chosen: Sequence[Case]) -> None:
    for case in chosen:
        if sampled := [run for run in figures.tried(case) if run.sampled_times > 1 and not run.failed]:
            times = ", ".join(f"{run.by} {run.seconds:.0f} s" for run in sampled)
            print(f"\n† Ran on one file in {sampled[0].sampled_times:.0f} ({times}). Only the maps' time is scaled.")
    if lacking := [case.name for case in chosen if figures.lacks_baselines(case)]:
        print(f"\n\\* Not every baseline has run for {', '.join(lacking)}, so a gain with this mark may be too large.")


def _gains(figures: Figures, chosen: Sequence[Case], ours: Sequence[str]) -> None:
    def row(case: Case) -> list[object]:
        refusals, mark = figures.refusals(case), "*" if figures.lacks_baselines(case) else ""
        refused = None if refusals is None else ", ".join(refusals) or "nothing"
        gains = [f"{figures.gain(case, name):.2f}{mark}" for name in ours]
        against_stock = [f"{figures.gain(case, name, 'stock'):.2f}" for name in ("first", "known")]
        return [case.name, case.group, refused, figures.fastest(case), *gains, *against_stock]

    headers = ["Job", "Group", "The proof refuses", "Fastest baseline", *ours, "first / stock", "known / stock"]
    table(_title(figures, chosen, "Times as fast as the fastest baseline, and as stock"), headers, map(row, chosen))


def _memory(figures: Figures, chosen: Sequence[Case], plain: Sequence[str], ours: Sequence[str]) -> None:
    others = [name for name in (*plain, *ours) if name != "stock"]

    def row(case: Case) -> list[object]:
        stock = figures.mb_seconds(case, "stock")
        return [
            case.name,
            f"{stock / 1024:,.0f}",
            *(f"{figures.mb_seconds(case, name) / stock:.2f}" for name in others),
        ]

    title = _title(figures, chosen, "Container memory x time, as a share of stock's")
    table(title, ["Job", "stock, GB x seconds", *others], map(row, chosen))


def _batches(figures: Figures, chosen: Sequence[Case], names: Sequence[str]) -> None:
    for case in chosen:
        if case.group is Group.BATCH:
            title = f"Jobs an hour: {', '.join(case.jobs)} at once, with a site default of 2 GB containers"
            rates = [f"{3600 * len(case.jobs) / figures.seconds(case, name):.0f}" for name in names]
            table(_title(figures, [case], title), names, [rates])


def _predictions(figures: Figures, chosen: Sequence[Case], ours: Sequence[str]) -> None:
    def cell(found: list[Run]) -> str:
        jobs = found[-1].jobs if found else []
        if not jobs or not all(job["predicted_seconds"] and job["outcome"]["seconds"] for job in jobs):
            return "-"
        predicted = sum(job["predicted_seconds"] for job in jobs)
        took = sum(job["outcome"]["seconds"] for job in jobs)
        probe = f", probe {found[-1].probe_seconds:.1f}" if found[-1].probe_seconds else ""
        return f"{predicted:.0f} / {took:.0f}{probe}"

    rows = ([case.name, *(cell(figures.runs(case, name)) for name in ours)] for case in chosen)
    table("The last run's seconds from submission to the end: predicted / measured.", ["Job", *ours], rows)


def _checks(figures: Figures, chosen: Sequence[Case]) -> None:
    def row(case: Case) -> list[object]:
        tried = figures.tried(case)
        verdicts = [(run, figures.verdict(case, run)) for run in tried]
        ours = Counter(verdict for run, verdict in verdicts if run.by in contenders.OURS)
        faults = [f"{run.id} {verdict}" for run, verdict in verdicts if verdict in BAD]
        counted = ", ".join(f"{count} {verdict}" for verdict, count in ours.items())
        return [case.name, counted or None, sum(run.rescues for run in tried), ", ".join(faults) or "none"]

    headers = ["Job", "Our runs against plain Hadoop's output", "Rescues", "Faults, the baselines' included"]
    table("Checks.", headers, map(row, chosen))


def _targets(figures: Figures, chosen: Sequence[Case]) -> None:
    rows = [list(row) for row in targets.rows(figures, chosen, "")]
    headers = ["Measure", "Target", "Measured"]
    if not figures.where.is_local:
        headers.append("With the native collector")
        for row, (_, _, native) in zip(rows, targets.rows(figures, chosen, contenders.NATIVE), strict=True):
            row.append(native)
    table(_title(figures, chosen, "Targets: geometric means, against the fastest baseline unless said"), headers, rows)
