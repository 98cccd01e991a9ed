"""Not yet in use."""

from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape


class MapContainer(Rule):
    field = "small_maps"
    names = (settings.MAP_MB,)

    def options(self, situation: Situation) -> Sequence[object]:
        return []

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        raise NotImplementedError

    def reason(self, situation: Situation, shape: Shape) -> str:
        raise NotImplementedError


class ReduceContainer(Rule):
    field = "small_reducers"
    names = (settings.REDUCE_MB,)

    def options(self, situation: Situation) -> Sequence[object]:
        return []

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        raise NotImplementedError

    def reason(self, situation: Situation, shape: Shape) -> str:
        raise NotImplementedError
