"""One reducer gets far more than its share, because of one hot key or of how the keys are spread."""

import math
from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import Found, Seen

SKEW = 3
SALT = "add a random suffix of 0 to {} to the hot keys and merge the parts in a second job, or combine them in the maps"


def find(seen: Seen) -> Iterator[Found]:
    tasks = seen.outcome.reduce_tasks
    if not tasks or tasks.count < 2 or tasks.most_records < SKEW * max(1, tasks.median_records):
        return
    even_share = min(1.0, seen.counters["REDUCE_INPUT_RECORDS"] / tasks.count / tasks.most_records)
    work_seconds = max(0.0, tasks.longest_seconds - min(tasks.median_seconds, losses.start_seconds(seen, "reduce")))
    loss = losses.of_wait(seen, max(work_seconds, tasks.most_records * losses.RECORD_SECONDS) * (1 - even_share))
    evidence = f"one of {tasks.count} reducers gets {seen.about}{tasks.most_records:,} records"
    evidence += f", and the median one {tasks.median_records:,}"
    hot_share, keys = seen.hottest_key_share, tasks.keys_beside_most_records
    excess_records = tasks.most_records - tasks.median_records
    explains_excess = hot_share * seen.counters["REDUCE_INPUT_RECORDS"] >= excess_records / 2
    if explains_excess or keys <= SKEW * max(1, tasks.median_keys):
        if hot_share >= 0.01:
            evidence += f"; one key holds about {hot_share:.0%} of all, which more reducers cannot divide"
        # Each part of the key is then half of a mean reducer's records, since two parts may meet in one reducer.
        parts = max(2, math.ceil(2 * hot_share * tasks.count)) if hot_share else tasks.count
        yield Found(evidence, SALT.format(parts - 1), loss=loss)
    elif not seen.shape.key_ranges:  # Our own ranges are not the job's to mend.
        yield Found(
            f"{evidence}; it has {keys:,} keys to the other's {tasks.median_keys:,}",
            "the keys are spread unevenly: partition by a hash of the whole key, or sample the ranges again",
            loss=loss,
        )
