"""Chooses the stored runs that count for a commit, and works out their medians, ratios and verdicts."""

import math
import statistics
from collections.abc import Collection
from enum import StrEnum

from benchmarks import baselines, contenders
from benchmarks.cases import Case
from benchmarks.runs import Run
from benchmarks.where import Where

EVERY_COMMIT = "all"
# With both, a plan may change the job's splits and buffers.
MAIN_ASPECTS = {"order", "splits"}


class Verdict(StrEnum):
    BYTES = "same bytes"
    RECORDS = "same records"
    ALONE = "nothing to compare with"
    DIFFERS = "DIFFERS"
    EMPTY = "EMPTY"
    FAILED = "FAILED"


BAD = Verdict.DIFFERS, Verdict.EMPTY, Verdict.FAILED


class Figures:
    def __init__(self, stored: list[Run], commit: str, where: Where, baselines_of: Collection[str] = ()) -> None:
        self.commit, self.where, self._baselines_of = commit, where, baselines_of
        self._stored = [run for run in stored if run.where == where.label]

    def add(self, run: Run) -> None:
        self._stored.append(run)

    def tried(self, case: Case) -> list[Run]:
        """Give the runs that count, failed ones included."""
        return [run for run in self._stored if run.case == case.label and self._counts(run, case)]

    def runs(self, case: Case, contender: str) -> list[Run]:
        return [run for run in self.tried(case) if run.by == contender and not run.failed]

    def _counts(self, run: Run, case: Case) -> bool:
        if run.commit == self.commit:
            return True
        if run.by not in baselines.NAMES or not {run.commit, EVERY_COMMIT} & set(self._baselines_of):
            return False
        return run.given == baselines.given(run.by, case, self.where)

    def seconds(self, case: Case, contender: str) -> float:
        return _median([run.scaled_seconds for run in self.runs(case, contender)])

    def mb_seconds(self, case: Case, contender: str) -> float:
        return _median([run.scaled_mb_seconds for run in self.runs(case, contender) if run.mb_seconds])

    def fastest(self, case: Case) -> str | None:
        """Name the fastest baseline."""
        ran = [name for name in baselines.NAMES if self.runs(case, name)]
        return min(ran, key=lambda name: self.seconds(case, name), default=None)

    def lacks_baselines(self, case: Case) -> bool:
        return not all(self.runs(case, name) for name in baselines.usual(self.where))

    def gain(self, case: Case, contender: str, against: str | None = None) -> float:
        """Say how many times as fast as a baseline the contender is: by default, as the fastest."""
        if contenders.kind(contender) == "word" and self.word_is_idle(case):
            contender = contender.replace("word", "known")
        return self.seconds(case, against or self.fastest(case) or "stock") / self.seconds(case, contender)

    def refusals(self, case: Case) -> dict[str, list[dict]] | None:
        return next((run.refusals for run in self.tried(case) if run.refusals is not None), None)

    def is_granted(self, case: Case) -> bool:
        refusals = self.refusals(case)
        return refusals is not None and not MAIN_ASPECTS & refusals.keys()

    def word_is_idle(self, case: Case) -> bool:
        """Say whether the proof is known to refuse nothing that the owner's word would lift."""
        refusals = self.refusals(case)
        return refusals is not None and not any(one["lifted_by"] for found in refusals.values() for one in found)

    def verdict(self, case: Case, run: Run) -> Verdict:
        """Compare a run's output with plain Hadoop's. An output is no figure, so an earlier commit's serves too."""
        if run.failed:
            return Verdict.FAILED
        if not run.output.lines:
            return Verdict.EMPTY
        if run.expected:
            expected, is_stock = run.expected, True
        elif other := self._to_compare_with(run):
            expected, is_stock = other.output, other.by == "stock"
        else:
            return Verdict.ALONE
        keeps_files = run.by == "stock" or (run.by in contenders.OURS and contenders.kind(run.by) != "layout")
        if is_stock and keeps_files and case.repeats_itself:
            return Verdict.BYTES if run.output.files == expected.files else Verdict.DIFFERS
        return Verdict.RECORDS if run.output.records == expected.records else Verdict.DIFFERS

    def _to_compare_with(self, run: Run) -> Run | None:
        plain = (other for other in self._stored if other.by in baselines.NAMES and not other.failed)
        alike = [other for other in plain if (other.case, other.sampled_times) == (run.case, run.sampled_times)]
        others = (other for other in alike if other is not run)
        return max(others, key=lambda other: (other.by == "stock", other.commit == run.commit, other.id), default=None)


def _median(values: list[float]) -> float:
    return statistics.median(values) if values else math.nan
