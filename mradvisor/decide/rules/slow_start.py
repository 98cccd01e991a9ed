"""When reducers start: at once, if there is room beside the maps, or else only when the maps are done."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import cost
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach


class SlowStart(Rule):
    field, reach, names = "slow_start", Reach.NEUTRAL, (settings.SLOW_START,)

    def options(self, situation: Situation) -> Sequence[object]:
        if situation.cluster.is_local or not situation.job.reducers:
            return []
        # Across a network, fetching while maps run is worth a container.
        return [0.0, 1.0] if situation.cluster.nodes == 1 else [0.0]

    def fits(self, situation: Situation, shape: Shape) -> bool:
        work, cluster = Work(situation, shape), situation.cluster
        tasks_mb = work.maps * cluster.rounded_mb(situation.job.container_mb("map"))
        tasks_mb += situation.reducers(shape) * cost.reducer_mb(situation, shape, work)
        # A reducer that waits for long holds memory that other jobs could use.
        room = (
            tasks_mb + situation.master_mb <= 0.75 * cluster.nodes * cluster.node_mb and work.largest_map.seconds < 120
        )
        return not shape.uber and (shape.slow_start == 1 or room)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.SLOW_START: shape.slow_start}

    def reason(self, situation: Situation, shape: Shape) -> str:
        maps = len(situation.groups(shape.splits_per_map)[0])
        if shape.slow_start:
            return f"reducers would only wait, in containers that the {maps} maps can use"
        return f"reducers' JVMs start while the one wave of {maps} maps runs"
