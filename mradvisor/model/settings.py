"""The one table of Hadoop settings that mradvisor may change, each with its class."""

from enum import StrEnum


class Kind(StrEnum):
    NEUTRAL = "neutral"
    WORKER_DEPENDENT = "worker-dependent"
    RESHAPING = "reshaping"
    LAYOUT = "layout"


PROGRESS_POLL = "mapreduce.client.progressmonitor.pollinterval"
COMPLETION_POLL = "mapreduce.client.completion.pollinterval"
HEARTBEAT = "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms"
IO_BUFFER = "io.file.buffer.size"
SLOW_START = "mapreduce.job.reduce.slowstart.completedmaps"
SPECULATION = "mapreduce.map.speculative", "mapreduce.reduce.speculative"
MASTER_MB = "yarn.app.mapreduce.am.resource.mb"
REDUCE_MB = "mapreduce.reduce.memory.mb"
MASTER_OPTIONS = "yarn.app.mapreduce.am.command-opts"
MAP_OPTIONS = "mapreduce.map.java.opts"
REDUCE_OPTIONS = "mapreduce.reduce.java.opts"
MIN_SPLIT = "mapreduce.input.fileinputformat.split.minsize"
SORT_MB = "mapreduce.task.io.sort.mb"
SORT_FACTOR = "mapreduce.task.io.sort.factor"
SHUFFLE_BYTES = "mapreduce.reduce.memory.totalbytes"
SHUFFLE_SHARE = "mapreduce.reduce.shuffle.input.buffer.percent"
SHUFFLE_SEGMENT_SHARE = "mapreduce.reduce.shuffle.memory.limit.percent"
SHUFFLE_MERGE_SHARE = "mapreduce.reduce.shuffle.merge.percent"
SHUFFLE_KEPT_SHARE = "mapreduce.reduce.input.buffer.percent"
UBER = "mapreduce.job.ubertask.enable"
UBER_MAPS = "mapreduce.job.ubertask.maxmaps"
UBER_BYTES = "mapreduce.job.ubertask.maxbytes"
LOCAL_THREADS = "mapreduce.local.map.tasks.maximum"
REDUCERS = "mapreduce.job.reduces"

SHUFFLE = (SHUFFLE_BYTES, SHUFFLE_SHARE, SHUFFLE_SEGMENT_SHARE, SHUFFLE_MERGE_SHARE, SHUFFLE_KEPT_SHARE)
TUNABLE: dict[str, Kind] = {
    **dict.fromkeys(
        (PROGRESS_POLL, COMPLETION_POLL, HEARTBEAT, IO_BUFFER, SLOW_START, *SPECULATION, MASTER_MB, REDUCE_MB),
        Kind.NEUTRAL,
    ),
    **dict.fromkeys((MASTER_OPTIONS, MAP_OPTIONS, REDUCE_OPTIONS), Kind.WORKER_DEPENDENT),
    **dict.fromkeys(
        (MIN_SPLIT, SORT_MB, SORT_FACTOR, *SHUFFLE, UBER, UBER_MAPS, UBER_BYTES, LOCAL_THREADS), Kind.RESHAPING
    ),
    REDUCERS: Kind.LAYOUT,
}

# Read, and varied in the probe, but never changed in a real job.
SPILL_SHARE = "mapreduce.map.sort.spill.percent"
MAX_SPLIT = "mapreduce.input.fileinputformat.split.maxsize"
COMPRESS = "mapreduce.map.output.compress"
CODEC = "mapreduce.map.output.compress.codec"

# Ours. A job's owner sets the first two. The rest go into the submitted job, so that its history explains it.
STATELESS = "mradvisor.stateless"
ALLOW_LAYOUT = "mradvisor.layout"
RUN_ID = "mradvisor.run"
CHANGED = "mradvisor.changed"
BEFORE = "mradvisor.before."

# MapTask.METASIZE: what each record costs in the sort buffer, beside its key and value.
RECORD_OVERHEAD_BYTES = 16
