"""Holds the figures against the project's targets."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence

from benchmarks import contenders
from benchmarks.cases import Case, Group
from benchmarks.figures import Figures

Row = tuple[str, str, str]


def rows(figures: Figures, chosen: Sequence[Case], suffix: str) -> Iterator[Row]:
    """Give each target's measure, its aim and its figure. The suffix says whether with the native collector."""

    def gains(kind: str, against: str | None = None) -> Callable[[Case], float]:
        return lambda case: figures.gain(case, kind + suffix, against)

    def memory(case: Case) -> float:
        return figures.mb_seconds(case, "known" + suffix) / figures.mb_seconds(case, "stock")

    def mean(cases: Sequence[Case], figure: Callable[[Case], float], *, against_fastest: bool = True) -> str:
        if not (found := _measured(cases, figure)):
            return "-"
        mark = "*" if against_fastest and any(figures.lacks_baselines(case) for case, _ in found) else ""
        count = f" ({len(found)} of {len(cases)} jobs)" if len(cases) > 1 else ""
        return f"{statistics.geometric_mean(value for _, value in found):.2f}x{mark}{count}"

    def least(cases: Sequence[Case], figure: Callable[[Case], float]) -> str:
        case, value = min(_measured(cases, figure), key=lambda pair: pair[1], default=(None, math.nan))
        return f"{value:.2f}x ({case.name})" if case else "-"

    def named(name: str) -> list[Case]:
        return [case for case in chosen if case.name == name]

    single = [case for case in chosen if case.group is not Group.BATCH]
    usual = [case for case in single if case.group is not Group.SMALL_FILES and case.name != "small-files"]
    granted = [case for case in usual if figures.is_granted(case)]
    refused = [case for case in usual if case not in granted and any(run.jobs for run in figures.tried(case))]
    if figures.where.is_local:
        yield "Known jobs, small files aside", "1.5x", mean(usual, gains("known"))
    yield "Known jobs that the proof grants, small files aside", "2x", mean(granted, gains("known"))
    yield "The least of those", "1.5x", least(granted, gains("known"))
    yield "Jobs that it refuses: the least against stock", "1x", least(refused, gains("known", "stock"))
    yield "Jobs that it refuses, with the owner's word", "2x", mean(refused, gains("word"))
    yield "First run, small files aside", "1.5x", mean(usual, gains("first"))
    yield "First run: the least against stock", "1x", least(single, gains("first", "stock"))
    if not figures.where.is_local:
        yield "Files of 8 MB", "5x", mean(named("files-of-8-mb"), gains("known"))
        yield "Files of 100 KB", "20x", mean(named("files-of-100-kb"), gains("known"))
        yield (
            "Container memory x time against stock's, small files aside",
            "0.5x",
            mean(usual, memory, against_fastest=False),
        )
        yield "The mixed batch's jobs an hour", "2x", mean(named("batch"), gains("known"))
    ours = [run for case in chosen for run in figures.tried(case) if run.by in contenders.OURS]
    alike = [run for run in ours if contenders.is_native(run.by) == bool(suffix)]
    yield "Rescues", "none", f"{sum(run.rescues for run in alike)} in {len(alike)} runs" if alike else "-"


def _measured(cases: Sequence[Case], figure: Callable[[Case], float]) -> list[tuple[Case, float]]:
    return [(case, value) for case in cases if not math.isnan(value := figure(case))]
