"""Predicts a candidate plan's time: its tasks' work, laid on the cluster, with Hadoop's own waits."""

import math
from typing import NamedTuple

from mradvisor.decide import interference, joining, jvm_cost, locality, memory, traffic
from mradvisor.decide.jvm_cost import TaskJvm
from mradvisor.decide.room import Stage
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work, work_of
from mradvisor.model import settings
from mradvisor.model.plan import Phases
from mradvisor.model.shape import Shape

QUICK_POLL_MS, QUICK_HEARTBEAT_MS = 100, 200
# A master stays this long after its job (MRAppMaster.shutDownJob). That is the least wait for its room.
LINGER_SECONDS = 5.0
# Assumed: the share of the maps' time that goes to speculative copies, and the share of a task's time that a copy on
# another node saves. A copy begins late and starts a JVM of its own, so it overtakes only a task that runs this long.
SPECULATION, OVERTAKING, LEAST_OVERTAKEN_SECONDS = 0.01, 0.1, 30.0


class Forecast(NamedTuple):
    seconds: float
    """From submission to the job's end."""
    mb_seconds: float
    """Container memory times how long it is held, the master's too."""
    maps_seconds: float
    """From the first map's start to the last one's end..."""
    reducers_seconds: float
    """...and from then to the last reducer's."""
    map_task_seconds: float
    reduce_task_seconds: float
    running_maps: int
    running_reducers: int
    work: Work
    seek_seconds: float = 0.0
    map_cpu_seconds: float = 0.0
    reduce_cpu_seconds: float = 0.0
    """What the counters of all those tasks will show, if each has a JVM of its own."""
    before_seconds: float = 0.0
    """What the plan needs before the job is submitted."""

    @property
    def all_seconds(self) -> float:
        return self.before_seconds + self.seconds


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
    seeks = interference.loss(situation, shape, work, found.running_maps, found.running_reducers)
    seconds = found.seconds + poll_ms / 2000 + sum(seeks)
    if not shape.quick_close and not situation.cluster.is_local:
        seconds += situation.constants.close_seconds
    if shape.key_ranges:
        link_bytes_per_second = situation.room.link_bytes_per_second
        seconds += joining.seconds(situation, shape.key_ranges, work.output_bytes, link_bytes_per_second)
        found = found._replace(before_seconds=joining.sample_seconds(situation, shape.key_ranges))
    if situation.room.master_waits(memory.master_mb(situation, shape, work)):
        seconds += LINGER_SECONDS
    return found._replace(
        seconds=seconds,
        maps_seconds=found.maps_seconds + seeks.maps_seconds,
        reducers_seconds=found.reducers_seconds + seeks.reducers_seconds,
        seek_seconds=sum(seeks),
    )


def _local(situation: Situation, shape: Shape, work: Work) -> Forecast:
    constants, pace, room = situation.constants, situation.pace, situation.room

    def task_seconds(work_seconds: float) -> float:
        working = work_seconds * constants.default_collector * constants.local_work
        return working + constants.local_task_seconds * pace.start

    running = max(1, min(work.maps, situation.threads(shape)))
    own_share = constants.local_spare_core if room.has_spare_core(running) else 1.0
    mean, longest = (task_seconds(task.seconds * own_share) for task in (work.mean_map, work.largest_map))
    maps = room.makespan(Stage(work.maps, mean, longest, running), constants.crowding)
    reducer_work = work.shuffle_seconds + work.reduce_seconds
    reducer, slowest = task_seconds(reducer_work), task_seconds(reducer_work * work.skew)
    reducing = Stage(work.reducers, reducer, slowest, situation.reduce_threads(shape))
    reducers = room.makespan(reducing, constants.crowding)
    compiling = jvm_cost.optimizing(situation, work.maps * mean) * constants.local_optimizing
    seconds = constants.local_job_seconds * pace.master + compiling + maps + reducers
    return Forecast(seconds, 0, maps, reducers, mean, reducer, running, reducing.at_once, work)


def _heartbeat_seconds(situation: Situation, shape: Shape) -> float:
    return (QUICK_HEARTBEAT_MS if shape.quick_heartbeat else situation.job.number(settings.HEARTBEAT)) / 1000


def _uber(situation: Situation, shape: Shape, work: Work) -> Forecast:
    constants, room, work_seconds = situation.constants, situation.room, uber_seconds(work)
    quick = shape.lean_master and jvm_cost.is_short(situation, shape, work_seconds)
    tasks = jvm_cost.in_master_seconds(situation, work_seconds, quick=quick)
    tasks *= 1 if shape.lean_master else constants.default_collector
    starting = (work.maps + work.reducers) * constants.uber_task_seconds * situation.pace.start
    tasks += (starting + work.reducer_bytes * constants.shared_heap_seconds_per_byte) / room.core_speed
    # The master is placed with no regard to its input.
    linking = traffic.over_link(situation, (situation.input_bytes + work.output_bytes) * room.away_share)
    tasks = _overlapped(tasks, linking)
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
        running_reducers=1,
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
    cpu_seconds: float = 0.0


def _containers(situation: Situation, shape: Shape, work: Work) -> Forecast:
    master_mb = memory.master_mb(situation, shape, work)
    maps = _maps(situation, shape, work, master_mb)
    reducers = _reducers(situation, shape, work, master_mb, maps) if work.reducers else _Tasks(0, 0, 0, 0, 0)
    master = jvm_cost.master_seconds(situation, shape, quick=shape.lean_master) + _heartbeat_seconds(situation, shape)
    seconds = master + maps.seconds + reducers.seconds
    return Forecast(
        seconds=seconds,
        mb_seconds=(seconds + LINGER_SECONDS) * master_mb + maps.mb_seconds + reducers.mb_seconds,
        maps_seconds=maps.seconds - _container_wait(situation, shape),
        reducers_seconds=reducers.seconds,
        map_task_seconds=maps.task_seconds,
        reduce_task_seconds=reducers.task_seconds,
        running_maps=maps.running,
        running_reducers=reducers.running,
        work=work,
        map_cpu_seconds=maps.cpu_seconds,
        reduce_cpu_seconds=reducers.cpu_seconds,
    )


def _container_wait(situation: Situation, shape: Shape) -> float:
    constants = situation.constants
    asking_seconds = constants.heartbeats_per_container * _heartbeat_seconds(situation, shape)
    return constants.placement_seconds * situation.pace.waits + asking_seconds


def _slow_start(situation: Situation, shape: Shape) -> float:
    return situation.job.number(settings.SLOW_START) if shape.slow_start is None else shape.slow_start


def _overlapped(cpu_seconds: float, traffic_seconds: float) -> float:
    """A task computes while its bytes travel, but buffers are small, so each still waits for the other at times."""
    return math.hypot(cpu_seconds, traffic_seconds)


def _laid(
    situation: Situation, shape: Shape, stage: Stage, container_mb: int, jvm: TaskJvm, traffic_seconds: float
) -> _Tasks:
    """Lay a stage on the cluster. Its traffic begins once its JVMs have started."""
    constants, room = situation.constants, situation.room
    running = max(1, min(stage.tasks, stage.at_once))
    waves = max(1, math.ceil(stage.tasks / running))
    computing = room.makespan(stage, constants.crowding)
    starting = min(computing, jvm.start_seconds / room.core_speed)
    seconds = starting + _overlapped(computing - starting, traffic_seconds)
    crowded = max(1 / room.core_speed, running / room.cores)
    task_seconds = stage.mean_seconds * crowded + (seconds - computing) / waves
    seconds += constants.straggling * task_seconds * (1 - 1 / running)
    if shape.no_speculation:
        overtaking = OVERTAKING * (1 - 1 / room.nodes)
        seconds += overtaking * max(0.0, stage.longest_seconds * crowded - LEAST_OVERTAKEN_SECONDS)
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
    at_once = min(at_once, situation.running_maps_limit(shape))
    running = min(work.maps, at_once)
    jvm = TaskJvm(situation, shape, "map", running)
    mean, longest = (
        jvm.seconds(task.seconds - task.native_seconds, task.native_seconds)
        for task in (work.mean_map, work.largest_map)
    )
    stage = Stage(work.maps, mean, longest, at_once, locality.on_busiest_node(situation, shape, work.maps, at_once))
    laid = _laid(situation, shape, stage, map_mb, jvm, traffic.maps_seconds(situation, shape, work, running))
    mean_map = work.mean_map
    return laid._replace(
        seconds=laid.seconds + locality.dealing_seconds(situation, shape, running),
        cpu_seconds=work.maps
        * jvm.counted_seconds(mean_map.seconds - mean_map.native_seconds, mean_map.native_seconds),
    )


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
    laid = laid._replace(cpu_seconds=work.reducers * jvm.counted_seconds(work_seconds))

    early_seconds, fetchable_share, idle_nodes = _head_start(situation, shape, work, maps)
    if not early_seconds:
        return laid
    early_share = min(1.0, max(1, at_once // 2) / work.reducers) if maps.waves > 1 else running / work.reducers
    starting, shuffling = jvm.start_seconds / room.core_speed, work.shuffle_seconds * work.skew / room.core_speed
    # What needs a core is hidden behind the maps only if they leave one idle.
    has_idle_cores = running <= idle_nodes or (maps.running + running) * room.core_speed <= room.cores
    cpu_fetching = 0.0 if has_idle_cores else shuffling
    hidden = _container_wait(situation, shape) + starting * (
        1 if has_idle_cores else -situation.constants.crowded_start
    )
    hidden += (_overlapped(shuffling, fetched_seconds) - cpu_fetching) * fetchable_share
    saved = min(early_seconds, hidden) * early_share - situation.constants.event_seconds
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


def phases(situation: Situation, found: Forecast, shape: Shape, scale: float) -> Phases:
    """Share each stage's time out by what one of its tasks does. The rest is starting and waiting."""
    work, mean_map = found.work, found.work.mean_map
    slowed = 1 if shape.lean_maps else situation.constants.default_collector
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
