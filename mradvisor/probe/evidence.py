"""Trial runs and the job's code in, an objection to each kind of reshaping that is not shown to be safe out.

Equal digests count only where the counters show that the thing really varied.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.model.profile import Tried, WriteTrace
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.probe.code import Code
from mradvisor.probe.jvm import Jvm, RunFailedError
from mradvisor.probe.runs import Result
from mradvisor.probe.sample import SPLITS, Piece, Sample

# Hadoop's own reducers whose result cannot depend on order or grouping, and those that pass every value through.
SUMS = {
    "org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer",
    "org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer",
    "org.apache.hadoop.mapred.lib.LongSumReducer",
}
IDENTITIES = {"", "org.apache.hadoop.mapreduce.Reducer", "org.apache.hadoop.mapred.lib.IdentityReducer"}
MIN_REPEATED_RECORDS = 20
MIN_REPEATED_SHARE = 0.02
MIN_PAIRS = 1000
MAX_OWN_REDUCERS = 4
COLLECTOR = "mapreduce.job.map.output.collector.class"
SHUFFLE_PLUGIN = "mapreduce.job.reduce.shuffle.consumer.plugin.class"
SIDE_FILES = Objection(why=Why.SIDE_FILES, detail="the job's tasks write outside its output folder")
TOO_MUCH_CODE = Objection(why=Why.OPAQUE, detail="the job's tasks reach more classes than can be inspected")


class Trials:
    def __init__(self, job: Job, jvm: Jvm, sample: Sample) -> None:
        """Call it before any task has run, while the static fields are as the job's classes set them."""
        self._job, self._jvm, self._sample = job, jvm, sample
        self._code = Code(job, lambda name: jvm.ask("class", {"name": name}).data("data"))
        self._declared_stateless = job.flag(settings.STATELESS)
        try:
            self._classes: list[str] | None = self._code.task_classes()
        except OverflowError:
            self._classes = None
        self._statics = self._read_statics()
        self._changed_statics: set[str] = set()
        self._pairs: list[list[str]] = []
        self.held_mb = 0.0
        self.counts_on_unique_keys = False
        self.trace = WriteTrace()

    @property
    def hottest_key_share(self) -> float:
        counts = Counter(key for key, _, _ in self._pairs)
        return max(counts.values()) / len(self._pairs) if len(self._pairs) >= MIN_PAIRS else 0.0

    @property
    def effect(self) -> Objection | None:
        """Asked apart, because an aspect keeps only its first objection."""
        if self._base.writes_side_files:
            return SIDE_FILES
        return TOO_MUCH_CODE if self._classes is None else self._code.effect()

    def run(self, piece_bytes: int) -> dict[Tried, Objection]:
        self._pieces = self._sample.pieces(max(SPLITS, len(self._sample.splits)), piece_bytes)
        self._piece_bytes = piece_bytes
        self._base = self._trial(self._pieces)
        doubt = self._doubt()
        memory = _guarded(self._memory)
        order = doubt or _guarded(self._order)
        found: dict[Tried, Objection | None] = {
            "memory": memory,
            "order": order,
            "splits": doubt or memory or _guarded(self._splits) or order or _guarded(self._merge),
            "shared_jvm": _guarded(self._static_state) or doubt or _guarded(self._threads),
        }
        if self._job.reducers and not found["shared_jvm"]:
            self.trace = self._trial(self._pieces[:2], self._forced_spills(), threads=2).trace
        return {aspect: objection for aspect, objection in found.items() if objection}

    def _trial(self, pieces: list[Piece], changed: dict[str, object] | None = None, **how: object) -> Result:
        reducers = self._job.reducers if self._job.reducers <= MAX_OWN_REDUCERS else 1
        values = {settings.SORT_MB: 8, settings.SPILL_SHARE: 0.8, settings.REDUCERS: reducers, **(changed or {})}
        result = Result(self._jvm.run(pieces, values, **how))
        states = self._read_statics()
        self._changed_statics |= {name for name, state in states.items() if not state or state != self._statics[name]}
        return result

    def _read_statics(self) -> dict[str, str]:
        names = self._classes or []
        return dict(zip(names, self._jvm.ask("statics", {"class": names}).all("state"), strict=True))

    def _differs(self, why: Why, when: str, result: Result) -> Objection | None:
        same = result.digest == self._base.digest
        return None if same else Objection(why=why, detail=f"the sample's output changed {when}")

    def _doubt(self) -> Objection | None:
        """Whatever makes a comparison of digests worthless."""
        if self._base.writes_side_files:
            return SIDE_FILES
        if not self._base.has_output:
            return Objection(why=Why.WEAK_EVIDENCE, detail="the sample gave no output to compare")
        if not self._sample.covers_all_mappers:
            return Objection(why=Why.WEAK_EVIDENCE, detail="the job has more mappers than a probe samples")
        why = Why.STATIC_STATE if self._changed_statics else Why.OUTPUT_VARIES
        return self._differs(why, "between two like runs", self._trial(self._pieces))

    def _opaque(self) -> Objection | None:
        if self._job.runs_children:
            detail = f"the job's scripts cannot be inspected; if they keep no state, say -D {settings.STATELESS}=true"
            return None if self._declared_stateless else Objection(why=Why.OPAQUE, detail=detail)
        if self._job.text("mapred.map.runner.class") or "ChainMapper" in self._job.role("mapper"):
            return Objection(why=Why.OPAQUE, detail="the job runs its mappers through a runner or a chain")
        return TOO_MUCH_CODE if self._classes is None else None

    def _watch(self, pieces: list[Piece]) -> Result:
        reducers: dict[str, object] = {settings.REDUCERS: max(1, self._job.reducers)}
        return self._trial(pieces, reducers, watch=True, field=self._code.changing_fields())

    def _memory(self) -> Objection | None:
        """Two mappers that begin at different records and end on the same one should end in the same state."""
        if (opaque := self._opaque()) or self._job.runs_children:
            return opaque
        whole = self._watch(self._pieces)
        self.held_mb = max(0, *whole.reply.numbers("watch.held_bytes")) / MB
        self._pairs = [pair.split("_") for pairs in whole.reply.all("watch.pairs") for pair in pairs.split()]
        sizes = whole.reply.numbers("sample.record_bytes")
        late = [replace(p, skip_bytes=p.skip_bytes + size // 2) for p, size in zip(self._pieces, sizes, strict=True)]
        self._watched = whole, self._watch([replace(piece, stutter=1) for piece in late])
        rows = zip(*(run.reply.rows("watch.state", "watch.emitted") for run in self._watched), strict=True)
        for (first, early), (second, late_only) in rows:
            if not first or not second:
                return Objection(why=Why.OPAQUE, detail="the mapper stops early, or holds objects that cannot be read")
            # A filter that found nothing in the second half has not refilled the objects that it reuses.
            idle = not late_only or (_emits(early) and not _emits(late_only))
            if first != second and not idle:
                return Objection(
                    why=Why.MAPPER_STATE, detail="what the mapper holds depends on the records it has read"
                )
        return None

    def _splits(self) -> Objection | None:
        """A mapper with no state emits the same for a record wherever it began, and again if it gets it twice."""
        if self._job.runs_children:
            return None
        if objection := self._code.mapper_state():
            return objection
        if self._changed_statics:
            return self._static_objection()
        if objection := self._code.static_content():
            return objection
        whole, stuttered = self._watched
        kept, changed = (
            {name for run in self._watched for name in run.reply.all(key)} for key in ("watch.kept", "watch.changed")
        )
        if untried := kept - changed:  # The trials show nothing about a field that no sampled record changed.
            detail = f"the mapper changes the field {min(untried)} only on records that the sample lacks"
            return Objection(why=Why.MAPPER_STATE, detail=detail)
        if whole.total("watch.emitted_outside"):
            return Objection(why=Why.MAPPER_STATE, detail="the mapper emits from setup or cleanup")
        for once, twice in zip(whole.reply.all("watch.emitted"), stuttered.reply.all("watch.emitted"), strict=True):
            each, again = once.split(), twice.split()
            doubled = [emitted for emitted in each for _ in range(2)]
            if again and again not in (doubled[-len(again) :], each[-len(again) :]):
                return Objection(why=Why.MAPPER_STATE, detail="what the mapper emits depends on earlier records")
        return None

    def _merge(self) -> Objection | None:
        if not any(split.cuttable for split in self._sample.splits):
            return Objection(why=Why.LIMITS, detail="the input is compressed, or its splits are not plain ranges")
        # SequenceFiles can be entered only at a sync mark, which may be a megabyte from the last.
        for range_bytes in 2 * self._piece_bytes, 32 * self._piece_bytes:
            whole, halves = self._sample.whole_and_halves(range_bytes)
            apart = self._trial(halves)
            if all(apart.reply.numbers("sample.records")) and apart.has_output:
                merged = self._trial(whole)
                # A map-only job writes a file for each split, so only their total can stay the same.
                same_size = merged.counters["MAP_OUTPUT_RECORDS"] == apart.counters["MAP_OUTPUT_RECORDS"]
                if merged.digest == apart.digest or (same_size and not self._job.reducers):
                    return None
                return Objection(why=Why.MAPPER_STATE, detail="the sample's output changed when two splits were merged")
        return Objection(why=Why.WEAK_EVIDENCE, detail="the sample could not be cut into two splits that give output")

    def _forced_spills(self) -> dict[str, object]:
        """About five spills a map, merged two at a time."""
        counters = self._base.counters
        per_map = (
            counters["MAP_OUTPUT_BYTES"] + settings.RECORD_OVERHEAD_BYTES * counters["MAP_OUTPUT_RECORDS"]
        ) / len(self._pieces)
        share = min(0.8, max(0.0001, per_map / 5 / MB))
        return {
            settings.SORT_MB: 1,
            settings.SPILL_SHARE: f"{share:.5f}",
            settings.SORT_FACTOR: 2,
            COLLECTOR: "mradvisor.Paced",
        }

    def _order(self) -> Objection | None:
        if not self._job.reducers:
            return None
        spilled = self._trial(self._pieces, self._forced_spills())
        self.trace = spilled.trace
        reversing: dict[str, object] = {settings.SHUFFLE_KEPT_SHARE: 1, SHUFFLE_PLUGIN: "mradvisor.Reversed"}
        objection = self._differs(Why.ORDER_MATTERS, "with more spills", spilled)
        if objection := objection or self._differs(
            Why.ORDER_MATTERS, "with each key's values in reverse", self._trial(self._pieces, reversing)
        ):
            return objection
        combiner, reducer = self._job.role("combiner"), self._job.role("reducer")
        if reducer in SUMS and combiner in ("", reducer):
            return None
        if objection := self._code.order_at_scale():
            return objection
        records = spilled.counters["MAP_OUTPUT_RECORDS"]
        repeated = records - spilled.counters["REDUCE_INPUT_GROUPS"]
        combined_again = not combiner or spilled.counters["COMBINE_INPUT_RECORDS"] > records
        if (
            spilled.most_spills >= 3
            and combined_again
            and repeated >= max(MIN_REPEATED_RECORDS, MIN_REPEATED_SHARE * records)
        ):
            return None
        if reducer in IDENTITIES and not combiner and not repeated and _are_random(self._pairs):
            self.counts_on_unique_keys = True
            return None
        return Objection(why=Why.WEAK_EVIDENCE, detail=f"only {repeated} of {records} sampled records shared a key")

    def _static_objection(self) -> Objection:
        name = min(self._changed_statics).rpartition(".")[2]
        return Objection(why=Why.STATIC_STATE, detail=f"tasks change what the static fields of {name} hold")

    def _static_state(self) -> Objection | None:
        if self._job.runs_children or self._classes is None:
            return self._opaque()
        return self._code.static_state() or (self._static_objection() if self._changed_statics else None)

    def _threads(self) -> Objection | None:
        return self._differs(Why.STATIC_STATE, "when two maps ran at once", self._trial(self._pieces, threads=2))


def _guarded(check: Callable[[], Objection | None]) -> Objection | None:
    """A job that passed its plain run and fails a varied one has answered the question."""
    try:
        return check()
    except RunFailedError as failed:
        return failed.objection
    except OverflowError:
        return TOO_MUCH_CODE


def _emits(hashes: str) -> bool:
    return any(emitted != "0" for emitted in hashes.split())


def _are_random(pairs: list[list[str]]) -> bool:
    """Whether keys hold nine or more bytes of noise, as generated keys do. Even a billion then hardly ever tie."""
    if len(pairs) < MIN_PAIRS:
        return False
    noisy = 0
    for column in itertools.zip_longest(*(bytes.fromhex(prefix) for _, _, prefix in pairs)):
        chance_of_tie = sum((count / len(pairs)) ** 2 for count in Counter(column).values())
        noisy += -math.log2(chance_of_tie) > 7.5
    return noisy >= 9
