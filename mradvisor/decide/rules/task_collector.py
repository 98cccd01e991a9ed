"""A task makes short-lived garbage around a few large buffers, which the serial collector handles at the least cost."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from mradvisor import engines
from mradvisor.decide import jvm_options, memory, merge_order, task_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings
from mradvisor.model.footprint import YOUNG_MB
from mradvisor.model.job import Task
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

# What a task's JVM holds beside its buffers and the job's objects.
FRAMEWORK_MB = 64
# One thread's full collection of a larger heap would be a long pause.
MAX_HEAP_MB = 4096


class _Collector(Rule):
    task: ClassVar[Task]

    def options(self, situation: Situation) -> Sequence[object]:
        return super().options(situation) if self.task == "map" or situation.job.reducers else []

    def objection(self, situation: Situation) -> Objection | None:
        job = situation.job
        if situation.chooses(self.task, jvm_options.COLLECTOR):
            return Objection(why=Why.TASK_OPTIONS, detail=f"the {self.task} tasks' options may choose a collector")
        if engines.of(job).is_script(job, self.task):
            return None
        return situation.unbounded_memory if self.task == "map" else situation.unprobed

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return task_options.of(situation, shape, self.task)


class MapCollector(_Collector):
    field, task, names = "lean_maps", "map", (settings.MAP_OPTIONS,)

    def fits(self, situation: Situation, shape: Shape) -> bool:
        """The young generation is lost to long-lived objects, so the rest must hold twice what the probe saw."""
        needed_mb = situation.sort_mb(shape) + 2 * situation.held_mb + FRAMEWORK_MB + YOUNG_MB
        heap_mb = memory.whole(situation, shape, "map").heap_mb
        return not shape.uber and needed_mb <= 0.8 * heap_mb

    def reason(self, situation: Situation, shape: Shape) -> str:
        alive_mb = situation.sort_mb(shape) + situation.held_mb
        return f"a map keeps {alive_mb:,.0f} MB alive, nearly all in one buffer, so the serial collector costs least"


class ReduceCollector(_Collector):
    field, task, names = "lean_reducers", "reduce", (settings.REDUCE_OPTIONS,)

    def options(self, situation: Situation) -> Sequence[object]:
        return [] if situation.may_be_uber_already else super().options(situation)

    def objection(self, situation: Situation) -> Objection | None:
        return super().objection(situation) or merge_order.objection(situation)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {**super().settings(situation, shape), **merge_order.kept_by(situation)}

    def fits(self, situation: Situation, shape: Shape) -> bool:
        """The young generation must come out of the tenth of the heap that the default collector keeps in reserve."""
        return not shape.uber and 10 * YOUNG_MB <= situation.job.heap_mb("reduce") <= MAX_HEAP_MB

    def reason(self, situation: Situation, shape: Shape) -> str:
        records = work_of(situation, shape).reducer_records
        return f"a reducer passes {records:,.0f} records through one thread, so the serial collector costs least"
