"""What the proof of a job's code grants, and what stopped it where it grants nothing."""

from collections.abc import Container
from enum import StrEnum
from typing import Literal

from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record

# order: other spills and merges. splits: other boundaries between maps, which needs order too.
# uber: tasks in turn in one JVM. threads: tasks at once in one JVM. rerun: finished tasks that run once more.
# files: one run of a mapper over several files, which needs splits too.
# turns: the mapper run anew for each of several splits, in one task. It needs order too.
# ranges: a reducer's keys shared among several tasks, whose files are joined. It needs order too.
Aspect = Literal["order", "splits", "files", "turns", "ranges", "uber", "threads", "rerun"]


class Word(StrEnum):
    """What a job's owner can vouch for, in place of a proof."""

    STATELESS = "stateless"
    REORDER = "reorder"


class Refusal(Record, frozen=True):
    objection: Objection
    lifted_by: Word | None = None
    needs_trial: bool = False
    """The word lifts it only if the sample's trials see nothing against the aspect either."""


class Proof(Record, frozen=True):
    refusals: dict[Aspect, tuple[Refusal, ...]] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """An aspect that is not here is granted."""
    growth: Objection | None = None
    """What a mapper keeps from one record to the next that can grow."""
    settings_read: tuple[str, ...] = ()
    """The tunable settings that the job's results depend on."""
    folds_values: bool = False
    """The reducer and the combiner are shown to keep nothing that grows with a key's values, or with the keys."""

    def needs_trial(self, aspect: Aspect) -> bool:
        return any(refusal.needs_trial for refusal in self.refusals.get(aspect, ()))

    def objection(self, aspect: Aspect, words: Container[Word] = ()) -> Objection | None:
        """Give the first refusal of the aspect that the owner's words do not lift."""
        standing = (refusal for refusal in self.refusals.get(aspect, ()) if refusal.lifted_by not in words)
        return next((refusal.objection for refusal in standing), None)
