"""A speculative copy takes a core, and helps only if it runs on another node and has the time to overtake."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import cost
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape
from mradvisor.model.units import duration, plural


class Speculation(Rule):
    field = "no_speculation"
    names = settings.SPECULATION

    def options(self, situation: Situation) -> Sequence[object]:
        is_on = any(map(situation.job.flag, self.names))
        return super().options(situation) if is_on else []

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return dict.fromkeys(self.names, "false")

    def reason(self, situation: Situation, shape: Shape) -> str:
        found = cost.forecast(situation, shape)
        seconds = duration(max(found.map_task_seconds, found.reduce_task_seconds))
        return f"on {plural(situation.room.nodes, 'node')}, copies of tasks of about {seconds} cost more than they save"
