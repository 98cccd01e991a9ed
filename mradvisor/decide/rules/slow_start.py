"""A reducer that starts early boots and fetches while maps run. It also holds a container, and may have to wait."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import rescue
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape
from mradvisor.model.units import plural

# The latest first, so that it wins where the model sees no difference.
SHARES = 1.0, 0.8, 0.5, 0.0


class SlowStart(Rule):
    field = "slow_start"
    names = (settings.SLOW_START,)
    can_fail = False

    def options(self, situation: Situation) -> Sequence[object]:
        if situation.cluster.is_local or not situation.job.reducers:
            return []
        # An earlier reducer can hold what a map needs. That takes from other jobs on a busy cluster, and is no risk to
        # take without a rescue.
        own = situation.job.number(settings.SLOW_START)
        only_later = situation.room.is_busy or rescue.obstacle(situation)
        return [share for share in SHARES if share > own or (share < own and not only_later)]

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return not shape.uber and shape.slow_start in self.options(situation)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.SLOW_START: shape.slow_start}

    def reason(self, situation: Situation, shape: Shape) -> str:
        maps = plural(situation.maps(shape), "map")
        if (shape.slow_start or 0) < situation.job.number(settings.SLOW_START):
            return f"reducers start while the {maps} still run"
        return f"earlier reducers would only wait, in containers that the {maps} can use"
