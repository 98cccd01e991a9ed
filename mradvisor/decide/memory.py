"""A candidate plan in, each kind of task's heap and container out. What we add comes on top of the job's own."""

import math
from typing import NamedTuple

from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

# A shuffle of less than this is not worth a setting. It is also the least buffer for reducers that share a larger one.
MIN_SHUFFLE_MB = 64


class ShuffleRoom(NamedTuple):
    buffer_mb: int
    segment_mb: int
    extra_heap_mb: int


def shuffle_room(situation: Situation, work: Work) -> ShuffleRoom:
    """Room for a reducer's whole input, a tenth over the estimate. If that is too little, Hadoop goes to disk.

    MergeManagerImpl checks for room before it adds a segment, so the heap must hold a full buffer and one more
    segment, with slack for a collector that needs each in one piece. The reducer's own heap is idle until then.
    """
    buffer_mb = max(MIN_SHUFFLE_MB, math.ceil(work.reducer_bytes * 1.1 / MB))
    segment_mb = math.ceil(buffer_mb * work.largest_map.output_bytes / max(1.0, work.maps * work.mean_map.output_bytes))
    return ShuffleRoom(
        buffer_mb, segment_mb, buffer_mb + max(0, math.ceil(segment_mb * 1.7) - situation.job.heap_mb("reduce"))
    )


def extra_map_heap_mb(situation: Situation, shape: Shape) -> int:
    """A larger buffer may take half of the heap that the mapper leaves. The heap grows by the rest."""
    free_mb = (situation.job.heap_mb("map") - 2 * situation.held_mb) / 2
    return max(0, math.ceil(situation.sort_mb(shape) - max(free_mb, situation.sort_mb(UNTUNED))))


def extra_reduce_heap_mb(situation: Situation, shape: Shape, work: Work) -> int:
    return shuffle_room(situation, work).extra_heap_mb if shape.shuffle_in_memory else 0


def map_mb(situation: Situation, shape: Shape) -> int:
    return situation.cluster.rounded_mb(situation.job.container_mb("map") + extra_map_heap_mb(situation, shape))


def reducer_mb(situation: Situation, shape: Shape, work: Work) -> int:
    extra_mb = extra_reduce_heap_mb(situation, shape, work)
    return situation.cluster.rounded_mb(situation.job.container_mb("reduce") + extra_mb)


def uber_mb(situation: Situation, shape: Shape, work: Work) -> int:
    """The master gets a task's container on top of its own."""
    job = situation.job
    task_mb = max(job.container_mb("map"), job.container_mb("reduce") if job.reducers else 0)
    task_mb += extra_reduce_heap_mb(situation, shape, work)
    return situation.cluster.rounded_mb(job.number(settings.MASTER_MB, 1536) + task_mb)


def can_be_granted(situation: Situation, container_mb: int) -> bool:
    """For a task's container that is larger than the job's own."""
    cluster = situation.cluster
    return not situation.is_busy and container_mb <= min(
        cluster.container_max_mb, cluster.node_mb - situation.master_mb
    )


def fits_local_heap(situation: Situation, shape: Shape) -> bool:
    """In local mode the JVM is running already. Buffers may take half of what the mappers leave of it."""
    threads = situation.threads(shape)
    return threads * situation.sort_mb(shape) <= (situation.cluster.node_mb - 2 * threads * situation.held_mb) / 2
