"""Hadoop's native collector sorts map output in C++. It is used only where it does what the stock one does."""

from collections.abc import Iterator, Mapping, Sequence

from mradvisor.decide import compression, memory, shipping, task_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import collectors, settings, workers
from mradvisor.model.job import Job
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

IO = "org.apache.hadoop.io."
# NativeObjectFactory compares these as Java does. It has other orders for NaN and -0.0, and none for NullWritable.
KEYS = {f"{IO}Text", *(f"{IO}{kind}Writable" for kind in ("Bytes", "Int", "Long", "VInt", "VLong", "Byte", "Boolean"))}
# A value of any other class is written twice, first to learn its length.
VALUES = KEYS | {f"{IO}{kind}Writable" for kind in ("Null", "Float", "Double")}
OWN_ORDERS = "mapreduce.job.output.key.comparator.class", "mapreduce.job.combiner.group.comparator.class"
ENCRYPTION = "mapreduce.job.encrypted-intermediate-data", "mapreduce.shuffle.ssl.enabled"
# It takes the first item of each of these for granted.
ASSUMED = {
    "io.serializations": f"{IO}serializer.WritableSerialization",
    "map.sort.class": "org.apache.hadoop.util.QuickSort",
    "mapreduce.job.reduce.shuffle.consumer.plugin.class": "org.apache.hadoop.mapreduce.task.reduce.Shuffle",
}
# It merges all its spills at once, with an open file and up to 600 KB for each.
MOST_SPILLS = 100
# It gives each reducer's records blocks of at least 16 KB, and aims at four each (MapOutputCollector.h).
REDUCERS_PER_MB = 16
RETRIED = Objection(why=Why.FAILED_BEFORE, detail="a task of an earlier run with the native collector needed a retry")


class NativeCollector(Rule):
    field = "native_sort"
    names = (settings.COLLECTOR,)

    def options(self, situation: Situation) -> Sequence[object]:
        has_meaning = situation.job.reducers and situation.cluster.workers.has_native_collector
        return [True] if has_meaning and collectors.is_stock(situation.job) else []

    def objection(self, situation: Situation) -> Objection | None:
        if refused := situation.objection("order") or shipping.objection(situation):
            return refused
        if hindrance := next(_hindrances(situation), None):
            return Objection(why=Why.LIMITS, detail=f"the native collector does not suit {hindrance}")
        native_runs = (past for past in situation.past if past.shape and past.shape.native_sort)
        return RETRIED if any(past.retried and not past.disturbed for past in native_runs) else None

    def fits(self, situation: Situation, shape: Shape) -> bool:
        if shape.uber or not _has_codec(situation, shape):
            return False
        if situation.reducers(shape) > situation.sort_mb(shape) * REDUCERS_PER_MB:
            return False
        return work_of(situation, shape).largest_map.spills <= MOST_SPILLS and memory.native_fits(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        listed = f"{collectors.NATIVE},{collectors.STOCK}"
        return {settings.COLLECTOR: listed, **task_options.of(situation, shape, "map")}

    def reason(self, situation: Situation, shape: Shape) -> str:
        who_has = "workers have" if situation.cluster.workers.looks else "the gateway's Hadoop has"
        return f"{who_has} the native collector, which sorts these keys faster; the stock one is its fallback"


def _has_codec(situation: Situation, shape: Shape) -> bool:
    if not (codec := compression.codec_of(situation, shape)):
        return True
    has_snappy = workers.SNAPPY in situation.cluster.workers.native_codecs
    return codec == compression.SNAPPY and has_snappy and compression.has_usual_buffer(situation.job)


def _map_output_class(job: Job, part: str, default: str) -> str:
    return job.text(f"mapreduce.map.output.{part}.class") or job.text(f"mapreduce.job.output.{part}.class") or default


def _hindrances(situation: Situation) -> Iterator[str]:
    job = situation.job
    if (key := _map_output_class(job, "key", f"{IO}LongWritable")) not in KEYS:
        yield f"keys of {key}"
    if (value := _map_output_class(job, "value", f"{IO}Text")) not in VALUES:
        yield f"values of {value}"
    if any(map(job.text, OWN_ORDERS)):
        yield "a comparator of the job's own"
    if any(map(job.flag, ENCRYPTION)):
        yield "encrypted spills or an encrypted shuffle"
    yield from (f"another {name}" for name, usual in ASSUMED.items() if job.items(name)[:1] not in ([], [usual]))
    if job.number(settings.MAX_SPILLS) >= 0 or job.number(settings.MAX_TASK_WRITES) >= 0:
        yield "limits on a task's spills and writes, which it would not heed"
    if job.number(settings.MAP_ATTEMPTS) < 2:
        yield "maps with one attempt, since only a retry can take a record larger than its buffer"
    if situation.may_be_uber_already:
        yield "uber mode"
