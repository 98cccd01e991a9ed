"""Tasks hold memory that they never use, and that other tasks could."""

import math
from collections.abc import Iterator

from mradvisor.findings import sizing
from mradvisor.findings.seen import Found, Loss, Seen
from mradvisor.findings.sizing import HEAP_SHARE, STEP_MB
from mradvisor.model import footprint, settings
from mradvisor.model.job import Task
from mradvisor.model.outcome import Tasks


def heap_and_container_mb(seen: Seen, task: Task, tasks: Tasks) -> tuple[int, int]:
    """Size the task for a default collector, which it has when it runs without us."""
    job = seen.job
    sort_mb = job.number(settings.SORT_MB) if task == "map" and seen.execution.reducers else 0
    held_mb = footprint.held_mb(tasks.peak_mb, sort_mb)
    own_sort_mb = seen.execution.as_job(tuned=False).number(settings.SORT_MB) if sort_mb else 0
    heap_mb = footprint.heap_mb(held_mb, max(sort_mb, own_sort_mb), serial=False)
    scripts_mb = footprint.HEADROOM * held_mb if seen.setup.runs_children else 0
    needed_mb = footprint.container_mb(heap_mb + footprint.outside_mb(task, heap_mb, serial=False) + scripts_mb)
    is_step_known = settings.SMALLEST_CONTAINER_MB in seen.values or needed_mb < settings.PLAIN_CONTAINER_MB
    step_mb = max(STEP_MB, job.number(settings.SMALLEST_CONTAINER_MB) if is_step_known else 0)
    return heap_mb, int(math.ceil(needed_mb / step_mb) * step_mb)


def find(seen: Seen) -> Iterator[Found]:
    if seen.outcome.state != "SUCCEEDED":
        return
    for task, tasks in seen.tasks_in_containers():
        own_mb, name = seen.granted_mb(task), settings.TASK_MB[task]
        # Hadoop's own default is nobody's mistake.
        is_asked_for = seen.job.container_mb(task) > settings.PLAIN_CONTAINER_MB or name in seen.setup.chosen
        if name in seen.changed or not is_asked_for or not tasks.peak_mb:
            continue
        heap_mb, container_mb = heap_and_container_mb(seen, task, tasks)
        if container_mb + STEP_MB > own_mb:
            continue
        saved_mb_seconds = (own_mb - container_mb) * (tasks.total_seconds + tasks.waiting_seconds)
        # Hadoop's share of a small container leaves the JVM too little beside it, and scripts need their part.
        needs_heap = seen.setup.runs_children or container_mb < settings.PLAIN_CONTAINER_MB
        yield Found(
            f"no {task} task used more than {tasks.peak_mb:,} MB of its {own_mb:,} MB container",
            f"ask for {container_mb:,} MB, if no task's input will grow; that frees {1 - container_mb / own_mb:.0%} "
            f"of their memory, or {saved_mb_seconds / 1024:,.0f} GB-seconds a run",
            sizing.exactly(seen, task, container_mb, min(heap_mb, container_mb * HEAP_SHARE) if needs_heap else None),
            Loss(mb_seconds=saved_mb_seconds),
        )
