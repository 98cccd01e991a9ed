"""A speculative copy of a slow task helps only on another node. On the same one it takes a core from the original."""

from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape


class Speculation(Rule):
    field = "no_speculation"
    names = settings.SPECULATION

    def options(self, situation: Situation) -> Sequence[object]:
        is_on = any(map(situation.job.flag, self.names))
        return super().options(situation) if is_on and situation.cluster.nodes == 1 else []

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return dict.fromkeys(self.names, "false")

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"on 1 node, a copy of a slow task would only compete for the same {situation.cluster.cores} cores"
