"""A task that works for a few seconds spends most of its time starting."""

from collections.abc import Iterator

from mradvisor.findings import losses, resplitting
from mradvisor.findings.input_small_files import FEWER
from mradvisor.findings.seen import Found, Seen
from mradvisor.model.units import duration, plural

START_SHARE = 0.3


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks_in_containers():
        start_seconds, count = losses.start_seconds(seen, task), losses.enough_tasks(seen, task)
        if task == "map" and seen.setup.splitting != "combined":
            count = max(count, seen.setup.files)  # A larger split size cannot join files; input_small_files can.
        is_short = start_seconds * tasks.count >= START_SHARE * tasks.total_seconds
        if seen.count_is_ours(task) or not is_short or tasks.count < FEWER * count:
            continue
        evidence = f"{tasks.count:,} {task} tasks take {seen.about}{duration(tasks.median_seconds)} each, "
        evidence += f"of which about {duration(min(start_seconds, tasks.median_seconds))} is their start"
        advice = f"use {plural(count, 'task')}"
        loss = losses.of_work(seen, task, (tasks.count - count) * start_seconds)
        if task == "reduce":
            yield Found(evidence, f"{advice}, which makes as many files", seen.for_reducers(count), loss)
        elif seen.setup.files < tasks.count:
            # The split size holds for each file, so that a size for `count` maps would still cut the larger ones.
            yield Found(
                evidence, *resplitting.cure(seen, losses.enough_tasks(seen, task), advice, are_smaller=False), loss
            )
