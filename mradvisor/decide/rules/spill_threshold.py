"""A buffer that is to hold a whole map need not keep a fifth free for the mapper to run on in.

An earlier spill would overlap more, but measured slower: the two threads then fight over the buffer's cache lines.
"""

from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import WHOLE_SHARE, work_of
from mradvisor.model import settings
from mradvisor.model.reasons import Objection
from mradvisor.model.shape import Shape


class SpillThreshold(Rule):
    field = "spill_share"
    names = (settings.SPILL_SHARE,)

    def options(self, situation: Situation) -> Sequence[object]:
        return [WHOLE_SHARE] if situation.job.reducers else []

    def objection(self, situation: Situation) -> Objection | None:
        return situation.objection("order")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return work_of(situation, shape).largest_map.spills <= 1

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.SPILL_SHARE: shape.spill_share}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"the {situation.sort_mb(shape):,} MB buffer is filled before its one spill"
