"""The job's one reducer takes most of its time, while the rest of the cluster idles."""

import math
from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import NOTABLE_SECONDS, Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration

REDUCER_SECONDS = 120
# Above this share for one key, no number of reducers halves the time.
DOMINANT_SHARE = 0.5


def find(seen: Seen) -> Iterator[Found]:
    tasks, seconds = seen.outcome.reduce_tasks, seen.seconds
    if not tasks or not seconds or tasks.count > 1 or tasks.longest_seconds < max(NOTABLE_SECONDS, 0.4 * seconds):
        return
    evidence = f"the one reducer takes {seen.about}{duration(tasks.longest_seconds)} of the job's {duration(seconds)}"
    hot_share = seen.hottest_key_share
    with_hot_key = f"{evidence}, and one key holds about {hot_share:.0%} of its records"
    if hot_share > DOMINANT_SHARE:
        advice = "more reducers cannot divide a key: combine its values in the maps, or give it a random suffix"
        yield Found(
            with_hot_key,
            f"{advice} and merge the parts in a second job",
            loss=losses.of_wait(seen, tasks.longest_seconds / 2),
        )
        return
    changes = seen.decision.plan.advised if seen.decision else ()
    advised = (int(change.after) for change in changes if change.name == settings.REDUCERS)
    count = next(advised, max(2, math.ceil(tasks.longest_seconds / REDUCER_SECONDS)))
    useful_count = math.ceil(round(1 / hot_share, 6)) if hot_share else count
    useful_count = min(count, useful_count)
    yield Found(
        with_hot_key if useful_count < count else evidence,
        "use more, if nothing depends on there being one output file, a total or a top N",
        seen.for_reducers(useful_count),
        losses.of_wait(seen, tasks.longest_seconds * (1 - 1 / useful_count)),
    )
