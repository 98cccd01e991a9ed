"""Says whether a job that fails under our plan can be submitted again as its driver made it."""

from mradvisor.decide.situation import Situation
from mradvisor.model.reasons import Objection


def obstacle(situation: Situation) -> Objection | None:
    return situation.proof.objection("rerun")
