"""One reducer gets far more than its share, because a few keys hold most of the records."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen

SKEW = 3
SALT = "add a random suffix of 0 to {} to the hot keys and merge the parts in a second job, or combine them in the maps"


def find(seen: Seen) -> Iterator[Found]:
    tasks = seen.outcome.reduce_tasks
    if not tasks or tasks.count < 2 or tasks.most_records < max(100_000, SKEW * tasks.median_records):
        return
    evidence = f"one of {tasks.count} reducers gets {seen.about}{tasks.most_records:,} records"
    evidence += f", and the median one {tasks.median_records:,}"
    if tasks.keys_beside_most_records > SKEW * max(1, tasks.median_keys):
        yield Found(
            f"{evidence}; it has {tasks.keys_beside_most_records:,} keys to the other's {tasks.median_keys:,}",
            "the keys are spread unevenly: partition by a hash of the whole key, or sample the ranges again",
        )
    else:
        yield Found(evidence, SALT.format(tasks.count - 1))
