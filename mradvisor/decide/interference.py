"""Counts the seeks that a candidate plan's files cause on spinning disks, and what the job loses to them."""

from typing import NamedTuple

from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape

# Assumed: spills that fit in this share of a node's memory never leave its page cache. Linux begins to write them back
# there (vm.dirty_background_ratio). Beyond it they are read in the order in which they were evicted, so few are found.
DIRTY_SHARE = 0.1


class Seeks(NamedTuple):
    """Those of all disks together."""

    writes: float = 0.0
    reads: float = 0.0


class Loss(NamedTuple):
    maps_seconds: float = 0.0
    reducers_seconds: float = 0.0
    master_seconds: float = 0.0


def streams_per_disk(situation: Situation, running_tasks: int) -> float:
    return max(1.0, running_tasks / situation.room.nodes / situation.room.disks_per_node)


def _seeks(situation: Situation, size_bytes: float, files: float, streams: float, *, is_read: bool) -> float:
    """Each file costs one seek to begin with."""
    return files + size_bytes / situation.device_runs.expected(streams, is_read=is_read).bytes_per_seek


def of_maps(situation: Situation, work: Work, running: int) -> Seeks:
    """Each map writes its spills. If it has several, it reads them side by side and writes them again."""
    one, writers = work.mean_map, streams_per_disk(situation, running)
    spilled_bytes, spills = work.maps * one.spills * one.spill_bytes, work.maps * one.spills
    if one.spills <= 1:
        return Seeks(writes=_seeks(situation, spilled_bytes, spills, writers, is_read=False))
    merged_bytes = spilled_bytes * one.merge_passes
    written_bytes = merged_bytes + work.maps * one.output_bytes * work.compression.share
    readers = writers * max(1.0, min(one.spills, work.merge_factor(one.spills)) / situation.room.disks_per_node)
    return Seeks(
        writes=_seeks(situation, written_bytes, spills + work.maps, writers, is_read=False),
        reads=_seeks(situation, merged_bytes, spills * work.reducers, readers, is_read=True),
    )


def of_reducers(situation: Situation, shape: Shape, work: Work, running: int) -> Seeks:
    """Each reducer fetches one map at a time from a node. What it puts on its own disk, it reads back side by side."""
    sent_bytes, segments = work.sent_bytes, work.maps * work.reducers
    served = _seeks(situation, sent_bytes, segments, max(1.0, running / situation.room.disks_per_node), is_read=True)
    if shape.shuffle_in_memory:
        return Seeks(reads=served)
    files = 1 + work.reducer_bytes // situation.shuffle_base_bytes * 2 if work.segments_fit_memory else work.maps
    writers = streams_per_disk(situation, running)
    readers = writers * max(1.0, files / situation.room.disks_per_node)
    return Seeks(
        writes=_seeks(situation, sent_bytes, files * work.reducers, writers, is_read=False),
        reads=served + _seeks(situation, sent_bytes, files * work.reducers, readers, is_read=True),
    )


def loss(situation: Situation, shape: Shape, work: Work, running_maps: int, running_reducers: int) -> Loss:
    """Time one disk's seeks. A task waits for most of its reads, and for its writes only when the cache is full."""
    if not situation.pace.seek_ms or not work.reducers or _stays_in_cache(situation, work):
        return Loss()
    constants, room = situation.constants, situation.room

    def seconds(seeks: Seeks, tasks: int) -> float:
        felt = seeks.writes * constants.felt_write_seeks + seeks.reads * constants.felt_read_seeks
        return felt * situation.pace.seek_ms / 1000 / (room.nodes_for(tasks) * room.disks_per_node)

    return Loss(
        seconds(of_maps(situation, work, running_maps), running_maps),
        seconds(of_reducers(situation, shape, work, running_reducers), running_reducers),
        constants.job_seeks * situation.pace.seek_ms / 1000 / room.disks_per_node,
    )


def _stays_in_cache(situation: Situation, work: Work) -> bool:
    """The bytes are counted before any codec, so that no plan gains all by slipping just under the limit."""
    node_bytes = work.maps * work.mean_map.spills * work.mean_map.spill_bytes / work.compression.share
    return node_bytes / situation.room.nodes <= situation.cluster.node_mb * MB * DIRTY_SHARE
