"""Records are written to the local disk again and again, because the merge needs several passes."""

import math
from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.record import MB

# One spill, one merge and the reducer's copy are three writes.
WRITES = 3.2
MANY_RECORDS, MAX_FACTOR = 100_000, 200


def find(seen: Seen) -> Iterator[Found]:
    counters, job = seen.counters, seen.job
    emitted, spilled = counters["MAP_OUTPUT_RECORDS"], counters["SPILLED_RECORDS"]
    if emitted < MANY_RECORDS or spilled < WRITES * emitted:
        return
    map_mb = (counters["MAP_OUTPUT_BYTES"] + settings.RECORD_OVERHEAD_BYTES * emitted) / max(1, seen.maps) / MB
    sort_mb, share = job.number(settings.SORT_MB), job.number(settings.SPILL_SHARE)
    spills = math.ceil(map_mb / (sort_mb * share))
    values: dict[str, object] = {settings.SORT_FACTOR: min(MAX_FACTOR, max(20, math.ceil(spills * 1.25)))}
    if spills > MAX_FACTOR:
        values[settings.SORT_MB] = min(job.heap_mb("map") // 2, math.ceil(map_mb / MAX_FACTOR / share * 1.25))
    yield Found(
        f"each record is written to disk {seen.about}{spilled / emitted:.1f} times: a map has about {spills} spills, "
        f"merged {job.number(settings.SORT_FACTOR):.0f} at a time",
        "merge them in one pass",
        values,
    )
