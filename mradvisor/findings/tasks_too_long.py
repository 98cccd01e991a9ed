"""A long task is slow to retry, and leaves the rest of the cluster idle at the end."""

import math
from collections.abc import Iterator

from mradvisor.findings import losses, resplitting
from mradvisor.findings.seen import Found, Seen
from mradvisor.model.units import duration

LONG_SECONDS, GOOD_SECONDS = 900, 300


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks():
        if seen.count_is_ours(task) or tasks.median_seconds < LONG_SECONDS or (task == "reduce" and tasks.count == 1):
            continue
        count = math.ceil(tasks.total_seconds / GOOD_SECONDS)
        evidence = f"the median {task} task takes {seen.about}{duration(tasks.median_seconds)}"
        advice = f"use {count:,} tasks of about {duration(GOOD_SECONDS)}"
        loss = losses.of_wait(seen, tasks.median_seconds - GOOD_SECONDS)
        if task == "map":
            yield Found(evidence, *resplitting.cure(seen, count, advice, are_smaller=True), loss)
        else:
            yield Found(evidence, f"{advice}, which makes as many files", seen.for_reducers(count), loss)
