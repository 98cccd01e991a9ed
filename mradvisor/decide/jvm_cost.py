"""Times a JVM with its work: starting it, compiling, and collecting garbage, under each choice of flags."""

from mradvisor.decide.constants import Constants
from mradvisor.decide.situation import Situation
from mradvisor.model.job import Task
from mradvisor.model.shape import Shape


def optimizing(situation: Situation, work_seconds: float) -> float:
    constants = situation.constants
    return min(constants.optimizing_seconds * situation.pace.start, constants.optimizing_per_second * work_seconds)


def unoptimized(situation: Situation, work_seconds: float) -> float:
    """Time work under the quick compiler, whose code is never the faster."""
    return work_seconds * max(1.0, situation.constants.unoptimized * situation.pace.quick)


def is_short(situation: Situation, shape: Shape, work_seconds: float) -> bool:
    """Say whether tasks that run in the master end before the optimizing compiler has paid for itself."""
    quick, optimized = (
        master_seconds(situation, shape, quick=quick) + in_master_seconds(situation, work_seconds, quick=quick)
        for quick in (True, False)
    )
    return quick < optimized


def in_master_seconds(situation: Situation, work_seconds: float, *, quick: bool) -> float:
    compiled = work_seconds + optimizing(situation, work_seconds) * situation.constants.master_optimizing
    return (unoptimized(situation, work_seconds) if quick else compiled) / situation.room.core_speed


def _own_shares(constants: Constants, *, has_spare_core: bool) -> tuple[float, float]:
    """Give the shares of a quick start, and of the optimizing compiler's work beyond it, that no spare core hides.

    Each has its own share, so that the optimizing compiler can never make a start the shorter one.
    """
    if not has_spare_core:
        return 1.0, 1.0
    return 1 - constants.quick_on_spare_core, 1 - constants.on_spare_core


def master_seconds(situation: Situation, shape: Shape, *, quick: bool) -> float:
    constants, pace, room = situation.constants, situation.pace, situation.room
    starting = constants.quick_master_seconds
    compiling = 0.0 if quick else constants.master_seconds - starting
    starting_share, compiling_share = _own_shares(constants, has_spare_core=room.cores_per_node >= 2)
    cpu_seconds = starting * starting_share + compiling * compiling_share
    cpu_seconds *= pace.master * (constants.archived_master if shape.class_archive else 1)
    return constants.master_wait_seconds * pace.waits + cpu_seconds / room.core_speed


class TaskJvm:
    """The JVM of each map, or of each reducer, when so many run at once."""

    def __init__(self, situation: Situation, shape: Shape, task: Task, running: int) -> None:
        self._situation = situation
        self._is_quick = shape.quick_maps if task == "map" else shape.quick_reducers
        self._is_lean = shape.lean_maps if task == "map" else shape.lean_reducers
        constants, has_spare_core = situation.constants, situation.room.has_spare_core(running)
        scale = situation.pace.start * (constants.archived_task if shape.class_archive else 1)
        starting = scale * constants.quick_jvm_seconds
        compiling = 0.0 if self._is_quick else scale * constants.jvm_seconds - starting
        self._start_cpu_seconds = starting + compiling
        starting_share, self._compiling_share = _own_shares(constants, has_spare_core=has_spare_core)
        self.start_seconds = starting * starting_share + compiling * self._compiling_share

    def seconds(self, java_seconds: float, other_seconds: float = 0.0) -> float:
        """Time a task with its start. `other_seconds` is work in native code, which no flag changes."""
        running, compiling = self._running_and_compiling(java_seconds)
        return self.start_seconds + compiling * self._compiling_share + running + other_seconds

    def counted_seconds(self, java_seconds: float, other_seconds: float = 0.0) -> float:
        """Give what the task's CPU counter will show."""
        constants = self._situation.constants
        running, compiling = self._running_and_compiling(java_seconds)
        working = (running + other_seconds) * constants.counted_work
        return self._start_cpu_seconds * constants.counted_start + compiling + working

    def _running_and_compiling(self, java_seconds: float) -> tuple[float, float]:
        situation, constants = self._situation, self._situation.constants
        if not self._is_lean:
            java_seconds *= constants.default_collector
        if self._is_quick:
            return unoptimized(situation, java_seconds), 0.0
        return java_seconds, optimizing(situation, java_seconds) * (constants.late_optimizing if self._is_lean else 1)
