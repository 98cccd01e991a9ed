"""Predicts a candidate plan's time: its tasks' work, laid on the cluster, with Hadoop's own waits.

The constants were fitted to full runs of several jobs on the machine that docs/performance.md describes.
"""

import math
from typing import NamedTuple

from mradvisor.decide import interference, memory
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work, work_of
from mradvisor.model import settings
from mradvisor.model.plan import Phases
from mradvisor.model.shape import Shape

QUICK_POLL_MS, QUICK_HEARTBEAT_MS = 100, 200
LOCAL_JOB_SECONDS, LOCAL_TASK_SECONDS, UBER_TASK_SECONDS = 1.0, 0.1, 0.06
# From submission to the master's first request, with the commit at the end.
MASTER_SECONDS, LEAN_MASTER_SECONDS = 7.0, 5.5
# CPU to start a task's JVM; with the quick compiler only; and the most that optimizing a task's code takes.
JVM_SECONDS, QUICK_JVM_SECONDS, OPTIMIZING_SECONDS = 3.6, 2.4, 3.0
# What is left of that optimizing, and of the start-up's, when it begins late.
LATE_OPTIMIZING = 0.5
# The output, the job's history and its copies are closed one after another, and about two of them have to wait.
CLOSE_SECONDS = 0.7
# How much longer the same Java takes from the quick compiler: from 2.3 times for a word count to 3.5 for a reducer.
UNOPTIMIZED = 3.0
# In uber mode the collector has every task's buffers to move: seconds for each byte that is shuffled.
SHARED_HEAP_SECONDS = 6e-9
# NodeManagers report once a second, and a container is placed only then.
PLACEMENT_SECONDS = 0.6
# What the default collector's write barriers and small pages add to a task.
DEFAULT_COLLECTOR = 1.15
# More busy tasks than cores push each other out of the caches.
CROWDING = 1.05
# Assumed: the share of the maps' time that goes to speculative copies.
SPECULATION = 0.01


class Forecast(NamedTuple):
    seconds: float
    mb_seconds: float
    """Container memory times how long it is held, the master's too."""
    maps_seconds: float
    reducers_seconds: float
    map_task_seconds: float
    reduce_task_seconds: float
    running_maps: int
    work: Work


def is_short(work_seconds: float) -> bool:
    """Say whether tasks that run in the master end before the optimizing compiler has paid for itself."""
    unoptimized = LEAN_MASTER_SECONDS + work_seconds * UNOPTIMIZED
    optimized = MASTER_SECONDS + work_seconds + _optimizing(work_seconds) / 2
    return unoptimized < optimized


def _optimizing(work_seconds: float) -> float:
    return min(OPTIMIZING_SECONDS, 2 * work_seconds)


def _task_seconds(work_seconds: float, *, quick: bool, lean: bool, spare_core: bool) -> float:
    """Time a task with its JVM. Much of the start-up is its compiler threads, which a spare core takes on."""
    work_seconds *= 1 if lean else DEFAULT_COLLECTOR
    if quick:
        return QUICK_JVM_SECONDS * (1 - spare_core / 4) + work_seconds * UNOPTIMIZED
    optimizing = _optimizing(work_seconds) * (LATE_OPTIMIZING if lean else 1)
    return (JVM_SECONDS + optimizing) * (1 - 0.4 * spare_core) + work_seconds


def _makespan(tasks: int, mean_seconds: float, longest_seconds: float, at_once: int, cores: int) -> float:
    """Time a stage. More tasks than cores share them; fewer go in waves, of which the last may not be full."""
    if min(tasks, at_once) > cores:
        crowded = min(1.0, max(0.0, tasks * mean_seconds / longest_seconds / cores - 1))
        return max(longest_seconds, tasks * mean_seconds * (1 + (CROWDING - 1) * crowded) / cores)
    return longest_seconds + (math.ceil(tasks / at_once) - 1) * mean_seconds if tasks else 0.0


def uber_seconds(work: Work) -> float:
    return work.maps * work.mean_map.seconds + work.reducers * (work.shuffle_seconds + work.reduce_seconds)


def forecast(situation: Situation, shape: Shape) -> Forecast:
    work = work_of(situation, shape)
    if situation.cluster.is_local:
        found = _local(situation, shape, work)
    elif shape.uber:
        found = _uber(situation, shape, work)
    else:
        found = _containers(situation, shape, work)
    poll_ms = QUICK_POLL_MS if shape.quick_polling else situation.job.number(settings.PROGRESS_POLL)
    seeks = interference.penalty_seconds(situation, work, found.running_maps)
    seconds = found.seconds + poll_ms / 2000 + seeks - CLOSE_SECONDS * shape.quick_close
    return found._replace(seconds=seconds, maps_seconds=found.maps_seconds + seeks)


def _local(situation: Situation, shape: Shape, work: Work) -> Forecast:
    def task_seconds(work_seconds: float) -> float:
        return work_seconds * DEFAULT_COLLECTOR + LOCAL_TASK_SECONDS

    cores = situation.cluster.cores
    running = max(1, min(work.maps, situation.threads(shape)))
    mean, longest = task_seconds(work.mean_map.seconds), task_seconds(work.largest_map.seconds)
    reducer = task_seconds(work.shuffle_seconds + work.reduce_seconds)
    maps = _makespan(work.maps, mean, longest, running, cores)
    reducers = _makespan(work.reducers, reducer, reducer, situation.reduce_threads(shape), cores)
    seconds = LOCAL_JOB_SECONDS + min(OPTIMIZING_SECONDS / 2, work.maps * mean / 2) + maps + reducers
    return Forecast(seconds, 0, maps, reducers, mean, reducer, running, work)


def _heartbeat_seconds(situation: Situation, shape: Shape) -> float:
    return (QUICK_HEARTBEAT_MS if shape.quick_heartbeat else situation.job.number(settings.HEARTBEAT)) / 1000


def _uber(situation: Situation, shape: Shape, work: Work) -> Forecast:
    work_seconds = uber_seconds(work)
    quick = shape.lean_master and is_short(work_seconds)
    tasks = work_seconds * UNOPTIMIZED if quick else work_seconds + _optimizing(work_seconds) / 2
    tasks *= 1 if shape.lean_master else DEFAULT_COLLECTOR
    tasks += (work.maps + work.reducers) * UBER_TASK_SECONDS + work.reducer_bytes * SHARED_HEAP_SECONDS
    seconds = (LEAN_MASTER_SECONDS if quick else MASTER_SECONDS) + _heartbeat_seconds(situation, shape) + tasks
    reducer = tasks * work.reducers * (work.shuffle_seconds + work.reduce_seconds) / (work_seconds or 1)
    maps = tasks - reducer
    return Forecast(
        seconds=seconds,
        mb_seconds=seconds * memory.uber_mb(situation, shape, work),
        maps_seconds=maps,
        reducers_seconds=reducer,
        map_task_seconds=maps / max(1, work.maps),
        reduce_task_seconds=reducer,
        running_maps=1,
        work=work,
    )


def _containers(situation: Situation, shape: Shape, work: Work) -> Forecast:
    cores, heartbeat = situation.cluster.cores, _heartbeat_seconds(situation, shape)
    map_mb, reducer_mb = memory.map_mb(situation, shape), memory.reducer_mb(situation, shape, work)
    at_once, wait = situation.room.slots("map", map_mb, situation.master_mb), PLACEMENT_SECONDS + 1.5 * heartbeat
    waves = math.ceil(work.maps / at_once)
    # A reducer that starts early boots and fetches while maps run, but holds a container that a map could use.
    slow_start = shape.slow_start or situation.job.number(settings.SLOW_START)
    eager = work.reducers if slow_start < 1 else 0
    early = eager if waves > 1 else 0
    at_once = max(1, at_once - min(early, at_once // 2))
    running = min(work.maps, at_once)
    mean, longest = (
        _task_seconds(task.seconds, quick=shape.quick_maps, lean=shape.lean_maps, spare_core=2 * running <= cores)
        for task in (work.mean_map, work.largest_map)
    )
    maps = _makespan(work.maps, mean, longest, at_once, cores)
    if not shape.no_speculation:
        maps *= 1 + SPECULATION
    reducer = _task_seconds(
        work.shuffle_seconds + work.reduce_seconds,
        quick=shape.quick_reducers,
        lean=shape.lean_reducers,
        spare_core=2 * work.reducers <= cores,
    )
    reducers = _makespan(
        work.reducers, reducer, reducer, situation.room.slots("reduce", reducer_mb, situation.master_mb), cores
    )
    if early and running < cores:
        reducers -= work.shuffle_seconds * (1 - 1 / waves)
    waits = wait if at_once > cores else wait * waves
    if work.reducers and not early:
        waits += wait
    master = LEAN_MASTER_SECONDS if shape.lean_master else MASTER_SECONDS
    seconds = master + heartbeat + waits + maps + reducers
    mb_seconds = seconds * situation.master_mb + work.maps * mean * max(1, running / cores) * map_mb
    # Within one wave, it is a map much smaller than the rest that sets them off.
    idle = maps * (1 - 1 / waves) if waves > 1 else min(longest, work.maps * (longest - mean))
    mb_seconds += (work.reducers * reducer + min(eager, at_once) * idle) * reducer_mb
    return Forecast(seconds, mb_seconds, maps, reducers, mean, reducer, running, work)


def phases(found: Forecast, shape: Shape, scale: float) -> Phases:
    """Share each stage's time out by what one of its tasks does. The rest is starting and waiting."""
    work, mean_map = found.work, found.work.mean_map
    slowed = 1 if shape.lean_maps else DEFAULT_COLLECTOR
    one_map = max(1e-9, found.map_task_seconds / slowed, mean_map.seconds)
    one_reducer = max(1e-9, found.reduce_task_seconds / slowed, work.shuffle_seconds + work.reduce_seconds)
    maps = scale * found.maps_seconds / one_map
    reducers = scale * found.reducers_seconds / one_reducer
    parts = {
        "map": maps * mean_map.map_seconds,
        "sort": maps * mean_map.sort_seconds,
        "merge": maps * mean_map.merge_seconds,
        "shuffle": reducers * work.shuffle_seconds,
        "reduce": reducers * work.reduce_seconds,
    }
    parts["start"] = scale * found.seconds - sum(parts.values())
    return Phases(**{name: round(seconds, 2) for name, seconds in parts.items()})
