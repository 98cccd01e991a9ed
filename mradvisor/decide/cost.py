"""A candidate plan in, the job's predicted time out: its tasks' work, laid on the cluster, with Hadoop's own waits.

The constants were fitted to full runs of several jobs on the machine that docs/performance.md describes.
"""

import math
from typing import NamedTuple

from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Spill
from mradvisor.model.record import MB, Record
from mradvisor.spill import project

QUICK_POLL_MS, QUICK_HEARTBEAT_MS = 100, 200
LOCAL_JOB_SECONDS, LOCAL_TASK_SECONDS = 1.0, 0.1
# From submission to the master's first request, with the commit at the end.
MASTER_SECONDS, LEAN_MASTER_SECONDS = 8.0, 6.5
# CPU to start a task's JVM; with the quick compiler only; and the most that optimizing a task's code takes.
JVM_SECONDS, QUICK_JVM_SECONDS, OPTIMIZING_SECONDS = 4.5, 2.8, 3.0
# How much longer the same Java takes from the quick compiler.
UNOPTIMIZED = 2.0
# NodeManagers report once a second, and a container is placed only then.
PLACEMENT_SECONDS = 0.7
# What the default collector's write barriers and small pages add to a map.
DEFAULT_COLLECTOR = 1.15
# More busy tasks than cores push each other out of the caches.
CROWDING = 1.15
# Assumed: the share of the maps' time that goes to speculative copies.
SPECULATION = 0.01


class Forecast(Record, frozen=True):
    seconds: float
    spill: Spill


def is_short(work_seconds: float) -> bool:
    """Whether a task ends before the optimizing compiler has paid for itself."""
    return _task_seconds(work_seconds, quick=True) < _task_seconds(work_seconds, quick=False)


def _task_seconds(work_seconds: float, *, quick: bool) -> float:
    if quick:
        return QUICK_JVM_SECONDS + work_seconds * UNOPTIMIZED
    return JVM_SECONDS + work_seconds + min(OPTIMIZING_SECONDS, 2 * work_seconds)


def _makespan(tasks: int, mean_seconds: float, longest_seconds: float, at_once: int, cores: int) -> float:
    """More tasks than cores share them; fewer go in waves, and the last wave may be short of tasks."""
    if min(tasks, at_once) > cores:
        return max(longest_seconds, tasks * mean_seconds * CROWDING / cores)
    return longest_seconds + (math.ceil(tasks / at_once) - 1) * mean_seconds if tasks else 0.0


class ShuffleRoom(NamedTuple):
    buffer_mb: int
    segment_mb: int
    extra_heap_mb: int


def shuffle_room(situation: Situation, work: Work) -> ShuffleRoom:
    """Room for a reducer's whole input, a tenth over the estimate. If that is too little, Hadoop goes to disk.

    MergeManagerImpl checks for room before it adds a segment, so the heap must hold a full buffer and one more
    segment, with slack for a collector that needs each in one piece. The reducer's own heap is idle until then.
    """
    buffer_mb = math.ceil(work.reducer_bytes * 1.1 / MB)
    segment_mb = math.ceil(buffer_mb * work.largest_map.output_bytes / max(1.0, work.maps * work.mean_map.output_bytes))
    return ShuffleRoom(
        buffer_mb, segment_mb, buffer_mb + max(0, math.ceil(segment_mb * 1.7) - situation.job.heap_mb("reduce"))
    )


def reducer_mb(situation: Situation, shape: Shape, work: Work) -> int:
    extra_mb = shuffle_room(situation, work).extra_heap_mb if shape.shuffle_in_memory else 0
    return situation.cluster.rounded_mb(situation.job.container_mb("reduce") + extra_mb)


def uber_mb(situation: Situation) -> int:
    """The master gets a task's container on top of its own."""
    job = situation.job
    task_mb = max(job.container_mb("map"), job.container_mb("reduce") if job.reducers else 0)
    return situation.cluster.rounded_mb(job.number(settings.MASTER_MB, 1536) + task_mb)


def forecast(situation: Situation, shape: Shape) -> Forecast:
    job, cluster = situation.job, situation.cluster
    work = Work(situation, shape)
    maps, reducers = work.maps, situation.reducers(shape)
    mean, longest = work.mean_map.seconds, work.largest_map.seconds
    at_once = situation.threads(shape) if cluster.is_local else 1 if shape.uber else situation.slots
    spill = _spill(situation, shape, work, min(at_once, maps))
    poll_ms = QUICK_POLL_MS if shape.quick_polling else job.number(settings.PROGRESS_POLL, 1000)
    seconds = poll_ms / 2000 + spill.penalty_seconds
    if cluster.is_local:
        crowd = DEFAULT_COLLECTOR
        maps_seconds = _makespan(
            maps, mean * crowd + LOCAL_TASK_SECONDS, longest * crowd + LOCAL_TASK_SECONDS, at_once, cluster.cores
        )
        seconds += LOCAL_JOB_SECONDS + min(OPTIMIZING_SECONDS / 2, longest) + maps_seconds
        return Forecast(seconds=seconds + reducers * (work.reducer_seconds + LOCAL_TASK_SECONDS), spill=spill)

    heartbeat = (QUICK_HEARTBEAT_MS if shape.quick_heartbeat else job.number(settings.HEARTBEAT, 1000)) / 1000
    seconds += heartbeat
    if shape.uber:
        work_seconds = maps * mean + reducers * work.reducer_seconds
        quick = shape.lean_master and is_short(work_seconds)
        seconds += _task_seconds(work_seconds, quick=quick) - (QUICK_JVM_SECONDS if quick else JVM_SECONDS)
        seconds += (LEAN_MASTER_SECONDS if quick else MASTER_SECONDS) + (maps + reducers) * LOCAL_TASK_SECONDS * 1.5
        return Forecast(seconds=seconds, spill=spill)

    quick = shape.lean_maps and is_short(longest)
    mean, longest = (
        _task_seconds(each * (1 if shape.lean_maps else DEFAULT_COLLECTOR), quick=quick) for each in (mean, longest)
    )
    slow_start = job.number(settings.SLOW_START, 0.05) if shape.slow_start is None else shape.slow_start
    waves = math.ceil(maps / at_once)
    # A reducer that starts early boots and fetches while maps run, but holds a container that a map could use.
    early = reducers > 0 and (slow_start == 0 or (waves > 1 and slow_start < 1))
    if early and waves > 1:
        at_once = max(1, at_once - min(reducers, at_once // 2))
    wait = PLACEMENT_SECONDS + 1.5 * heartbeat
    maps_seconds = _makespan(maps, mean, longest, at_once, cluster.cores) + (
        wait if at_once > cluster.cores else wait * waves
    )
    maps_seconds *= 1 if shape.no_speculation else 1 + SPECULATION
    reducer = _task_seconds(work.reducer_seconds, quick=shape.quick_reducers)
    boot = QUICK_JVM_SECONDS if shape.quick_reducers else JVM_SECONDS
    # Half of a JVM's start-up is its compiler threads, which a spare core takes on.
    head_start = (
        (boot / 2 - (boot * reducers / cluster.cores / 2 if maps >= cluster.cores else 0) + wait) if early else 0
    )
    reduce_seconds = (
        _makespan(reducers, reducer, reducer, situation.slots, cluster.cores) - boot / 2 + wait if reducers else 0
    )
    seconds += (
        (LEAN_MASTER_SECONDS if shape.lean_master else MASTER_SECONDS) + maps_seconds + reduce_seconds - head_start
    )
    return Forecast(seconds=seconds, spill=spill)


def _spill(situation: Situation, shape: Shape, work: Work, running: int) -> Spill:
    cluster, each = situation.cluster, work.mean_map
    concurrent = math.ceil(running / cluster.nodes)
    if not situation.profile or not each.spills:
        return Spill(concurrent_maps=concurrent)
    stretch = max(1.0, concurrent / cluster.cores_per_node)
    share = project.interfered_share(
        concurrent,
        each.spills,
        round(each.seconds / each.spills * stretch, 2),
        round(each.spill_write_seconds * stretch, 3),
        round(each.spill_bytes),
        situation.io_buffer_bytes(shape),
    )
    node_bytes = each.spill_bytes * each.spills * work.maps / cluster.nodes
    # Linux begins to write back at a tenth of memory (vm.dirty_background_ratio); below that, spills stay in the cache.
    reaches_disk = cluster.spinning_disks and node_bytes > cluster.node_mb * MB / 10
    penalty = project.penalty_seconds(share, node_bytes, each.spill_bytes, reaches_disk)
    return Spill(
        interfered_share=share, spills_per_map=each.spills, concurrent_maps=concurrent, penalty_seconds=penalty
    )
