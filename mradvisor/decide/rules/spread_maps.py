"""Maps that ask for their data's nodes can pile up on one that has memory for them all, but not the cores."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import locality
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape
from mradvisor.model.units import plural


class SpreadMaps(Rule):
    field = "spread_maps"
    names = (settings.SPLIT_LOCATIONS,)
    can_fail = False
    needs_measures = False

    def options(self, situation: Situation) -> Sequence[object]:
        """Nothing tells what the links between racks can bear."""
        return [True] if locality.can_pile_up(situation) and situation.cluster.racks == 1 else []

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return not shape.uber

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.SPLIT_LOCATIONS: 0}

    def reason(self, situation: Situation, shape: Shape) -> str:
        maps, nodes = plural(situation.maps(shape), "map"), plural(situation.room.nodes, "node")
        return f"the {maps} ask for no node, so that they are dealt out evenly to the {nodes}"
