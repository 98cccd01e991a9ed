"""A small buffer spills often; a large one sorts outside the CPU's caches. The best lies between, or holds it all."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import local_heap, memory, task_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings
from mradvisor.model.reasons import Objection
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

SIZES_MB = 4, 8, 12, 16, 24, 32, 48, 64, 100, 150, 200, 300, 400
# MapTask's own limit is 2,047.
MAX_MB = 1500
# A record that does not fit skips the combiner, and gets a spill of its own.
MIN_RECORDS = 1000
# Each spill is a file, and an entry in the map's index for each reducer.
MAX_SPILLS = 1000


class SortBuffer(Rule):
    field = "sort_mb"
    names = (settings.SORT_MB,)

    def options(self, situation: Situation) -> Sequence[object]:
        return SIZES_MB if situation.job.reducers else []

    def objection(self, situation: Situation) -> Objection | None:
        return situation.objection("order")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        if situation.sort_mb(shape) > situation.sort_mb(UNTUNED):
            return situation.sort_mb(shape) <= MAX_MB and self._has_room(situation, shape)
        work = work_of(situation, shape)
        site_limit = situation.job.number(settings.MAX_SPILLS)
        most_spills = min(MAX_SPILLS, site_limit / 4) if site_limit >= 0 else MAX_SPILLS
        roomy = situation.sort_mb(shape) * MB >= MIN_RECORDS * work.flow.record_bytes
        return roomy and work.largest_map.spills <= most_spills

    def _has_room(self, situation: Situation, shape: Shape) -> bool:
        """Tell whether the heap can grow by as much. Scripts share the container."""
        if situation.runs_children:
            return False
        if situation.cluster.is_local:
            return local_heap.sort_buffer_can_grow(situation, shape)
        # In uber mode the room is the master's, and that rule checks it.
        return shape.uber or memory.can_grow(situation, "map", memory.map_mb(situation, shape))

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        values: dict[str, object] = {settings.SORT_MB: shape.sort_mb}
        has_own_container = not (shape.uber or situation.cluster.is_local)
        if has_own_container and memory.extra_map_heap_mb(situation, shape):
            values |= {settings.MAP_MB: memory.map_mb(situation, shape), **task_options.of(situation, shape, "map")}
        return values

    def reason(self, situation: Situation, shape: Shape) -> str:
        largest = work_of(situation, shape).largest_map
        if largest.spills == 1:
            return f"a map's {largest.spill_records:,.0f} records fit one spill, which needs no merge"
        spills = f"{largest.spills:,} spills a map, of {largest.spill_records:,.0f} records"
        return f"sorting and merging cost least with {spills}"
