"""A site's default container suits its largest jobs. A job's own full runs show how much of it the tasks need."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from mradvisor.decide import containers, memory, peaks, task_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules.uber import TOLERANCES
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.job import Task
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape
from mradvisor.model.units import plural

# A task that spends this share of its time collecting is short of heap. One with room spends a few hundredths.
STRAINED_SHARE = 0.25


class _Container(Rule):
    task: ClassVar[Task]

    def options(self, situation: Situation) -> Sequence[object]:
        has_own_container = self.task in situation.tasks and not situation.may_be_uber_already
        return super().options(situation) if has_own_container and peaks.runs(situation, self.task) else []

    def objection(self, situation: Situation) -> Objection | None:
        return containers.objection(situation, self.task) or next(self._hazards(situation), None)

    def _hazards(self, situation: Situation) -> Iterator[Objection]:
        job, profile = situation.job, situation.profile
        for name in TOLERANCES:
            if job.number(name) > 0:
                yield Objection(why=Why.LIMITS, detail=f"under {name}, a task that lacked memory would lose records")
        if situation.runs_children or (profile and profile.runs_children):
            yield Objection(why=Why.OPAQUE, detail="scripts share the container, and can end between two readings")
        if unprobed := situation.unprobed:
            yield unprobed
        if profile and (unknown := profile.objections.get("memory")) and unknown.why is Why.NO_PROFILE:
            yield unknown
        if profile and profile.side_data.is_lost:
            yield Objection(why=Why.NO_PROFILE, detail="tasks load a file that may have grown since they were measured")
        if setback := containers.setback(situation, self.field):
            yield setback
        for run in peaks.runs(situation, self.task):
            if memory.is_small(run.shape, self.task) and run.collecting_share > STRAINED_SHARE:
                yield Objection(
                    why=Why.SLOWER_BEFORE, detail="in a smaller heap the tasks were busy collecting garbage"
                )

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return memory.size(situation, shape, self.task) != memory.whole(situation, shape, self.task)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return task_options.of(situation, shape, self.task)

    def reason(self, situation: Situation, shape: Shape) -> str:
        held, size = peaks.held(situation, self.task), memory.size(situation, shape, self.task)
        peak = f"{held.peak_mb:,} MB in {plural(held.runs, 'full run')}" if held else "what it had"
        return f"no {self.task} task used more than {peak}; {size.container_mb:,} MB hold it with this plan's buffers"


class MapContainer(_Container):
    field, task, names = "small_maps", "map", (settings.MAP_MB, settings.MAP_OPTIONS)


class ReduceContainer(_Container):
    field, task = "small_reducers", "reduce"
    names = (settings.REDUCE_MB, settings.REDUCE_OPTIONS, settings.SHUFFLE_BYTES)

    def objection(self, situation: Situation) -> Objection | None:
        """A smaller heap needs a smaller shuffle, which merges a key's values in another order."""
        return super().objection(situation) or situation.objection("order")
