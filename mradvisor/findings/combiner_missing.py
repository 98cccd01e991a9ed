"""Many records cross the network to be folded into a few."""

from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import Found, Seen
from mradvisor.model import counters

RECORDS_PER_KEY = 10


def find(seen: Seen) -> Iterator[Found]:
    records, keys = seen.counters["REDUCE_INPUT_RECORDS"], seen.counters["REDUCE_INPUT_GROUPS"]
    if seen.setup.has_combiner or seen.counters["COMBINE_INPUT_RECORDS"] or not keys or not seen.engine.adding_combiner:
        return
    # A reducer whose output is about as large as its input lists its values, and has nothing to fold.
    emitted_bytes = seen.counters["MAP_OUTPUT_BYTES"]
    folds = 0 < counters.bytes_written(seen.counters) < emitted_bytes / RECORDS_PER_KEY
    # A combiner leaves each key once for each map.
    share_left = min(1.0, keys * seen.maps / max(1, records))
    if folds and records >= RECORDS_PER_KEY * keys:
        seconds = (1 - share_left) * (records * losses.RECORD_SECONDS + emitted_bytes * losses.BYTE_SECONDS)
        yield Found(
            f"{seen.about}{records:,} records are shuffled for {keys:,} keys, and no combiner runs",
            f"if the reducer is a sum, a count, a minimum or a maximum, {seen.engine.adding_combiner}",
            loss=losses.of_work(seen, "reduce", seconds),
        )
