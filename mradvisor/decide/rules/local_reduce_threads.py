"""In local mode Hadoop runs one reducer at a time, too."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import local_heap
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection
from mradvisor.model.shape import Shape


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
        return situation.objection("threads") or local_heap.reducers_objection(situation)

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return situation.reducers(shape) > 1 and local_heap.reducers_fit(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        values = {settings.LOCAL_REDUCE_THREADS: shape.reduce_threads}
        if base_bytes := local_heap.shared_base_bytes(situation, shape):
            values[settings.SHUFFLE_BYTES] = base_bytes
        return values

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"{shape.reduce_threads} reducers run at once, on {situation.cluster.cores} cores"
