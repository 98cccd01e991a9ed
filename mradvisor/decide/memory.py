"""Sizes each kind of task's heap and container.

Our buffers come on top of all that the job had, unless its full runs have shown that it needs less.
"""

import math
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor.decide import compression, containers, master_memory, peaks
from mradvisor.decide.containers import Need, Size
from mradvisor.decide.rule import fixed
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work, work_of
from mradvisor.model import footprint, settings
from mradvisor.model.job import Task
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

# A shuffle of less than this is not worth a setting. It is also the least buffer for reducers that share a larger one.
MIN_SHUFFLE_MB = 64
# What a smaller reducer sizes its shuffle by is never less than this, so that a small map's output stays off the disk.
LEAST_SHUFFLE_BASE_MB = 64
# One map's output for one reducer can be this many times the estimate, and still stay in memory.
UNEVEN_SEGMENTS = 3
# A default collector needs a segment in one piece, and so this many times its size free.
SEGMENT_SLACK = 1.7
# What open files may add to a task with no more heap: the smallest of G1's regions, the unit that it allocates in.
STREAMS_BYTES = MB
# By their manuals, bzip2 takes 3.7 MB to unpack a stream, and Zstandard a window of 2 MB at its default level.
LARGE_CODECS, LARGE_CODEC_BYTES = ("BZip2Codec", "ZStandardCodec"), 4 * MB
# The native collector keeps this for each record beside its buffer, and this for each spill as it merges them all.
NATIVE_OFFSET_BYTES, NATIVE_SPILL_BYTES = 8, 128 << 10
# Assumed: the most that a byte of shuffled data takes as Java objects.
OBJECT_BYTES = 8


class ShuffleRoom(NamedTuple):
    buffer_mb: int
    segment_mb: int
    extra_heap_mb: int


def shuffle_room(situation: Situation, work: Work) -> ShuffleRoom:
    """Make room for the largest reducer's input, a tenth over the estimate. If that is too little, Hadoop goes to disk.

    MergeManagerImpl checks for room before it adds a segment, so the heap must hold a full buffer and one more
    segment. The reducer's own heap is idle until then.
    """
    own_heap_mb = situation.job.heap_mb("reduce")
    buffer_mb = max(MIN_SHUFFLE_MB, math.ceil(work.largest_reducer_bytes * 1.1 / MB))
    expected_mb = buffer_mb * work.largest_map.output_bytes / max(1.0, work.maps * work.mean_map.output_bytes)
    generous_mb = min(UNEVEN_SEGMENTS * expected_mb, own_heap_mb // SEGMENT_SLACK)
    segment_mb = min(buffer_mb, math.ceil(max(expected_mb, generous_mb, situation.segment_limit_bytes / MB)))
    lacking_mb = max(0, math.ceil(segment_mb * SEGMENT_SLACK) - own_heap_mb)
    return ShuffleRoom(buffer_mb, segment_mb, extra_heap_mb=buffer_mb + lacking_mb)


def small_shuffle_base_bytes(situation: Situation, work: Work) -> int:
    """Give what a smaller reducer sizes its shuffle by: enough that its files on disk take one merge."""
    job = situation.job
    file_share = job.number(settings.SHUFFLE_SHARE) * job.number(settings.SHUFFLE_SEGMENT_SHARE)
    for_one_merge = work.largest_reducer_bytes / max(1e-9, file_share * job.number(settings.SORT_FACTOR))
    return int(min(situation.shuffle_base_bytes, max(LEAST_SHUFFLE_BASE_MB * MB, for_one_merge)))


def is_lean(shape: Shape, task: Task) -> bool:
    return shape.lean_maps if task == "map" else shape.lean_reducers


def is_small(shape: Shape, task: Task) -> bool:
    return shape.small_maps if task == "map" else shape.small_reducers


def _extra_heap_mb(situation: Situation, shape: Shape, task: Task) -> int:
    """Give a larger sort buffer or a kept shuffle heap of its own, since the job's code may need all that it had."""
    if task == "map":
        buffer_mb = max(0, situation.sort_mb(shape) - situation.sort_mb(UNTUNED))
    elif shape.shuffle_in_memory:
        buffer_mb = shuffle_room(situation, work_of(situation, shape)).extra_heap_mb
    else:
        buffer_mb = 0
    return math.ceil(buffer_mb * (1 if is_lean(shape, task) else footprint.GENERATIONS))


def extra_map_heap_mb(situation: Situation, shape: Shape) -> int:
    return _extra_heap_mb(situation, shape, "map")


def _is_serial(situation: Situation, shape: Shape, task: Task) -> bool:
    return master_memory.is_serial(situation, shape) if shape.uber else is_lean(shape, task)


def _native_mb(situation: Situation, shape: Shape, task: Task) -> int:
    """Give what the native collector takes outside the heap. Its fallback needs the buffer inside."""
    if task != "map" or not shape.native_sort:
        return 0
    work = work_of(situation, shape)
    offsets_share = NATIVE_OFFSET_BYTES / (NATIVE_OFFSET_BYTES + work.flow.record_bytes)
    per_spill_bytes = NATIVE_SPILL_BYTES + _codec_bytes(situation, shape)
    return math.ceil(situation.sort_mb(shape) * (1 + offsets_share) + work.largest_map.spills * per_spill_bytes / MB)


def _native_lacks_mb(situation: Situation, shape: Shape, task: Task) -> int:
    """Give what of that does not fit between the task's own heap and its container, beside the JVM."""
    if not (native_mb := _native_mb(situation, shape, task)):
        return 0
    size = own(situation, task)
    outside_mb = footprint.outside_mb(task, size.heap_mb, serial=_is_serial(situation, shape, task))
    return max(0, native_mb - max(0, size.container_mb - size.heap_mb - outside_mb))


@containers.cached
def own(situation: Situation, task: Task) -> Size:
    job = situation.job
    return Size(situation.cluster.rounded_mb(job.container_mb(task)), job.heap_mb(task))


@containers.cached
def _can_resize(situation: Situation, task: Task) -> bool:
    return task in situation.growable and not fixed(situation, settings.TASK_MB[task], settings.TASK_OPTIONS[task])


def whole(situation: Situation, shape: Shape, task: Task) -> Size:
    """Give the task all that it had, with our buffers on top."""
    extra_mb = _extra_heap_mb(situation, shape, task)
    native_mb = _native_lacks_mb(situation, shape, task) if shape.uber or _can_resize(situation, task) else 0
    if not extra_mb and not native_mb:
        return own(situation, task)
    # A lean map's heap gives up what the buffer had. The collector's rule checks that the fallback's still fits.
    can_give = is_lean(shape, task) and not containers.objection(situation, task)
    moved_mb = native_mb if can_give else 0
    asked_mb = situation.job.container_mb(task) + extra_mb + native_mb - moved_mb
    return Size(situation.cluster.rounded_mb(asked_mb), own(situation, task).heap_mb + extra_mb - moved_mb)


def native_fits(situation: Situation, shape: Shape) -> bool:
    """Tell whether a map's container holds the native collector, as `task_options.of` sizes it."""
    if shape.uber:  # The room is the master's, and that rule checks it.
        return True
    return not _native_lacks_mb(situation, shape, "map") or can_grow(situation, "map", map_mb(situation, shape))


def most_fetched_mb(situation: Situation, shape: Shape, work: Work, base_bytes: int) -> float:
    """Give the most that MergeManagerImpl holds, however much comes: its limit, and one segment past it."""
    if shape.shuffle_in_memory:
        room = shuffle_room(situation, work)
        return room.buffer_mb + room.segment_mb
    job = situation.job
    limit_bytes = base_bytes * job.number(settings.SHUFFLE_SHARE)
    return limit_bytes * (1 + job.number(settings.SHUFFLE_SEGMENT_SHARE)) / MB


def gathered_mb(situation: Situation, work: Work, task: Task) -> float:
    """Leave code that may keep a key's values room for the day on which every record has the same key."""
    if situation.proof.folds_values:
        return 0.0
    if task == "map":
        spill_bytes = work.largest_map.spill_records * work.flow.record_bytes
        return OBJECT_BYTES * spill_bytes / MB if situation.job.role("combiner") else 0.0
    return OBJECT_BYTES * work.reducer_bytes * work.reducers / MB


def _need(situation: Situation, shape: Shape, task: Task, held: peaks.Held) -> Need:
    work, serial = work_of(situation, shape), _is_serial(situation, shape, task)
    map_streams, reduce_streams = _stream_bytes(situation, shape)
    if task == "map":
        input_bytes = situation.cuts.layout(shape.maps)[1] * situation.input_per_split_byte
        buffers_mb, streams_mb = float(situation.sort_mb(shape) if work.reducers else 0), map_streams / MB
    else:
        input_bytes = situation.input_bytes * work.largest_partition_share
        buffers_mb = most_fetched_mb(situation, shape, work, small_shuffle_base_bytes(situation, work))
        streams_mb = reduce_streams / MB
    held_mb = held.mb(input_bytes)
    heap_mb = footprint.heap_mb(held_mb + gathered_mb(situation, work, task), buffers_mb + streams_mb, serial=serial)
    # A codec's buffers are partly direct ones, and code that is not understood may keep all that it holds outside.
    unseen_mb = streams_mb + (0 if containers.is_understood(situation) else held_mb)
    outside_mb = footprint.outside_mb(task, heap_mb, serial=serial) + _native_mb(situation, shape, task)
    return Need(heap_mb, outside_mb + math.ceil(unseen_mb), held.virtual_mb + _native_mb(situation, shape, task))


def size(situation: Situation, shape: Shape, task: Task) -> Size:
    held = peaks.held(situation, task) if is_small(shape, task) else None
    if not held:
        return whole(situation, shape, task)
    # The work stands for all of the plan's buffers.
    key = size, task, work_of(situation, shape), shape.uber, _is_serial(situation, shape, task)
    if key not in situation.works:
        need = _need(situation, shape, task, held)
        situation.works[key] = containers.cut(situation, whole(situation, shape, task), need)
    found: Size = situation.works[key]
    return found


def map_mb(situation: Situation, shape: Shape) -> int:
    return size(situation, shape, "map").container_mb


def reducer_mb(situation: Situation, shape: Shape, work: Work) -> int:
    return size(situation, shape, "reduce").container_mb


def master_mb(situation: Situation, shape: Shape, work: Work) -> int:
    return master(situation, shape).container_mb


def master(situation: Situation, shape: Shape) -> Size:
    """Size the master. In uber mode it has the largest task's heap and container on top of its own."""
    alone = master_memory.size(situation, shape)
    if not shape.uber:
        return alone
    tasks = {task: size(situation, shape, task) for task in situation.tasks}
    # JobImpl compares the master with the usual keys alone, even where a resource key overrules them.
    keyed_mb = (situation.job.required_mb(task) for task in tasks if not is_small(shape, task))
    task_mb = max(*(task.container_mb for task in tasks.values()), *keyed_mb, 0)
    return Size(
        container_mb=situation.cluster.rounded_mb(alone.container_mb + task_mb),
        heap_mb=alone.heap_mb + max(task.heap_mb for task in tasks.values()),
    )


def can_grow(situation: Situation, task: Task, container_mb: int) -> bool:
    """Tell whether the task can be given a container of that size, with a heap to match."""
    if not _can_resize(situation, task):
        return False
    if container_mb <= own(situation, task).container_mb:
        return True
    return not situation.room.is_busy and container_mb <= situation.room.largest_container_mb


def _codec_bytes(situation: Situation, shape: Shape) -> int:
    if not (codec := compression.codec_of(situation, shape)):
        return 0
    return LARGE_CODEC_BYTES if codec.endswith(LARGE_CODECS) else compression.STREAM_BYTES


def _stream_bytes(situation: Situation, shape: Shape) -> tuple[float, float]:
    """Work out what the files that a map merges hold while they are open, and those of a reducer."""
    work = work_of(situation, shape)
    per_file = situation.io_buffer_bytes(shape) + 4 * work.flow.record_bytes + _codec_bytes(situation, shape)
    factor, spills = work.merge_factor(work.largest_map.spills), work.largest_map.spills
    # What a reducer fetches stays in a file of its own only if it is too large for memory. The rest is merged first.
    files = min(work.maps, math.ceil(2 * work.reducer_bytes / max(1.0, situation.segment_limit_bytes)))
    if shape.small_reducers:
        files = work.maps
    own_files = situation.io_buffer_bytes(shape) * (situation.profile.files_per_task if situation.profile else 1)
    return min(factor, spills) * per_file + own_files, min(factor, files) * per_file + own_files


def streams_fit(situation: Situation, shape: Shape) -> bool:
    """Tell whether larger I/O buffers and a wider merge leave each task the heap that it had.

    A smaller sort buffer pays for a map's. The buffer itself stays reachable during the merge, from MapTask's kvmeta.
    A smaller container is sized with its open files.
    """
    maps, reducers = _stream_bytes(situation, shape)
    own_maps, own_reducers = _stream_bytes(situation, replace(UNTUNED, compress=shape.compress))
    freed = max(0, situation.sort_mb(UNTUNED) - situation.sort_mb(shape)) * MB
    maps_fit = shape.small_maps or maps - own_maps - freed <= STREAMS_BYTES
    return maps_fit and (shape.small_reducers or reducers - own_reducers <= STREAMS_BYTES)
