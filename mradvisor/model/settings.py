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
CLOSE_DELAY = "dfs.client.block.write.locateFollowingBlock.initial.delay.ms"
CLOSE_RETRIES = "dfs.client.block.write.locateFollowingBlock.retries"
IO_BUFFER = "io.file.buffer.size"
SLOW_START = "mapreduce.job.reduce.slowstart.completedmaps"
SPECULATION = "mapreduce.map.speculative", "mapreduce.reduce.speculative"
MASTER_MB = "yarn.app.mapreduce.am.resource.mb"
MAP_MB = "mapreduce.map.memory.mb"
REDUCE_MB = "mapreduce.reduce.memory.mb"
MASTER_OPTIONS = "yarn.app.mapreduce.am.command-opts"
MAP_OPTIONS = "mapreduce.map.java.opts"
REDUCE_OPTIONS = "mapreduce.reduce.java.opts"
MIN_SPLIT = "mapreduce.input.fileinputformat.split.minsize"
MAX_SPLIT = "mapreduce.input.fileinputformat.split.maxsize"
SPILL_SHARE = "mapreduce.map.sort.spill.percent"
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
LOCAL_REDUCE_THREADS = "mapreduce.local.reduce.tasks.maximum"
REDUCERS = "mapreduce.job.reduces"

SHUFFLE = (SHUFFLE_BYTES, SHUFFLE_SHARE, SHUFFLE_SEGMENT_SHARE, SHUFFLE_MERGE_SHARE, SHUFFLE_KEPT_SHARE)
TUNABLE: dict[str, Kind] = {
    **dict.fromkeys((PROGRESS_POLL, COMPLETION_POLL, HEARTBEAT, CLOSE_DELAY, CLOSE_RETRIES), Kind.NEUTRAL),
    **dict.fromkeys((IO_BUFFER, SLOW_START, *SPECULATION, MASTER_MB, MAP_MB, REDUCE_MB), Kind.NEUTRAL),
    **dict.fromkeys((MASTER_OPTIONS, MAP_OPTIONS, REDUCE_OPTIONS), Kind.WORKER_DEPENDENT),
    **dict.fromkeys(
        (MIN_SPLIT, MAX_SPLIT, SORT_MB, SPILL_SHARE, SORT_FACTOR, *SHUFFLE, UBER, UBER_MAPS, UBER_BYTES), Kind.RESHAPING
    ),
    **dict.fromkeys((LOCAL_THREADS, LOCAL_REDUCE_THREADS), Kind.RESHAPING),
    REDUCERS: Kind.LAYOUT,
}

# Not a setting but a variable of Hadoop's script. The config can forbid it too.
DRIVER_OPTIONS = "HADOOP_CLIENT_OPTS"

# Read, or varied in the probe, but never changed in a real job.
CHILD_OPTIONS = "mapred.child.java.opts"
PARALLEL_COPIES = "mapreduce.reduce.shuffle.parallelcopies"
TIMEOUT = "mapreduce.task.timeout"
OUTPUT = "mapreduce.output.fileoutputformat.outputdir"
COMPRESS = "mapreduce.map.output.compress"
CODEC = "mapreduce.map.output.compress.codec"
UBER_REDUCERS = "mapreduce.job.ubertask.maxreduces"
MAX_MAPS = "mapreduce.job.max.map"
# Under a prefix such as `mapreduce.map.resource.`, either of these overrules the usual key for a container's memory.
MEMORY_RESOURCES = "memory-mb", "memory"

# Nothing in Hadoop 2 or 3 reads these, though tuning guides still give them. Each with what to use in its place.
DEAD = {
    **dict.fromkeys(("mapreduce.job.jvm.numtasks", "mapred.job.reuse.jvm.num.tasks"), UBER),
    **dict.fromkeys(("mapreduce.reduce.merge.inmem.threshold", "mapred.inmem.merge.threshold"), SHUFFLE_MERGE_SHARE),
    "io.sort.record.percent": SORT_MB,
    "mapred.child.ulimit": MAP_MB,
    **dict.fromkeys(("mapreduce.tasktracker.map.tasks.maximum", "mapred.tasktracker.map.tasks.maximum"), MAP_MB),
    **dict.fromkeys(
        ("mapreduce.tasktracker.reduce.tasks.maximum", "mapred.tasktracker.reduce.tasks.maximum"), REDUCE_MB
    ),
}
# The only settings whose values are kept and shown. Of JVM options, only the flags that cannot hold a secret are.
REPORTED = {*TUNABLE, *DEAD, CHILD_OPTIONS, PARALLEL_COPIES, TIMEOUT, COMPRESS, "mapreduce.framework.name"}
REPORTED |= {"mapreduce.job.heap.memory-mb.ratio", "mapred.mapper.new-api"}
REPORTED |= {
    f"{owner}.resource.{name}"
    for owner in ("mapreduce.map", "mapreduce.reduce", "yarn.app.mapreduce.am")
    for name in MEMORY_RESOURCES
}

# Ours. A job's owner sets the first three. The rest go into the submitted job, so that its history explains it.
STATELESS = "mradvisor.stateless"
REORDER = "mradvisor.reorder"
ALLOW_LAYOUT = "mradvisor.layout"
RUN_ID = "mradvisor.run"
CHANGED = "mradvisor.changed"
BEFORE = "mradvisor.before."

# MapTask.METASIZE: what each record costs in the sort buffer, beside its key and value.
RECORD_OVERHEAD_BYTES = 16
