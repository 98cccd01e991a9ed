"""A small buffer spills often; a large one sorts outside the CPU's caches. The best lies between, or holds it all."""

from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach
from mradvisor.model.reasons import Objection
from mradvisor.model.record import MB

SIZES_MB = 4, 8, 16, 24, 32, 48, 64, 100, 150, 200, 300, 400
# A record that does not fit skips the combiner, and gets a spill of its own.
MIN_RECORDS = 1000


def fits_heap(situation: Situation, shape: Shape) -> bool:
    """Buffers may take up to half of what the mappers leave, and only if what they hold is known to be bounded."""
    threads = situation.threads(shape) if situation.cluster.is_local else 1
    heap = situation.cluster.node_mb if situation.cluster.is_local else situation.job.heap_mb("map")
    unknown = situation.job.runs_children or situation.objection("memory")
    if unknown and not situation.cluster.is_local:
        return situation.sort_mb(shape) <= situation.sort_mb(Shape())
    return threads * situation.sort_mb(shape) <= (heap - 2 * threads * situation.held_mb) / 2


class SortBuffer(Rule):
    field, reach, names = "sort_mb", Reach.RESHAPING, (settings.SORT_MB,)

    def options(self, situation: Situation) -> Sequence[object]:
        return SIZES_MB if situation.job.reducers else []

    def objection(self, situation: Situation) -> Objection | None:
        return situation.objection("order")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        work = Work(situation, shape)
        if situation.sort_mb(shape) > situation.sort_mb(Shape()):
            return not situation.objection("memory") and fits_heap(situation, shape)
        spill_limit = situation.job.number("mapreduce.task.spill.files.count.limit", -1)
        roomy = situation.sort_mb(shape) * MB >= MIN_RECORDS * work.flow.record_bytes
        return roomy and (spill_limit < 0 or 4 * work.largest_map.spills < spill_limit)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.SORT_MB: shape.sort_mb}

    def reason(self, situation: Situation, shape: Shape) -> str:
        each = Work(situation, shape).largest_map
        return f"sorting and merging cost least with {each.spills} spills a map, of {each.spill_records:,.0f} records"
