"""A reducer writes what it fetches to disk and reads it back, unless it is given room to keep all of it."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import cost
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules import reduce_jvm
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach
from mradvisor.model.reasons import Objection
from mradvisor.model.record import MB

MIN_MB = 64
# A segment is one array, and Hadoop 2 counts the whole buffer in an int.
MAX_MB = 1900
# The buffer's share that one map's output may take, and that starts a merge. The second must be the greater.
MAX_SEGMENT_SHARE, MERGE_SHARE = 0.98, 0.99


class ShuffleMemory(Rule):
    field, reach = "shuffle_in_memory", Reach.JVM
    names = (*reversed(settings.SHUFFLE), settings.REDUCE_MB, settings.REDUCE_OPTIONS)

    def options(self, situation: Situation) -> Sequence[object]:
        large = situation.job.reducers and Work(situation, Shape()).reducer_bytes >= MIN_MB * MB
        return super().options(situation) if large else []

    def objection(self, situation: Situation) -> Objection | None:
        return situation.objection("order")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        work, cluster = Work(situation, shape), situation.cluster
        limit_mb = min(cluster.container_max_mb, cluster.node_mb - situation.master_mb)
        return (
            not shape.uber
            and MIN_MB <= cost.shuffle_room(situation, work).buffer_mb <= MAX_MB
            and cost.reducer_mb(situation, shape, work) <= limit_mb
        )

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        """The reducer keeps the heap that it had; the buffer comes on top."""
        work = Work(situation, shape)
        room = cost.shuffle_room(situation, work)
        return {
            settings.SHUFFLE_KEPT_SHARE: 1.0,
            settings.SHUFFLE_BYTES: room.buffer_mb * MB,
            settings.SHUFFLE_SHARE: 1.0,
            settings.SHUFFLE_SEGMENT_SHARE: round(min(MAX_SEGMENT_SHARE, room.segment_mb / room.buffer_mb), 3),
            settings.SHUFFLE_MERGE_SHARE: MERGE_SHARE,
            settings.REDUCE_MB: cost.reducer_mb(situation, shape, work),
            settings.REDUCE_OPTIONS: reduce_jvm.options(
                situation, shape, [f"-Xmx{situation.job.heap_mb('reduce') + room.extra_heap_mb}m"]
            ),
        }

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"a reducer keeps its {Work(situation, shape).reducer_bytes / MB:,.0f} MB of input in memory"
