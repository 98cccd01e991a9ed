"""Records are written to the local disk again and again, because the merge needs several passes."""

import math
from collections.abc import Iterator

from mradvisor.findings import losses, sizing
from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.record import MB

# One spill, one merge and the reducer's copy are three writes.
WRITES = 3.2
MAX_FACTOR = 200


def find(seen: Seen) -> Iterator[Found]:
    counters, job = seen.counters, seen.job
    emitted, spilled = counters["MAP_OUTPUT_RECORDS"], counters["SPILLED_RECORDS"]
    if not emitted or spilled < WRITES * emitted:
        return
    map_mb = (counters["MAP_OUTPUT_BYTES"] + settings.RECORD_OVERHEAD_BYTES * emitted) / max(1, seen.maps) / MB
    sort_mb, share, factor = map(job.number, (settings.SORT_MB, settings.SPILL_SHARE, settings.SORT_FACTOR))
    spills = math.ceil(map_mb / (sort_mb * share))
    # If one pass merges a map's spills, the other passes are the reducers', over up to a file from each map.
    files = spills if spills > factor else max(2 * factor, seen.maps)
    values: dict[str, object] = {}
    if factor < MAX_FACTOR:
        values[settings.SORT_FACTOR] = min(MAX_FACTOR, max(20, math.ceil(files * 1.25)))
    most_mb = min(sizing.heap_of(seen, "map") // 2, int(settings.TABLE[settings.SORT_MB].most))
    if spills > MAX_FACTOR and most_mb > sort_mb:
        values[settings.SORT_MB] = min(most_mb, math.ceil(map_mb / MAX_FACTOR / share * 1.25))
    write_seconds = emitted * losses.RECORD_SECONDS + counters["MAP_OUTPUT_BYTES"] * losses.BYTE_SECONDS
    yield Found(
        f"each record is written to disk {seen.about}{spilled / emitted:.1f} times: a map has about {spills} spills, "
        f"merged {factor:.0f} at a time",
        "merge them in one pass" if values else "give each task less to merge",
        values,
        losses.of_work(seen, "map", (spilled / emitted - 3) * write_seconds),
    )
