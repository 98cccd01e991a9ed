"""Finds the values that a run took from the site's files, and those that would have suited it."""

from collections.abc import Iterator, Sequence

from mradvisor.decide import containers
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


def needed_mb(seen: Seen, task: Task, found: Sequence[Finding]) -> int:
    """Give the container that the run's tasks would have been safe in, or 0 if the run does not show that."""
    tasks, has_mb, failure = seen.of_kind(task), seen.granted_mb(task), seen.outcome.failure
    advised_mb = max((int(finding.values.get(settings.TASK_MB[task], 0)) for finding in found), default=0)
    if not seen.in_containers or advised_mb > has_mb:
        return advised_mb
    if failure and failure.task == task and failure.cause in containers.MEMORY:
        return has_mb
    if not tasks or seen.outcome.state != "SUCCEEDED":
        return 0
    return min(has_mb, container_oversized.heap_and_container_mb(seen, task, tasks)[1]) if tasks.peak_mb else has_mb


def _for_memory(seen: Seen, task: Task, found: Sequence[Finding]) -> Wish | None:
    tasks, has_mb, wants_mb = seen.of_kind(task), seen.granted_mb(task), needed_mb(seen, task, found)
    if not wants_mb:
        return None
    if seen.setup.runs_children:  # Under a default, the heap takes 80% of the container that a script shares.
        wants_mb = max(wants_mb, has_mb)
    held_mb_seconds = has_mb * (tasks.total_seconds + tasks.waiting_seconds) if tasks else 0.0
    return Wish(settings.TASK_MB[task], has_mb, wants_mb, held_mb_seconds)
