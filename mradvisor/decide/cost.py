"""Predicts a candidate plan's time: its tasks' work, laid on the cluster, with Hadoop's own waits.

The constants were fitted to full runs of several jobs on the machine that docs/performance.md describes.
"""

import math
from typing import NamedTuple

from mradvisor.decide import interference, joining, jvm_cost, locality, memory, traffic
from mradvisor.decide.jvm_cost import DEFAULT_COLLECTOR, TaskJvm
from mradvisor.decide.room import Stage
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work, work_of
from mradvisor.model import settings
from mradvisor.model.plan import Phases
from mradvisor.model.shape import Shape

QUICK_POLL_MS, QUICK_HEARTBEAT_MS = 100, 200
LOCAL_JOB_SECONDS, LOCAL_TASK_SECONDS, UBER_TASK_SECONDS = 1.0, 0.1, 0.06
# The output, the job's history and its copies are closed one after another, and about two of them have to wait.
CLOSE_SECONDS = 0.7
# In uber mode the collector has every task's buffers to move: seconds for each byte that is shuffled.
SHARED_HEAP_SECONDS = 6e-9
# NodeManagers report once a second, and a container is placed only then.
PLACEMENT_SECONDS = 0.6
# A reducer that is waiting asks for finished maps once a second (EventFetcher.SLEEP_TIME).
EVENT_SECONDS = 0.5
# Assumed: the share of its start that is lost when a reducer starts, and then waits, on a core that a map is using.
CROWDED_START = 0.3
# A master stays this long after its job (MRAppMaster.shutDownJob). That is the least wait for its room.
LINGER_SECONDS = 5.0
# Assumed: the share of the maps' time that goes to speculative copies, and the share of a task's time that a copy on
# another node saves. A copy begins late and starts a JVM of its own, so it overtakes only a task that runs this long.
SPECULATION, STRAGGLING, LEAST_OVERTAKEN_SECONDS = 0.01, 0.1, 30.0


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
    if shape.key_ranges:
        seconds += joining.seconds(situation, shape.key_ranges, work.output_bytes, situation.room.link_bytes_per_second)
    if situation.room.master_waits(memory.master_mb(situation, shape, work)):
        seconds += LINGER_SECONDS
    return found._replace(seconds=seconds, maps_seconds=found.maps_seconds + seeks)


def _local(situation: Situation, shape: Shape, work: Work) -> Forecast:
    def task_seconds(work_seconds: float) -> float:
        return work_seconds * DEFAULT_COLLECTOR + LOCAL_TASK_SECONDS

    room = situation.room
    running = max(1, min(work.maps, situation.threads(shape)))
    mean, longest = task_seconds(work.mean_map.seconds), task_seconds(work.largest_map.seconds)
    maps = room.makespan(Stage(work.maps, mean, longest, running))
    reducer_work = work.shuffle_seconds + work.reduce_seconds
    reducer, slowest = task_seconds(reducer_work), task_seconds(reducer_work * work.skew)
    reducers = room.makespan(Stage(work.reducers, reducer, slowest, situation.reduce_threads(shape)))
    seconds = LOCAL_JOB_SECONDS + min(jvm_cost.OPTIMIZING_SECONDS / 2, work.maps * mean / 2) + maps + reducers
    return Forecast(seconds, 0, maps, reducers, mean, reducer, running, work)


def _heartbeat_seconds(situation: Situation, shape: Shape) -> float:
    return (QUICK_HEARTBEAT_MS if shape.quick_heartbeat else situation.job.number(settings.HEARTBEAT)) / 1000


def _uber(situation: Situation, shape: Shape, work: Work) -> Forecast:
    room, work_seconds = situation.room, uber_seconds(work)
    quick = shape.lean_master and jvm_cost.is_short(work_seconds)
    compiling = jvm_cost.optimizing(work_seconds) / 2
    tasks = work_seconds * jvm_cost.UNOPTIMIZED if quick else work_seconds + compiling
    tasks *= 1 if shape.lean_master else DEFAULT_COLLECTOR
    tasks += (work.maps + work.reducers) * UBER_TASK_SECONDS + work.reducer_bytes * SHARED_HEAP_SECONDS
    # The master is placed with no regard to its input.
    linking = (situation.input_bytes + work.output_bytes) * room.away_share / room.link_bytes_per_second
    tasks = max(tasks / room.core_speed, linking)
    seconds = jvm_cost.master_seconds(situation, shape, quick=quick) + _heartbeat_seconds(situation, shape) + tasks
    reducer = tasks * work.reducers * (work.shuffle_seconds + work.reduce_seconds) / (work_seconds or 1)
    maps = tasks - reducer
    return Forecast(
        seconds=seconds,
        mb_seconds=(seconds + LINGER_SECONDS) * memory.master_mb(situation, shape, work),
        maps_seconds=maps,
        reducers_seconds=reducer,
        map_task_seconds=maps / max(1, work.maps),
        reduce_task_seconds=reducer,
        running_maps=1,
        work=work,
    )


class _Tasks(NamedTuple):
    """The maps or the reducers, as they are laid on the cluster."""

    seconds: float
    """With the waits for their containers."""
    task_seconds: float
    running: int
    waves: int
    mb_seconds: float


def _containers(situation: Situation, shape: Shape, work: Work) -> Forecast:
    master_mb = memory.master_mb(situation, shape, work)
    maps = _maps(situation, shape, work, master_mb)
    reducers = _reducers(situation, shape, work, master_mb, maps) if work.reducers else _Tasks(0, 0, 0, 0, 0)
    master = jvm_cost.master_seconds(situation, shape, quick=shape.lean_master) + _heartbeat_seconds(situation, shape)
    seconds = master + maps.seconds + reducers.seconds
    return Forecast(
        seconds=seconds,
        mb_seconds=(seconds + LINGER_SECONDS) * master_mb + maps.mb_seconds + reducers.mb_seconds,
        maps_seconds=maps.seconds,
        reducers_seconds=reducers.seconds,
        map_task_seconds=maps.task_seconds,
        reduce_task_seconds=reducers.task_seconds,
        running_maps=maps.running,
        work=work,
    )


def _container_wait(situation: Situation, shape: Shape) -> float:
    return PLACEMENT_SECONDS + 1.5 * _heartbeat_seconds(situation, shape)


def _slow_start(situation: Situation, shape: Shape) -> float:
    return situation.job.number(settings.SLOW_START) if shape.slow_start is None else shape.slow_start


def _overlapped(cpu_seconds: float, traffic_seconds: float) -> float:
    """A task computes while its bytes travel, but buffers are small, so each still waits for the other at times."""
    return math.hypot(cpu_seconds, traffic_seconds)


def _laid(
    situation: Situation, shape: Shape, stage: Stage, container_mb: int, jvm: TaskJvm, traffic_seconds: float
) -> _Tasks:
    """Lay a stage on the cluster. Its traffic begins once its JVMs have started."""
    room = situation.room
    running = max(1, min(stage.tasks, stage.at_once))
    waves = max(1, math.ceil(stage.tasks / running))
    computing = room.makespan(stage)
    starting = min(computing, jvm.start_seconds / room.core_speed)
    seconds = starting + _overlapped(computing - starting, traffic_seconds)
    crowded = max(1 / room.core_speed, running / room.cores)
    task_seconds = stage.mean_seconds * crowded + (seconds - computing) / waves
    if shape.no_speculation:
        straggling = STRAGGLING * (1 - 1 / room.nodes)
        seconds += straggling * max(0.0, stage.longest_seconds * crowded - LEAST_OVERTAKEN_SECONDS)
    else:
        seconds *= 1 + SPECULATION
    # With more tasks than cores, the others use a core while one task's successor is placed.
    waits = 1 if running * room.core_speed > room.cores else waves
    seconds += waits * _container_wait(situation, shape)
    return _Tasks(seconds, task_seconds, running, waves, stage.tasks * task_seconds * container_mb)


def _maps(situation: Situation, shape: Shape, work: Work, master_mb: int) -> _Tasks:
    map_mb = memory.map_mb(situation, shape)
    at_once = situation.room.slots("map", map_mb, master_mb)
    if work.maps > at_once:
        # Reducers that start early hold containers that maps could use: up to half (RMContainerAllocator's ramp-up).
        held = min(work.reducers, at_once // 2) * (1 - _slow_start(situation, shape))
        at_once = max(1, at_once - round(held))
    running = min(work.maps, at_once)
    jvm = TaskJvm(situation, shape, "map", running)
    mean, longest = (
        jvm.seconds(task.seconds - task.native_seconds, task.native_seconds)
        for task in (work.mean_map, work.largest_map)
    )
    stage = Stage(work.maps, mean, longest, at_once, locality.on_busiest_node(situation, shape, work.maps, at_once))
    laid = _laid(situation, shape, stage, map_mb, jvm, traffic.maps_seconds(situation, shape, work, running))
    return laid._replace(seconds=laid.seconds + locality.dealing_seconds(situation, shape, running))


def _reducers(situation: Situation, shape: Shape, work: Work, master_mb: int, maps: _Tasks) -> _Tasks:
    """Time what the reducers add after the last map."""
    room, reducer_mb = situation.room, memory.reducer_mb(situation, shape, work)
    at_once = room.slots("reduce", reducer_mb, master_mb)
    running = min(work.reducers, at_once)
    jvm = TaskJvm(situation, shape, "reduce", running)
    work_seconds = work.shuffle_seconds + work.reduce_seconds
    stage = Stage(work.reducers, jvm.seconds(work_seconds), jvm.seconds(work_seconds * work.skew), at_once)
    fetched_seconds = traffic.fetching_seconds(situation, shape, work)
    laid = _laid(situation, shape, stage, reducer_mb, jvm, fetched_seconds + traffic.output_seconds(situation, work))

    early_seconds, fetchable_share, idle_nodes = _head_start(situation, shape, work, maps)
    if not early_seconds:
        return laid
    early_share = min(1.0, max(1, at_once // 2) / work.reducers) if maps.waves > 1 else running / work.reducers
    starting, shuffling = jvm.start_seconds / room.core_speed, work.shuffle_seconds * work.skew / room.core_speed
    # What needs a core is hidden behind the maps only if they leave one idle.
    has_idle_cores = running <= idle_nodes or (maps.running + running) * room.core_speed <= room.cores
    cpu_fetching = 0.0 if has_idle_cores else shuffling
    hidden = _container_wait(situation, shape) + starting * (1 if has_idle_cores else -CROWDED_START)
    hidden += (_overlapped(shuffling, fetched_seconds) - cpu_fetching) * fetchable_share
    saved = min(early_seconds, hidden) * early_share - EVENT_SECONDS
    idle_mb_seconds = (early_seconds - saved) * work.reducers * early_share * reducer_mb
    return laid._replace(seconds=laid.seconds - saved, mb_seconds=laid.mb_seconds + idle_mb_seconds)


class _HeadStart(NamedTuple):
    """What the first reducers find, if they are asked for before the last map has ended."""

    seconds: float = 0.0
    fetchable_share: float = 0.0
    """Of the maps' output, what is there before the last maps end."""
    idle_nodes: int = 0


def _head_start(situation: Situation, shape: Shape, work: Work, maps: _Tasks) -> _HeadStart:
    slow_start, room = _slow_start(situation, shape), situation.room
    if slow_start >= 1:
        return _HeadStart()
    if maps.waves > 1:
        waves_done = max(1, math.ceil(slow_start * work.maps / maps.running))
        return _HeadStart(maps.seconds * (1 - waves_done / maps.waves), 1 - 1 / maps.waves)
    if not slow_start:
        return _HeadStart(maps.seconds)
    # Where maps share cores, the nodes that have one map fewer end sooner.
    fewer, fuller_nodes = divmod(work.maps, room.nodes)
    done_share = (room.nodes - fuller_nodes) * fewer / max(1, work.maps)
    if fuller_nodes and fewer >= room.cores_per_node and done_share >= slow_start:
        return _HeadStart(maps.seconds / (fewer + 1), done_share, room.nodes - fuller_nodes)
    # Or else it is a map much smaller than the rest that sets them off.
    uneven = work.maps * (work.largest_map.seconds - work.mean_map.seconds) / room.core_speed
    return _HeadStart(min(maps.task_seconds, uneven) if slow_start * work.maps <= 1 else 0.0)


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
