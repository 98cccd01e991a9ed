"""A setting that the job makes, and that another one overrules."""

import math
from collections.abc import Iterator

from mradvisor.findings import sizing
from mradvisor.findings.seen import Found, Seen
from mradvisor.model import footprint, settings
from mradvisor.model.job import HIDDEN, Task


def _needs_room_beside_heap(seen: Seen, task: Task) -> bool:
    tasks = seen.of_kind(task)
    has_used_it = tasks and tasks.peak_mb > seen.job.heap_mb(task) + footprint.DEFAULT_OUTSIDE_MB
    return bool(has_used_it or seen.setup.runs_children or seen.outcome.failure)


def find(seen: Seen) -> Iterator[Found]:
    job, chosen = seen.job, set(seen.setup.chosen)
    for name in sorted(chosen.intersection(seen.setup.final)):
        yield Found(f"the site marks {name} final, so tasks do not see the job's value", "remove it, or ask the site")
    for name in settings.MAP_OPTIONS, settings.REDUCE_OPTIONS:
        unseen = set(job.text(settings.CHILD_OPTIONS).split()).difference(job.text(name).split())
        if settings.CHILD_OPTIONS in chosen and name in seen.setup.values and unseen:
            joined = f"{seen.setup.values[name]} {job.text(settings.CHILD_OPTIONS)}"
            # A heap among them would then overrule the one that these tasks have.
            can_be_pasted = HIDDEN not in joined and "-Xmx" not in job.text(settings.CHILD_OPTIONS)
            yield Found(
                f"{name} is set, so those tasks never see the job's {settings.CHILD_OPTIONS}",
                "move the options there",
                {name: joined} if can_be_pasted else {},
            )
    least, most = job.number(settings.MIN_SPLIT), job.number_or(settings.MAX_SPLIT, 0)
    is_old_api = not job.flag(settings.NEW_API) and seen.setup.splitting == "sized"
    if settings.MAX_SPLIT in chosen and most:
        if least > most:
            evidence = f"the least split size, {least:,.0f}, overrules the greatest, {most:,.0f}"
            yield Found(evidence, "lower the least", {settings.MIN_SPLIT: 1})
        elif is_old_api and seen.execution.input_bytes > 1.1 * most * seen.maps:
            yield Found(
                f"the old API and streaming ignore {settings.MAX_SPLIT}",
                "ask for a number of maps",
                {settings.MAPS_HINT: math.ceil(seen.execution.input_bytes / most)},
            )
    tasks: tuple[Task, ...] = ("map", "reduce") if seen.in_containers else ()
    for task in tasks:
        container, heap = job.container_mb(task), job.heap_mb(task)
        usual, overruling = settings.TASK_MB[task], job.memory_resource_key(task)
        if overruling and usual in chosen and job.required_mb(task) != container:
            evidence = f"{overruling} makes the {task} container {container:,} MB, whatever {usual} says"
            yield Found(evidence, "set that key", sizing.sized(seen, task, job.required_mb(task)))
        elif usual in chosen and heap < 0.4 * container and not _needs_room_beside_heap(seen, task):
            evidence = f"the {task} container is {container:,} MB, but -Xmx keeps the heap at {heap:,} MB"
            yield Found(
                evidence, "raise the heap with it", sizing.with_heap(seen, task, round(container * sizing.HEAP_SHARE))
            )
