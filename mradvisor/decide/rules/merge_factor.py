"""A map with more spills than the merge factor writes some of its output several times."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import memory
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings
from mradvisor.model.reasons import Objection
from mradvisor.model.shape import Shape


class MergeFactor(Rule):
    field = "wide_merge"
    names = (settings.SORT_FACTOR,)

    def options(self, situation: Situation) -> Sequence[object]:
        return [True] if situation.job.reducers else []

    def objection(self, situation: Situation) -> Objection | None:
        return situation.objection("order")

    def _factor(self, situation: Situation, shape: Shape) -> int:
        work = work_of(situation, shape)
        return work.merge_factor(work.largest_map.spills)

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return memory.streams_fit(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.SORT_FACTOR: self._factor(situation, shape)}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"a map merges its {work_of(situation, shape).largest_map.spills} spills in fewer passes"
