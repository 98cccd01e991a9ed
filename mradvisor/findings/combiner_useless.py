"""A combiner that finds few equal keys only reads and writes every record once more."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen

MANY_RECORDS, KEPT_SHARE = 1_000_000, 0.9


def find(seen: Seen) -> Iterator[Found]:
    emitted, shuffled = seen.counters["MAP_OUTPUT_RECORDS"], seen.counters["REDUCE_INPUT_RECORDS"]
    if seen.counters["COMBINE_INPUT_RECORDS"] >= MANY_RECORDS and shuffled >= KEPT_SHARE * emitted > 0:
        yield Found(
            f"the combiner leaves {seen.about}{shuffled:,} of {emitted:,} records",
            "remove job.setCombinerClass(…), if the reducer gives the same result without it",
        )
