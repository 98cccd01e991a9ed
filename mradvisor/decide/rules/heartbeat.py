"""The master asks for containers, and learns that it has them, only at its heartbeats."""

from collections.abc import Mapping

from mradvisor.decide import cost
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

# Above this a shared server's load matters more than one job's seconds.
MAX_NODES = 10


def loads(server: str, situation: Situation) -> Objection | None:
    if situation.cluster.nodes > MAX_NODES:
        return Objection(why=Why.LIMITS, detail=f"above {MAX_NODES} nodes it would load the {server}")
    return None


class Heartbeat(Rule):
    field = "quick_heartbeat"
    names = (settings.HEARTBEAT,)
    can_fail = False

    def objection(self, situation: Situation) -> Objection | None:
        return loads("ResourceManager", situation)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.HEARTBEAT: cost.QUICK_HEARTBEAT_MS}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"each wave of containers is granted within {cost.QUICK_HEARTBEAT_MS} ms"
