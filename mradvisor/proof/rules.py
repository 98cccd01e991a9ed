"""The proof's rules, and what breaking each one refuses."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from mradvisor.model.proof import Aspect, Word
from mradvisor.model.reasons import Objection, Why
from mradvisor.proof.given import Given

# The changes to what one task is given: several files, several splits in turn, or a range of the keys.
REGROUPINGS: tuple[Aspect, ...] = "files", "turns", "ranges"
EVERY_CHANGE: tuple[Aspect, ...] = "order", "splits", "uber", "threads", *REGROUPINGS


class Rule(StrEnum):
    UNKNOWN_CODE = "unknown-code"
    TUNED_SETTING = "tuned-setting"
    VALUE_ORDER = "value-order"
    KEY_ORDER = "key-order"
    COMBINER = "combiner"
    CARRIED_STATE = "carried-state"
    TASK_BOUND = "task-bound"
    ONCE_PER_TASK = "once-per-task"
    OWN_READER = "own-reader"
    PRINTS = "prints"
    STATIC_LEFT = "static-left"
    STATIC_SHARED = "static-shared"
    JVM_WIDE = "jvm-wide"
    SIDE_EFFECT = "side-effect"
    SPLIT_ASKED = "split-asked"
    READER_SHARES = "reader-shares"
    TURN_LEFT = "turn-left"
    TURN_BOUND = "turn-bound"
    CARRIED_KEYS = "carried-keys"
    ONCE_PER_REDUCER = "once-per-reducer"
    RANGE_BOUND = "range-bound"
    RANGE_KEYS = "range-keys"


REASONS = {
    **dict.fromkeys((Rule.UNKNOWN_CODE, Rule.TUNED_SETTING), Why.OPAQUE),
    **dict.fromkeys((Rule.VALUE_ORDER, Rule.KEY_ORDER, Rule.COMBINER), Why.ORDER_MATTERS),
    **dict.fromkeys((Rule.CARRIED_STATE, Rule.TASK_BOUND, Rule.ONCE_PER_TASK, Rule.OWN_READER), Why.MAPPER_STATE),
    **dict.fromkeys((Rule.STATIC_LEFT, Rule.STATIC_SHARED, Rule.JVM_WIDE), Why.STATIC_STATE),
    **dict.fromkeys((Rule.PRINTS, Rule.SIDE_EFFECT), Why.SIDE_FILES),
    **dict.fromkeys((Rule.SPLIT_ASKED, Rule.READER_SHARES, Rule.TURN_BOUND), Why.MAPPER_STATE),
    **dict.fromkeys((Rule.CARRIED_KEYS, Rule.ONCE_PER_REDUCER, Rule.RANGE_BOUND), Why.REDUCER_STATE),
    Rule.TURN_LEFT: Why.STATIC_STATE,
    Rule.RANGE_KEYS: Why.ORDER_MATTERS,
}
OF_STATELESS = Rule.UNKNOWN_CODE, Rule.CARRIED_STATE, Rule.STATIC_LEFT, Rule.TURN_LEFT


@dataclass(frozen=True)
class Obstacle:
    rule: Rule
    aspects: frozenset[Aspect]
    detail: str
    setting: str = ""
    """A setting that the code reads, and that must therefore stay as it is."""
    needs_trial: bool = False
    """The owner's word lifts it only if the probe's trials show no difference."""
    may_grow: bool = False
    """It is about state that may take more memory with each record."""
    may_hold_values: bool = False
    """It is about a reducer or a combiner that may take more memory with each value."""

    def __str__(self) -> str:
        return self.detail

    @property
    def objection(self) -> Objection:
        return Objection(why=REASONS[self.rule], detail=self.detail)

    def lifted_by(self, aspect: Aspect) -> Word | None:
        """Give the word that covers this. Neither covers a hazard that its plain meaning says nothing of."""
        if aspect == "order":
            is_covered = self.needs_trial or self.rule in (Rule.UNKNOWN_CODE, Rule.VALUE_ORDER, Rule.KEY_ORDER)
            return Word.REORDER if is_covered else None
        # Stateless code may well ask for its file, and the word says nothing of a reducer that writes a total.
        if aspect in ("files", "ranges"):
            return None
        return Word.STATELESS if self.rule in OF_STATELESS else None


def obstacle(rule: Rule, detail: object, *aspects: Aspect) -> Obstacle:
    return Obstacle(rule, frozenset(aspects), str(detail))


def pinned(detail: str, *names: str) -> Iterator[Obstacle]:
    """Keep these settings as they are, and refuse no class of change."""
    for name in names:
        yield Obstacle(Rule.TUNED_SETTING, frozenset(), detail, name)


def rerun_if_local(given: Given) -> tuple[Aspect, ...]:
    """Give "rerun" in local mode, where a second execution would find whatever the first had left in the JVM."""
    return ("rerun",) if given.is_local else ()
