"""Searches the rules that may act for the fastest shape that fits every limit."""

import functools
import math
from collections.abc import Callable, Container, Mapping, Sequence
from typing import cast

from msgspec.structs import asdict, replace

from mradvisor.decide import cost, failures
from mradvisor.decide.rule import Rule, acts, without
from mradvisor.decide.rules.sort_buffer import SIZES_MB
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import WHOLE_SHARE
from mradvisor.model import settings
from mradvisor.model.plan import needs_shim
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

# A change must be worth more than this; one that the model can hardly tell from nothing is not made.
MIN_GAIN_SECONDS = 0.05
# The model must beat a reference's settings by this share to replace them, or by what they gained on it in real runs.
TRUST_IN_MATCH = 0.02
# Taking as much memory again as the untuned job does must save this share of the time. On a full cluster it must save
# more, since other jobs wait for that memory.
MEMORY_WEIGHT, BUSY_MEMORY_WEIGHT = 0.1, 0.3
# An escape takes about 10 ms, so a job gets one for this many of its predicted seconds.
SECONDS_PER_ESCAPE, FEWEST_ESCAPES, MOST_ESCAPES = 5, 2, 24
# The fields whose value changes most what the others are worth.
COUNTS = "maps", "sort_mb", "reducers", "key_ranges"
# The fields whose best value differs from job to job, and by what factor two buffers, or two counts, are far apart.
LEVERS = "maps", "sort_mb", "key_ranges", "compress", "quick_maps", "quick_reducers", "uber"
FAR_BUFFER, FAR_COUNT = 4, 2
QUICK_MASTER = "class_archive", "lean_master", "quick_heartbeat", "quick_polling", "quick_close"
# In local mode more tasks gain nothing without threads to run them, nor threads without tasks.
THREADS = {"maps": "threads", "reducers": "reduce_threads", "key_ranges": "reduce_threads"}


class Search:
    def __init__(
        self, situation: Situation, rules: Sequence[Rule], like: Search | None = None, *, has_shim: bool = True
    ) -> None:
        """`like` is a search for the same job under another policy, whose forecasts serve this one too."""
        self._situation, self._has_shim = situation, has_shim
        self._options = {rule: rule.options(situation) for rule in rules}
        self._fields = {rule.field for rule in rules}
        self._barred = failures.barred(situation.past)
        self.forecast: Callable[[Shape], cost.Forecast] = (
            like.forecast if like else functools.cache(lambda shape: cost.forecast(situation, shape))
        )
        self._score = functools.cache(self._score_if_allowed)

    def rough(self) -> Shape:
        """Descend one field at a time, from starts that lie too far apart for any one change to lead between them."""
        return min(map(self._descend, (UNTUNED, *self._in_master(), self._wide())), key=self._score)

    def _wide(self) -> Shape:
        """Give a start with a map and a reducer on each core. They gain only if they are spread, and none idles."""
        lean = self._descend(UNTUNED, fixed={*COUNTS, "uber"})
        threads = self._situation.room.threads
        counts = {
            rule.field: min(options, key=lambda count: abs(cast("int", count) - threads))
            for rule, options in self._options.items()
            if rule.field in ("maps", "key_ranges") and options
        }
        return self._moved(self._moved(lean, {"spread_maps": True, "slow_start": 1.0}), counts)

    def _in_master(self) -> list[Shape]:
        """Give a start in uber mode, unless that is ruled out. Its large master may be too dear until it is quick."""
        quick = self._moved(UNTUNED, dict.fromkeys(QUICK_MASTER, True))
        return [start] if (start := self._moved(quick, {"uber": True})).uber else []

    def best(self) -> Shape:
        best = self._escaped(self.rough())
        if matched := self._matched(best):
            shape = self._descend(self._moved(best, matched), fixed=set(matched))
            if self._score(shape) <= self._score(best) * (1 + max(TRUST_IN_MATCH, self._situation.match.gain)):
                best = shape
        return self._pruned(best)

    def nearest(self, shape: Shape) -> Shape:
        """Take as much of another run's shape as is safe and fits now."""
        return self._moved(UNTUNED, asdict(shape))

    def best_near(self, shape: Shape) -> Shape:
        return self._pruned(self._descend(self.nearest(shape)))

    def rivals(self, best: Shape) -> dict[str, Shape]:
        """Give, for each lever, the best shape that sets it far from where `best` has it. The likeliest comes first."""
        found: dict[str, Shape] = {}
        for rule, options in self._options.items():
            if (field := rule.field) not in LEVERS:
                continue
            moves = (replace(best, **{field: value}) for value in (getattr(UNTUNED, field), *options))
            starts = [self.nearest(move) for move in moves if self._are_far(move, best, field)]
            starts += self._in_master() if field == "uber" else []
            shapes = (self._pruned(self._descend(start, fixed={field}), keep=field) for start in starts)
            if far := [shape for shape in shapes if self._are_far(shape, best, field)]:
                found[field] = min(far, key=self._score)
        return dict(sorted(found.items(), key=lambda rival: self._score(rival[1])))

    def _are_far(self, one: Shape, other: Shape, field: str) -> bool:
        situation = self._situation
        sizes = {"sort_mb": situation.sort_mb, "maps": situation.maps, "key_ranges": situation.reducers}
        if field not in sizes:
            return bool(getattr(one, field) != getattr(other, field))
        smaller, larger = sorted(map(sizes[field], (one, other)))
        return larger >= smaller * (FAR_BUFFER if field == "sort_mb" else FAR_COUNT)

    def _matched(self, best: Shape) -> dict[str, object]:
        """Scale the match's settings to this job and cluster."""
        situation, scaled = self._situation, self._situation.match.settings
        fields: dict[str, object] = {}
        if scaled and scaled.records_per_spill:
            slot_bytes = self.forecast(best).work.flow.record_bytes + settings.RECORD_OVERHEAD_BYTES
            wanted_mb = scaled.records_per_spill * slot_bytes / situation.spill_share(UNTUNED) / MB
            fields["sort_mb"] = min(SIZES_MB, key=lambda size: abs(math.log(size / wanted_mb)))
            fields["spill_share"] = None
        if scaled and scaled.waves and math.ceil(situation.maps(best) / situation.room.threads) != scaled.waves:
            fields["maps"] = situation.room.threads * scaled.waves
        return fields

    def _moved(self, shape: Shape, fields: Mapping[str, object]) -> Shape:
        """Set all of the fields if they fit together, or else each that does."""
        fields = {name: value for name, value in fields.items() if name in self._fields}
        for change in fields, *({name: value} for name, value in fields.items()):
            if self._score(moved := replace(shape, **change)) < math.inf:
                shape = moved
        return shape

    def _escaped(self, shape: Shape) -> Shape:
        """Leave a shape that no one change improves: force a change that loses, and fit the other fields to it."""
        tries = min(MOST_ESCAPES, max(FEWEST_ESCAPES, round(self._score(shape) / SECONDS_PER_ESCAPE)))
        tried: set[tuple[str, object]] = set()
        for _ in range(tries):
            untried = [move for move in self._escapes(shape) if move not in tried]
            if not untried:
                break
            field, value = untried[0]
            tried.add((field, value))
            forced = self._moved(UNTUNED, {field: value})
            forced = self._moved(forced, asdict(shape) | {field: getattr(forced, field)})
            found = self._descend(self._descend(forced, fixed={field}))
            if self._score(found) < self._score(shape) - MIN_GAIN_SECONDS:
                shape = found
        return shape

    def _escapes(self, shape: Shape) -> list[tuple[str, object]]:
        """List other values for each field: first the best of each count or size, then each switch, then the rest."""
        ranked: list[tuple[float, str, object]] = []
        for rule, options in self._options.items():
            others = [
                value for value in (getattr(UNTUNED, rule.field), *options) if value != getattr(shape, rule.field)
            ]
            others.sort(key=lambda value: self._score(replace(shape, **{rule.field: value})))
            turn = 0 if rule.field in COUNTS else 0.5
            ranked += [(turn + rank, rule.field, value) for rank, value in enumerate(others)]
        return [(field, value) for _, field, value in sorted(ranked, key=lambda escape: escape[0])]

    def _descend(self, shape: Shape, fixed: Container[str] = ()) -> Shape:
        while True:
            before = shape
            for rule in self._options:
                if rule.field not in fixed:
                    best = min(self._moves(shape, rule, fixed), key=self._score)
                    if self._score(best) < self._score(shape) - MIN_GAIN_SECONDS:
                        shape = best
            if shape == before:
                return shape

    def _moves(self, shape: Shape, rule: Rule, fixed: Container[str]) -> list[Shape]:
        """List the shapes that differ in the rule's field, alone and with the fields that it depends on."""
        moves = [without(rule, shape), *(replace(shape, **{rule.field: value}) for value in self._options[rule])]
        if threads := THREADS.get(rule.field):
            moves += [self._moved(move, {threads: self._situation.cluster.cores}) for move in moves]
        if rule.field in ("maps", "sort_mb", "spill_share") and "sort_mb" not in fixed:
            moves += [other for move in moves for other in self._companions(move)]
        return moves

    def _companions(self, shape: Shape) -> list[Shape]:
        """List what gains only together: many spills and a wide merge, or a full buffer that holds a whole map."""
        if "sort_mb" not in self._fields:
            return []
        whole = {"sort_mb": self.forecast(shape).work.one_spill_mb, "spill_share": WHOLE_SHARE}
        return [self._moved(shape, {"wide_merge": True}), self._moved(shape, whole)]

    def _pruned(self, shape: Shape, keep: str = "") -> Shape:
        for rule in self._options:
            if rule.field != keep and self._score(without(rule, shape)) < self._score(shape) + MIN_GAIN_SECONDS:
                shape = without(rule, shape)
        return shape

    def _score_if_allowed(self, shape: Shape) -> float:
        situation = self._situation
        if any(all(acts(rule, shape) for rule in rules) for rules in self._barred):
            return math.inf
        for rule in self._options:
            if acts(rule, shape) and not (rule.fits(situation, shape) and self._has_allowed_values(rule, shape)):
                return math.inf
        found, untuned = self.forecast(shape), self.forecast(UNTUNED)
        memory = found.mb_seconds / untuned.mb_seconds if untuned.mb_seconds else 1
        # More reducers may hold more memory, since they are there on somebody's word.
        if found.mb_seconds > max(untuned.mb_seconds, self.forecast(Shape(reducers=shape.reducers)).mb_seconds):
            return math.inf
        weight = MEMORY_WEIGHT + BUSY_MEMORY_WEIGHT * min(1.0, situation.room.used_share)
        return float(found.all_seconds * (1 + weight * (memory - 1)))

    def _has_allowed_values(self, rule: Rule, shape: Shape) -> bool:
        bounds = self._situation.policy.bounds
        values = rule.settings(self._situation, shape) if bounds or not self._has_shim else {}
        if not self._has_shim and any(map(needs_shim, values.values())):
            return False
        return all(low <= float(str(values[name])) <= high for name, (low, high) in bounds.items() if name in values)
