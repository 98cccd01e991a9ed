"""Sizes each kind of task's heap and container. What we add comes on top of the job's own."""

import math
from typing import NamedTuple

from mradvisor.decide.rule import fixed
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.job import Task
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

# A shuffle of less than this is not worth a setting. It is also the least buffer for reducers that share a larger one.
MIN_SHUFFLE_MB = 64
# A default collector may keep a third of the heap for young objects (NewRatio=2), so a buffer needs half as much again.
# Ours has a young generation of a fixed size.
GENERATIONS = 1.5
# What open files may add to a task with no more heap: the smallest of G1's regions, the unit that it allocates in.
STREAMS_BYTES = MB
# Assumed: a codec's two buffers for one open file, at Snappy's and LZ4's default size.
CODEC_BYTES = 512 << 10
# Assumed: the most that a byte of shuffled data takes as Java objects.
OBJECT_BYTES = 8


class ShuffleRoom(NamedTuple):
    buffer_mb: int
    segment_mb: int
    extra_heap_mb: int


def shuffle_room(situation: Situation, work: Work) -> ShuffleRoom:
    """Make room for a reducer's whole input, a tenth over the estimate. If that is too little, Hadoop goes to disk.

    MergeManagerImpl checks for room before it adds a segment, so the heap must hold a full buffer and one more
    segment, with slack for a collector that needs each in one piece. The reducer's own heap is idle until then.
    """
    buffer_mb = max(MIN_SHUFFLE_MB, math.ceil(work.reducer_bytes * 1.1 / MB))
    segment_mb = math.ceil(buffer_mb * work.largest_map.output_bytes / max(1.0, work.maps * work.mean_map.output_bytes))
    lacking_mb = max(0, math.ceil(segment_mb * 1.7) - situation.job.heap_mb("reduce"))
    return ShuffleRoom(buffer_mb, segment_mb, extra_heap_mb=buffer_mb + lacking_mb)


def _heap_for(buffer_mb: int, *, lean: bool) -> int:
    return math.ceil(max(0, buffer_mb) * (1 if lean else GENERATIONS))


def extra_map_heap_mb(situation: Situation, shape: Shape) -> int:
    """Give a larger sort buffer heap of its own, since the mapper may need all that it had."""
    return _heap_for(situation.sort_mb(shape) - situation.sort_mb(UNTUNED), lean=shape.lean_maps)


def extra_reduce_heap_mb(situation: Situation, shape: Shape, work: Work) -> int:
    """Give a kept shuffle heap of its own. By default Hadoop holds none of it while the reducer runs."""
    kept_mb = shuffle_room(situation, work).extra_heap_mb if shape.shuffle_in_memory else 0
    return _heap_for(kept_mb, lean=shape.lean_reducers)


def map_mb(situation: Situation, shape: Shape) -> int:
    return situation.cluster.rounded_mb(situation.job.container_mb("map") + extra_map_heap_mb(situation, shape))


def reducer_mb(situation: Situation, shape: Shape, work: Work) -> int:
    extra_mb = extra_reduce_heap_mb(situation, shape, work)
    return situation.cluster.rounded_mb(situation.job.container_mb("reduce") + extra_mb)


def master_mb(situation: Situation, shape: Shape, work: Work) -> int:
    return uber_mb(situation, shape, work) if shape.uber else situation.master_mb


def _extra_heap_mb(situation: Situation, shape: Shape, work: Work, task: Task) -> int:
    return extra_map_heap_mb(situation, shape) if task == "map" else extra_reduce_heap_mb(situation, shape, work)


def uber_heap_mb(situation: Situation, shape: Shape, work: Work) -> int:
    """Give the master the largest task's heap on top of its own."""
    job = situation.job
    task_mb = max(job.heap_mb(task) + _extra_heap_mb(situation, shape, work, task) for task in situation.tasks)
    return job.master_heap_mb + task_mb


def uber_mb(situation: Situation, shape: Shape, work: Work) -> int:
    """Give the master a task's container on top of its own. JobImpl compares it with the usual keys alone."""
    job = situation.job
    task_mb = max(
        max(job.container_mb(task), job.required_mb(task)) + _extra_heap_mb(situation, shape, work, task)
        for task in situation.tasks
    )
    return situation.cluster.rounded_mb(job.container_mb("master") + task_mb)


def can_grow(situation: Situation, task: Task, container_mb: int) -> bool:
    """Tell whether the task can be given a container of that size, with a heap to match."""
    cluster = situation.cluster
    if task not in situation.growable or fixed(situation, settings.TASK_MB[task], settings.TASK_OPTIONS[task]):
        return False
    most_mb = min(cluster.container_max_mb, cluster.node_mb - situation.master_mb)
    return not situation.is_busy and container_mb <= most_mb


def _stream_bytes(situation: Situation, shape: Shape) -> tuple[float, float]:
    """Work out what the files that a map merges hold while they are open, and those of a reducer."""
    job, work = situation.job, Work(situation, shape)
    codec_bytes = CODEC_BYTES if job.flag(settings.COMPRESS) else 0
    per_file = situation.io_buffer_bytes(shape) + 4 * work.flow.record_bytes + codec_bytes
    factor, spills = work.merge_factor(work.largest_map.spills), work.largest_map.spills
    # What a reducer fetches stays in a file of its own only if it is too large for memory. The rest is merged first.
    files = min(work.maps, math.ceil(2 * work.reducer_bytes / max(1.0, situation.segment_limit_bytes)))
    own = situation.io_buffer_bytes(shape) * (situation.profile.files_per_task if situation.profile else 1)
    return min(factor, spills) * per_file + own, min(factor, files) * per_file + own


def streams_fit(situation: Situation, shape: Shape) -> bool:
    """Tell whether larger I/O buffers and a wider merge leave each task the heap that it had.

    A smaller sort buffer pays for a map's. The buffer itself stays reachable during the merge, from MapTask's kvmeta.
    """
    maps, reducers = _stream_bytes(situation, shape)
    own_maps, own_reducers = _stream_bytes(situation, UNTUNED)
    freed = max(0, situation.sort_mb(UNTUNED) - situation.sort_mb(shape)) * MB
    return max(maps - own_maps - freed, reducers - own_reducers) <= STREAMS_BYTES


def maps_fit_local_heap(situation: Situation, shape: Shape) -> bool:
    """Tell whether maps that run at once fit. Their buffers may take half of what the mappers leave."""
    threads = situation.threads(shape)
    return threads * situation.sort_mb(shape) <= (situation.cluster.node_mb - 2 * threads * situation.held_mb) / 2


def reducers_fit_local_heap(situation: Situation, shape: Shape) -> bool:
    """Tell whether twice what each running reducer holds fits, beside all of the shuffle as Java objects."""
    if not situation.profile or (held_mb := situation.profile.reducer_held_mb) is None:
        return False
    work = Work(situation, shape)
    values_mb = OBJECT_BYTES * work.reducer_bytes * work.reducers / MB
    return 2 * held_mb * min(work.reducers, situation.reduce_threads(shape)) + values_mb <= situation.cluster.node_mb
