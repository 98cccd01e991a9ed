"""Says whether classes of ours may go to the workers with a job."""

from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why


def objection(situation: Situation) -> Objection | None:
    """They travel as the last of the job's archives. In local mode they are in the tasks' JVM already."""
    if situation.cluster.is_local:
        return None
    if settings.ARCHIVES in situation.proof.settings_read:
        return Objection(why=Why.OPAQUE, detail="the job's code lists its archives, and would find one of ours")
    if settings.ARCHIVES in situation.policy.forbid or settings.ARCHIVES in situation.job.final:
        return Objection(why=Why.FORBIDDEN, detail=f"{settings.ARCHIVES} may not change, so no code of ours is sent")
    return None
