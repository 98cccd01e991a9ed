"""Many records cross the network to be folded into a few."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen

MANY_RECORDS, RECORDS_PER_KEY = 1_000_000, 10


def find(seen: Seen) -> Iterator[Found]:
    records, keys = seen.counters["REDUCE_INPUT_RECORDS"], seen.counters["REDUCE_INPUT_GROUPS"]
    if seen.setup.has_combiner or seen.counters["COMBINE_INPUT_RECORDS"] or records < MANY_RECORDS or not keys:
        return
    # A reducer whose output is about as large as its input lists its values, and has nothing to fold.
    folds = seen.counters["BYTES_WRITTEN"] < seen.counters["MAP_OUTPUT_BYTES"] / RECORDS_PER_KEY
    if folds and records >= RECORDS_PER_KEY * keys:
        yield Found(
            f"{seen.about}{records:,} records are shuffled for {keys:,} keys, and no combiner runs",
            "if the reducer is a sum, a count, a minimum or a maximum, call job.setCombinerClass(…) with it",
        )
