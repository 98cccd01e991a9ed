"""A combiner that finds few equal keys only reads and writes every record once more."""

from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import Found, Seen

KEPT_SHARE = 0.9


def find(seen: Seen) -> Iterator[Found]:
    emitted, shuffled = seen.counters["MAP_OUTPUT_RECORDS"], seen.counters["REDUCE_INPUT_RECORDS"]
    combined = seen.counters["COMBINE_INPUT_RECORDS"]
    if combined and shuffled >= KEPT_SHARE * emitted > 0 and seen.engine.removing_combiner:
        yield Found(
            f"the combiner leaves {seen.about}{shuffled:,} of {emitted:,} records",
            f"{seen.engine.removing_combiner}, if the reducer gives the same result without it",
            loss=losses.of_work(seen, "map", combined * losses.RECORD_SECONDS),
        )
