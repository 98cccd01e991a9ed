"""Reducers go on fetching long after the last map has ended."""

import math
from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import NOTABLE_SECONDS, Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration, size

SHARE = 0.4


def find(seen: Seen) -> Iterator[Found]:
    tasks, job = seen.outcome.reduce_tasks, seen.job
    if not tasks or (seconds := tasks.shuffle_seconds or 0) < max(NOTABLE_SECONDS, SHARE * tasks.longest_seconds):
        return
    copies = int(job.number(settings.PARALLEL_COPIES))
    values: dict[str, object] = {}
    if not job.flag(settings.COMPRESS):
        values[settings.COMPRESS] = "true"
        # Before 3.3.1 it fails a task whose node lacks the native library, and a history does not tell the release.
        if seen.cluster and not seen.cluster.is_before(3, 4):
            values[settings.CODEC] = "org.apache.hadoop.io.compress.SnappyCodec"
    if (more := min(50, math.ceil(math.sqrt(seen.maps) * 2))) > copies:
        values[settings.PARALLEL_COPIES] = more
    if not values and seen.count_is_ours("reduce"):
        return
    yield Found(
        f"reducers fetch for {seen.about}{duration(seconds)} after the last map; the shuffle is "
        f"{size(seen.counters['REDUCE_SHUFFLE_BYTES'])} from {seen.maps:,} maps, {copies} at a time",
        "send fewer bytes, over more connections" if values else "spread it over twice as many reducers",
        values or seen.for_reducers(2 * tasks.count),
        losses.of_work(seen, "reduce", seconds / 2 * tasks.count)._replace(seconds=seconds / 2),
    )
