"""Keeps a reducer's merges as they were when its JVM changes.

A reducer chooses what to merge in memory, and when, by the heap that its JVM reports. Another heap or collector would
give it a key's values in another order, and run an old-API combiner more or less often.
"""

from mradvisor.decide.rule import fixed
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection


def kept_by(situation: Situation) -> dict[str, object]:
    """Give the setting that stands for the reducer's own heap, where the job could notice another."""
    job = situation.job
    if not job.reducers or job.text(settings.SHUFFLE_BYTES) or not situation.objection("order"):
        return {}
    return {settings.SHUFFLE_BYTES: situation.shuffle_base_bytes}


def objection(situation: Situation) -> Objection | None:
    return fixed(situation, *kept_by(situation))
