"""A task that works for a few seconds spends most of its time starting."""

import math
from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration

MANY_TASKS, SHORT_SECONDS, GOOD_SECONDS = 20, 10, 60


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks_in_containers():
        if seen.count_is_ours(task):
            continue
        # A larger split size cannot join files; input_small_files has that case.
        one_a_file = task == "map" and seen.setup.files >= tasks.count
        if tasks.count >= MANY_TASKS and tasks.median_seconds < SHORT_SECONDS and not one_a_file:
            count = math.ceil(tasks.total_seconds / GOOD_SECONDS) or 1
            for_maps = {settings.MIN_SPLIT: math.ceil(seen.execution.input_bytes / count)}
            yield Found(
                f"{tasks.count:,} {task} tasks take {seen.about}{duration(tasks.median_seconds)} each",
                f"use {count:,} tasks of about {duration(GOOD_SECONDS)}",
                for_maps if task == "map" else {settings.REDUCERS: count},
            )
