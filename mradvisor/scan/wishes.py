"""Finds the values that a run took from the site's files, and those that would have suited it."""

import math
from collections.abc import Iterator, Sequence

from mradvisor.findings import container_oversized
from mradvisor.findings.seen import Seen
from mradvisor.model import settings
from mradvisor.model.job import Task
from mradvisor.model.report import Finding
from mradvisor.model.scanned import Wish

# Cures that do other jobs no harm.
FOR_ALL = (
    *(settings.SLOW_START, settings.SORT_FACTOR, settings.COMPRESS),
    *(settings.PARALLEL_COPIES, settings.SHUFFLE_SHARE),
)
TASKS: tuple[Task, ...] = "map", "reduce"


def of(seen: Seen, found: Sequence[Finding]) -> Iterator[Wish]:
    if not seen.execution.engine:  # Its settings are not known.
        return
    for finding in found:
        for name in filter(finding.values.__contains__, FOR_ALL):
            if _is_inherited(seen, name):
                has = seen.job.flag(name) if name == settings.COMPRESS else seen.job.number(name)
                wants = 1.0 if name == settings.COMPRESS else float(finding.values[name])
                yield Wish(name, float(has), wants, finding.wasted_mb_seconds)
    for task in TASKS if seen.in_containers else ():
        names = settings.TASK_MB[task], settings.TASK_OPTIONS[task], settings.CHILD_OPTIONS
        is_sites = _is_inherited(seen, *names) and not seen.job.memory_resource_key(task)
        if is_sites and (wish := _for_memory(seen, task, found)):
            yield wish


def _is_inherited(seen: Seen, *names: str) -> bool:
    return not any(name in seen.setup.chosen or name in seen.changed for name in names)


def _for_memory(seen: Seen, task: Task, found: Sequence[Finding]) -> Wish | None:
    name, tasks, has_mb = settings.TASK_MB[task], seen.of_kind(task), seen.granted_mb(task)
    held_mb_seconds = has_mb * (tasks.total_seconds + tasks.waiting_seconds) if tasks else 0.0
    advised_mb = max((int(finding.values.get(name, 0)) for finding in found), default=0)
    if advised_mb > has_mb:
        return Wish(name, has_mb, advised_mb, held_mb_seconds)
    if not tasks or seen.outcome.state != "SUCCEEDED":
        return None
    needed_mb = math.inf
    # A script shares the container with a heap of 80% of it, and a task with no peak may need anything.
    if tasks.peak_mb and not seen.setup.runs_children and not seen.outcome.failure:
        needed_mb = container_oversized.heap_and_container_mb(seen, task, tasks)[1]
    return Wish(name, has_mb, min(has_mb, needed_mb), held_mb_seconds)
