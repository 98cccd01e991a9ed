"""Bounds what a job's master needs. No counter has its peak, so the figures were measured, on Java 8 and 17."""

import math
import re
from collections.abc import Iterator

from mradvisor.decide import containers, jvm_options, rescue
from mradvisor.decide.containers import Need, Size
from mradvisor.decide.situation import Situation
from mradvisor.model import footprint, settings
from mradvisor.model.record import MB
from mradvisor.model.setting import Setting, Unit
from mradvisor.model.shape import Shape

MAX_COUNTERS = settings._row(
    Setting("mapreduce.job.counters.max", Unit.COUNT, default=120, old_names=("mapreduce.job.counters.limit",))
)
# Alive after a full collection: 22 MB with one task, 60 KB more for each finished task with 100 counters of its own,
# and 19 MB more for a job.xml of 20,000 settings and 2.5 MB.
IDLE_MB, TASK_BYTES, COUNTER_BYTES, SETTING_BYTES, BYTES_PER_CHARACTER = 24, 24 << 10, 512, 512, 8
# For retries, speculative copies and the collector's young generation.
HEADROOM, LEAST_HEAP_MB = 3, 256
# Beside the heap: 129 MB with the serial collector and the quick compiler, and 277 MB with Java 17's defaults for 64
# cores. The rest is for the threads that launch containers, of which there can be 500.
SERIAL_OUTSIDE_MB, DEFAULT_OUTSIDE_MB = 256, 448
# Address space beside the heap: from 2,350 to 2,760 MB, and a stack for each of those threads.
VIRTUAL_MB = 3300
# Others, such as S3A's, buffer what they write, and have committers that read every task's manifest.
PLAIN_FILE_SYSTEMS = re.compile(r"(hdfs|viewfs|file):|/|[^:]*$")
COMMITTERS = {
    "mapred.output.committer.class": "org.apache.hadoop.mapred.FileOutputCommitter",
    "mapreduce.outputcommitter.factory.class": "org.apache.hadoop.mapreduce.lib.output.FileOutputCommitterFactory",
}
TIMELINE = "mapreduce.job.emit-timeline-data"


def unknown_loads(situation: Situation) -> Iterator[str]:
    """Name what the master would run beside the code that was measured."""
    job = situation.job
    formats = {job.text(name) for name in (*rescue.OUTPUT_FORMATS, rescue.LAZY_FORMAT)} - {""}
    # The proof counts a format with a committer of its own as code that it does not understand.
    if not formats <= rescue.NUMBERING_FORMATS and not containers.is_understood(situation):
        yield "an output format that is not Hadoop's"
    factories = (f"mapreduce.outputcommitter.factory.scheme.{scheme}" for scheme in ("hdfs", "viewfs", "file"))
    if any(job.text(name) not in ("", own) for name, own in COMMITTERS.items()) or any(map(job.text, factories)):
        yield "a committer that is not Hadoop's usual one"
    if not all(PLAIN_FILE_SYSTEMS.match(job.text(name)) for name in (settings.OUTPUT, "fs.defaultFS")):
        yield "the client of a file system other than HDFS"
    if job.flag(TIMELINE):
        yield "a queue of events for the timeline service"


@containers.cached
def _takes_collector(situation: Situation) -> bool:
    """A node can name a collector where no client sees it, and a JVM with two does not start."""
    return not situation.chooses("master", jvm_options.COLLECTOR) and not rescue.obstacle(situation)


def is_serial(situation: Situation, shape: Shape) -> bool:
    return shape.lean_master and _takes_collector(situation)


@containers.cached
def _settings_bytes(situation: Situation) -> int:
    values = situation.job.values
    return sum(SETTING_BYTES + BYTES_PER_CHARACTER * (len(name) + len(value)) for name, value in values.items())


def alive_mb(situation: Situation, tasks: int) -> float:
    """Take each task to have as many counters as the site allows."""
    task_bytes = TASK_BYTES + COUNTER_BYTES * situation.job.number(MAX_COUNTERS)
    return IDLE_MB + (_settings_bytes(situation) + tasks * task_bytes) / MB


@containers.cached
def whole(situation: Situation) -> Size:
    return Size(situation.master_mb, situation.job.master_heap_mb)


@containers.cached
def _cut(situation: Situation, tasks: int, serial: bool) -> Size:
    heap_mb = max(LEAST_HEAP_MB, math.ceil(HEADROOM * alive_mb(situation, tasks)))
    outside_mb = (SERIAL_OUTSIDE_MB if serial else DEFAULT_OUTSIDE_MB) + footprint.tables_mb(heap_mb)
    return containers.cut(situation, whole(situation), Need(heap_mb, outside_mb, VIRTUAL_MB))


def size(situation: Situation, shape: Shape) -> Size:
    """Size the master for its own work, without any tasks that it runs."""
    if not shape.small_master:
        return whole(situation)
    return _cut(situation, situation.maps(shape) + situation.reducers(shape), is_serial(situation, shape))
