"""Adds up what mradvisor has saved, from the notes that its jobs carry and the untuned runs of the same jobs."""

import itertools
import statistics
from collections.abc import Sequence

from mradvisor.decide import experience
from mradvisor.model.bill import Saved
from mradvisor.model.risk import Reach
from mradvisor.model.scanned import Row
from mradvisor.model.usage import gb_hours
from mradvisor.scan.tally import hours

# A rescue is submitted as soon as the failed job's master has left.
RESCUE_SECONDS = 60
MOST_BASELINES = 30


class Savings:
    def __init__(self) -> None:
        self._runs = 0
        self._measured: list[tuple[float, float]] = []
        self._predicted: list[float] = []

    def add(self, runs: Sequence[Row]) -> None:
        """Take one job's runs, from its first."""
        if all(run.reach is None for run in runs):
            return
        untuned = [run for run in reversed(runs) if not _is_tuned(run) and run.state == "SUCCEEDED" and not run.cause]
        for run, following in itertools.zip_longest(runs, runs[1:]):
            if run.reach is not None:
                self._runs += 1
                self._add(run, following, untuned[:MOST_BASELINES])

    def _add(self, run: Row, following: Row | None, untuned: Sequence[Row]) -> None:
        if run.state != "SUCCEEDED":
            if _is_tuned(run) and following and _is_rescue(following, run):
                self._measured.append((-run.seconds - run.probe_seconds, -run.mb_seconds))
        elif not _is_tuned(run):
            if run.probe_seconds:
                self._measured.append((-run.probe_seconds, 0.0))
        elif alike := _alike(untuned, run):
            seconds = statistics.median(other.seconds for other in alike) - run.seconds - run.probe_seconds
            self._measured.append((seconds, statistics.median(other.mb_seconds for other in alike) - run.mb_seconds))
        elif run.predicted_saving is not None:
            self._predicted.append(run.predicted_saving - run.probe_seconds)

    def total(self) -> Saved:
        return Saved(
            runs=self._runs,
            measured_runs=len(self._measured),
            measured_hours=hours(sum(seconds for seconds, _ in self._measured)),
            measured_gb_hours=gb_hours(sum(mb_seconds for _, mb_seconds in self._measured)),
            predicted_runs=len(self._predicted),
            predicted_hours=hours(sum(self._predicted)),
        )


def _is_tuned(run: Row) -> bool:
    return run.reach is not None and run.reach > Reach.POLLING


def _alike(untuned: Sequence[Row], run: Row) -> list[Row]:
    return [other for other in untuned if experience.are_near(other.input_bytes, run.input_bytes)][: experience.LATEST]


def _is_rescue(run: Row, failed: Row) -> bool:
    """A rescue carries no note."""
    return run.reach is None and run.finished - run.seconds - failed.finished < RESCUE_SECONDS
