"""On one node a reducer that starts early has no network to wait for. It only holds a container."""

from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape


class SlowStart(Rule):
    field = "slow_start"
    names = (settings.SLOW_START,)
    can_fail = False

    def options(self, situation: Situation) -> Sequence[object]:
        cluster = situation.cluster
        return [1.0] if situation.job.reducers and not cluster.is_local and cluster.nodes == 1 else []

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return not shape.uber

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.SLOW_START: shape.slow_start}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"reducers would only wait, in containers that the {situation.maps(shape):,} maps can use"
