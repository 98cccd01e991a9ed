"""A master's default container suits a job of very many tasks. A queue also limits what its masters hold in all."""

import math
from collections.abc import Mapping, Sequence

from mradvisor.decide import containers, master_memory, memory
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules import master_jvm
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape
from mradvisor.model.units import plural


class MasterContainer(Rule):
    field = "small_master"
    names = (settings.MASTER_MB, settings.MASTER_OPTIONS)

    def options(self, situation: Situation) -> Sequence[object]:
        """Under the job's own uber mode, the master's size decides whether it runs the tasks, and must hold them."""
        return [] if situation.job.flag(settings.UBER) else super().options(situation)

    def objection(self, situation: Situation) -> Objection | None:
        if load := next(master_memory.unknown_loads(situation), None):
            return Objection(why=Why.OPAQUE, detail=f"the master also runs {load}, whose memory is not known")
        return containers.objection(situation, "master") or containers.setback(situation, self.field)

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return master_memory.size(situation, shape) != master_memory.whole(situation)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {
            settings.MASTER_MB: memory.master(situation, shape).container_mb,
            settings.MASTER_OPTIONS: master_jvm.options(situation, shape),
        }

    def reason(self, situation: Situation, shape: Shape) -> str:
        tasks = situation.maps(shape) + situation.reducers(shape)
        alive_mb = math.ceil(master_memory.alive_mb(situation, tasks))
        return f"a master of {plural(tasks, 'task')} keeps about {alive_mb:,} MB of its own alive"
