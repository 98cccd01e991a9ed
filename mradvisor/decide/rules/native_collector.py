"""Not yet in use."""

from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape


class NativeCollector(Rule):
    field = "native_sort"
    names = (settings.COLLECTOR,)

    def options(self, situation: Situation) -> Sequence[object]:
        return []

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        raise NotImplementedError

    def reason(self, situation: Situation, shape: Shape) -> str:
        raise NotImplementedError
