"""Times a JVM with its work: starting it, compiling, and collecting garbage, under each choice of flags.

The constants were fitted to full runs of several jobs on the machine that docs/performance.md describes.
"""

from mradvisor.decide.situation import Situation
from mradvisor.model.job import Task
from mradvisor.model.shape import Shape

# From submission to the master's first request, with the commit at the end: waiting, and CPU.
MASTER_WAIT_SECONDS = 2.0
MASTER_SECONDS, LEAN_MASTER_SECONDS = 7.0, 4.0
# CPU to start a task's JVM; with the quick compiler only; and the most that optimizing a task's code takes.
JVM_SECONDS, QUICK_JVM_SECONDS, OPTIMIZING_SECONDS = 3.6, 2.4, 3.0
# What a class-data archive leaves of the master's CPU, and of a task's start.
ARCHIVED_MASTER, ARCHIVED_TASK = 0.55, 0.7
# What is left of a task's optimizing, and of its start-up's, when it begins late.
LATE_OPTIMIZING = 0.5
# Much of a start-up is its compiler threads. A spare core takes on this share, and less with the quick compiler.
ON_SPARE_CORE, QUICK_ON_SPARE_CORE = 0.4, 0.25
# How much longer the same Java takes from the quick compiler: from 2.3 times for a word count to 3.5 for a reducer.
UNOPTIMIZED = 3.0
# What the default collector's write barriers and small pages add to a task.
DEFAULT_COLLECTOR = 1.15


def optimizing(work_seconds: float) -> float:
    return min(OPTIMIZING_SECONDS, 2 * work_seconds)


def is_short(work_seconds: float) -> bool:
    """Say whether tasks that run in the master end before the optimizing compiler has paid for itself."""
    unoptimized = LEAN_MASTER_SECONDS * (1 - QUICK_ON_SPARE_CORE) + work_seconds * UNOPTIMIZED
    optimized = MASTER_SECONDS * (1 - ON_SPARE_CORE) + work_seconds + optimizing(work_seconds) / 2
    return unoptimized < optimized


def master_seconds(situation: Situation, shape: Shape, *, quick: bool) -> float:
    room = situation.room
    cpu_seconds = LEAN_MASTER_SECONDS if quick else MASTER_SECONDS
    if shape.class_archive:
        cpu_seconds *= ARCHIVED_MASTER
    if room.cores_per_node >= 2:
        cpu_seconds *= 1 - (QUICK_ON_SPARE_CORE if quick else ON_SPARE_CORE)
    return MASTER_WAIT_SECONDS + cpu_seconds / room.core_speed


class TaskJvm:
    """The JVM of each map, or of each reducer, when so many run at once."""

    def __init__(self, situation: Situation, shape: Shape, task: Task, running: int) -> None:
        self._is_quick = shape.quick_maps if task == "map" else shape.quick_reducers
        self._is_lean = shape.lean_maps if task == "map" else shape.lean_reducers
        room = situation.room
        self._own_share = 1.0
        if room.cores_per_node >= 2 and 2 * running <= room.cores:
            self._own_share -= QUICK_ON_SPARE_CORE if self._is_quick else ON_SPARE_CORE
        start_seconds = QUICK_JVM_SECONDS if self._is_quick else JVM_SECONDS
        if shape.class_archive:
            start_seconds *= ARCHIVED_TASK
        self.start_seconds = start_seconds * self._own_share

    def seconds(self, java_seconds: float, other_seconds: float = 0.0) -> float:
        """Time a task with its start. `other_seconds` is work in native code, which no flag changes."""
        if not self._is_lean:
            java_seconds *= DEFAULT_COLLECTOR
        if self._is_quick:
            return self.start_seconds + java_seconds * UNOPTIMIZED + other_seconds
        compiling = optimizing(java_seconds) * (LATE_OPTIMIZING if self._is_lean else 1)
        return self.start_seconds + compiling * self._own_share + java_seconds + other_seconds
