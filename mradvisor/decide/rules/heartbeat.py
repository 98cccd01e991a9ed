"""The master asks for containers, and learns that it has them, only at its heartbeats."""

from collections.abc import Mapping

from mradvisor.decide import cost
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

# What all jobs together may ask of the ResourceManager each second, if each is tuned as this one is. It is a quarter of
# the heartbeats of the 4,000 nodes that one ResourceManager is built to serve, and each of those does more work.
MAX_CALLS_PER_SECOND = 1000


def overload(situation: Situation, interval_ms: int) -> Objection | None:
    """Say why the job may not call the ResourceManager at that interval."""
    jobs = situation.cluster.running_jobs + 1
    calls = jobs * 1000 // interval_ms
    if calls > MAX_CALLS_PER_SECOND:
        detail = f"at this rate the {jobs:,} running jobs would call the ResourceManager {calls:,} times a second"
        return Objection(why=Why.LIMITS, detail=detail)
    return None


class Heartbeat(Rule):
    field = "quick_heartbeat"
    names = (settings.HEARTBEAT,)
    can_fail = False
    needs_measures = False

    def objection(self, situation: Situation) -> Objection | None:
        return overload(situation, cost.QUICK_HEARTBEAT_MS)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.HEARTBEAT: cost.QUICK_HEARTBEAT_MS}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"each wave of containers is granted within {cost.QUICK_HEARTBEAT_MS} ms"
