"""The job's one reducer takes most of its time, while the rest of the cluster idles."""

import math
from collections.abc import Iterator

from mradvisor.findings.seen import NOTABLE_SECONDS, Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration

REDUCER_SECONDS = 120


def find(seen: Seen) -> Iterator[Found]:
    tasks, seconds = seen.outcome.reduce_tasks, seen.outcome.seconds
    if not tasks or not seconds or tasks.count > 1 or tasks.longest_seconds < max(NOTABLE_SECONDS, 0.4 * seconds):
        return
    count = max(2, math.ceil(tasks.longest_seconds / REDUCER_SECONDS))
    count = min(count, max(2, tasks.keys_beside_most_records or count))
    changes = seen.decision.plan.advised if seen.decision else ()
    advised = (int(change.after) for change in changes if change.name == settings.REDUCERS)
    yield Found(
        f"the one reducer takes {seen.about}{duration(tasks.longest_seconds)} of the job's {duration(seconds)}",
        "use more, if nothing depends on there being one output file, a total or a top N",
        {settings.REDUCERS: next(advised, count)},
    )
