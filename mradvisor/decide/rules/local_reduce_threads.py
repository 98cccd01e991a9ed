"""In local mode Hadoop runs one reducer at a time, too."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import memory
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

UNKNOWN_MEMORY = Objection(why=Why.LIMITS, detail="what a reducer holds is not known, and threads share one heap")


class LocalReduceThreads(Rule):
    field = "reduce_threads"
    names = (settings.LOCAL_REDUCE_THREADS,)

    def options(self, situation: Situation) -> Sequence[object]:
        reducers = situation.job.reducers
        may_be_several = reducers > 1 or situation.policy.allow_layout or not situation.objection("ranges")
        if situation.cluster.is_local and reducers and may_be_several:
            return sorted({situation.cluster.cores, 2} - {1})
        return []

    def objection(self, situation: Situation) -> Objection | None:
        unknown = situation.profile and situation.profile.reducer_held_mb is None
        return situation.objection("threads") or (UNKNOWN_MEMORY if unknown else situation.unprobed)

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return situation.reducers(shape) > 1 and memory.reducers_fit_local_heap(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.LOCAL_REDUCE_THREADS: shape.reduce_threads}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"{shape.reduce_threads} reducers run at once, on {situation.cluster.cores} cores"
