"""A reducer writes what it fetches to disk and reads it back, unless it is given room to keep all of it."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import local_heap, memory, task_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings
from mradvisor.model.reasons import Objection
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

# A segment is one array, and Hadoop 2 counts the whole buffer in an int.
MAX_MB = 1900
# The buffer's share that one map's output may take, and that starts a merge. The second must be the greater.
MAX_SEGMENT_SHARE, MERGE_SHARE = 0.98, 0.99


class ShuffleMemory(Rule):
    field = "shuffle_in_memory"
    names = (*reversed(settings.SHUFFLE), settings.REDUCE_MB, settings.REDUCE_OPTIONS)

    def options(self, situation: Situation) -> Sequence[object]:
        large = situation.job.reducers and work_of(situation, UNTUNED).reducer_bytes >= memory.MIN_SHUFFLE_MB * MB
        return [True] if large else []

    def objection(self, situation: Situation) -> Objection | None:
        in_driver = local_heap.shuffle_objection(situation) if situation.cluster.is_local else None
        return situation.objection("order") or in_driver

    def fits(self, situation: Situation, shape: Shape) -> bool:
        work = work_of(situation, shape)
        if memory.shuffle_room(situation, work).buffer_mb > MAX_MB:
            return False
        if situation.cluster.is_local:
            return local_heap.reducers_fit(situation, shape)
        # In uber mode the room is the master's, and that rule checks it.
        return shape.uber or memory.can_grow(situation, "reduce", memory.reducer_mb(situation, shape, work))

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        """In a container the reducer keeps the heap that it had; the buffer comes on top."""
        work = work_of(situation, shape)
        room = memory.shuffle_room(situation, work)
        values: dict[str, object] = {
            settings.SHUFFLE_KEPT_SHARE: 1.0,
            settings.SHUFFLE_BYTES: room.buffer_mb * MB,
            settings.SHUFFLE_SHARE: 1.0,
            settings.SHUFFLE_SEGMENT_SHARE: round(min(MAX_SEGMENT_SHARE, room.segment_mb / room.buffer_mb), 3),
            settings.SHUFFLE_MERGE_SHARE: MERGE_SHARE,
        }
        if not (shape.uber or situation.cluster.is_local):
            values[settings.REDUCE_MB] = memory.reducer_mb(situation, shape, work)
            values |= task_options.of(situation, shape, "reduce")
        return values

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"a reducer keeps its {work_of(situation, shape).reducer_bytes / MB:,.0f} MB of input in memory"
