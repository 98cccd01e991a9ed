"""The rules that may act in, the fastest shape that fits every limit out."""

import functools
import math
from collections.abc import Sequence

from msgspec.structs import replace

from mradvisor.decide import cost
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules.sort_buffer import SIZES_MB
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.record import MB

UNTUNED = Shape()
# A change must be worth more than this; one that the model can hardly tell from nothing is not made.
MIN_GAIN_SECONDS = 0.05
# A reference's settings come from real runs, so the model must beat them by this share to replace them.
TRUST_IN_MATCH = 0.02


def without(rule: Rule, shape: Shape) -> Shape:
    return replace(shape, **{rule.field: getattr(UNTUNED, rule.field)})


def acts(rule: Rule, shape: Shape) -> bool:
    return bool(getattr(shape, rule.field) != getattr(UNTUNED, rule.field))


class Search:
    def __init__(self, situation: Situation, rules: Sequence[Rule]) -> None:
        self._situation = situation
        self._options = {rule: rule.options(situation) for rule in rules}
        self.forecast = functools.cache(lambda shape: cost.forecast(situation, shape))
        self._seconds = functools.cache(self._seconds_if_allowed)

    def best(self) -> Shape:
        """Descends one field at a time. Uber mode changes what each other field is worth, so it is a second start."""
        starts = [UNTUNED, self._allowed({"uber": True})]
        best = min(map(self._descend, starts), key=self._seconds)
        if matched := self._matched():
            shape = self._descend(self._allowed(matched, best), fixed=set(matched))
            if self._seconds(shape) <= self._seconds(best) * (1 + TRUST_IN_MATCH):
                best = shape
        return self._pruned(best)

    def _matched(self) -> dict[str, object]:
        """The match's settings, scaled to this job and cluster."""
        situation, scaled = self._situation, self._situation.match.settings
        fields: dict[str, object] = {}
        if scaled and scaled.records_per_spill:
            slot_bytes = Work(situation, UNTUNED).flow.record_bytes + settings.RECORD_OVERHEAD_BYTES
            wanted_mb = scaled.records_per_spill * slot_bytes / situation.job.number(settings.SPILL_SHARE, 0.8) / MB
            fields["sort_mb"] = min(SIZES_MB, key=lambda size: abs(math.log(size / wanted_mb)))
        if scaled and scaled.waves:
            fields["splits_per_map"] = math.ceil(len(situation.job.splits) / (situation.cluster.cores * scaled.waves))
        return fields

    def _allowed(self, fields: dict[str, object], shape: Shape = UNTUNED) -> Shape:
        for rule, options in self._options.items():
            if (
                fields.get(rule.field) in options
                and self._seconds(moved := replace(shape, **{rule.field: fields[rule.field]})) < math.inf
            ):
                shape = moved
        return shape

    def _descend(self, shape: Shape, fixed: frozenset[str] | set[str] = frozenset()) -> Shape:
        while True:
            before = shape
            for rule, options in self._options.items():
                if rule.field not in fixed:
                    moves = [without(rule, shape), *(replace(shape, **{rule.field: value}) for value in options)]
                    # A wide merge gains nothing until there are many spills, and many spills lose without it.
                    moves += [self._allowed({"wide_merge": True}, move) for move in moves if rule.field == "sort_mb"]
                    if self._seconds(move := min(moves, key=self._seconds)) < self._seconds(shape) - MIN_GAIN_SECONDS:
                        shape = move
            if shape == before:
                return shape

    def _pruned(self, shape: Shape) -> Shape:
        for rule in self._options:
            if self._seconds(without(rule, shape)) < self._seconds(shape) + MIN_GAIN_SECONDS:
                shape = without(rule, shape)
        return shape

    def _seconds_if_allowed(self, shape: Shape) -> float:
        situation = self._situation
        for rule in self._options:
            if acts(rule, shape) and not (rule.fits(situation, shape) and self._within_bounds(rule, shape)):
                return math.inf
        return float(self.forecast(shape).seconds)

    def _within_bounds(self, rule: Rule, shape: Shape) -> bool:
        bounds = self._situation.policy.bounds
        values = rule.settings(self._situation, shape) if bounds else {}
        return all(low <= float(str(values[name])) <= high for name, (low, high) in bounds.items() if name in values)
