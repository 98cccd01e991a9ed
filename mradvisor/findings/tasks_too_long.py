"""A long task is slow to retry, and leaves the rest of the cluster idle at the end."""

import math
from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration

LONG_SECONDS, GOOD_SECONDS = 900, 300


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks():
        if seen.count_is_ours(task):
            continue
        if tasks.median_seconds >= LONG_SECONDS and (task == "map" or tasks.count > 1):
            count = math.ceil(tasks.total_seconds / GOOD_SECONDS)
            for_maps = {settings.MAX_SPLIT: max(1, seen.execution.input_bytes // count)}
            yield Found(
                f"the median {task} task takes {seen.about}{duration(tasks.median_seconds)}",
                f"use {count:,} tasks of about {duration(GOOD_SECONDS)}",
                for_maps if task == "map" else {settings.REDUCERS: count},
            )
