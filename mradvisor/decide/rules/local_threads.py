"""In local mode Hadoop runs one map at a time, whatever the machine has."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import local_heap
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection
from mradvisor.model.shape import Shape


class LocalThreads(Rule):
    field = "threads"
    names = (settings.LOCAL_THREADS,)

    def options(self, situation: Situation) -> Sequence[object]:
        most = situation.cluster.cores
        return sorted({most, most // 2, most // 4} - {0, 1}) if situation.cluster.is_local else []

    def objection(self, situation: Situation) -> Objection | None:
        return situation.objection("threads") or situation.unbounded_memory

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return local_heap.maps_fit(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.LOCAL_THREADS: shape.threads}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"{shape.threads} maps run at once, on {situation.cluster.cores} cores"
