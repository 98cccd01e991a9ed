"""In local mode Hadoop runs one reducer at a time, too."""

from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach
from mradvisor.model.reasons import Objection
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape


class LocalReduceThreads(Rule):
    field, reach, names = "reduce_threads", Reach.JVM, (settings.LOCAL_REDUCE_THREADS,)

    def options(self, situation: Situation) -> Sequence[object]:
        cluster = situation.cluster
        return (
            sorted({cluster.cores, 2} - {1})
            if cluster.is_local and (situation.job.reducers > 1 or situation.policy.allow_layout)
            else []
        )

    def objection(self, situation: Situation) -> Objection | None:
        return situation.objection("threads") or situation.unprobed

    def fits(self, situation: Situation, shape: Shape) -> bool:
        """Nothing shows what a reducer holds. All of the shuffle as Java objects, eight times its size, must fit."""
        work = Work(situation, shape)
        return work.reducers > 1 and 8 * work.reducer_bytes * work.reducers <= situation.cluster.node_mb * MB

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.LOCAL_REDUCE_THREADS: shape.reduce_threads}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"{shape.reduce_threads} reducers run at once, on {situation.cluster.cores} cores"
