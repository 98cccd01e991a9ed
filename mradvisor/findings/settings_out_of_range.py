"""A value that Hadoop cannot read, or that fails a task."""

from collections.abc import Iterator

from mradvisor.findings.seen import HEAP_SHARE, Found, Seen
from mradvisor.model import settings
from mradvisor.model.job import Task


def find(seen: Seen) -> Iterator[Found]:
    job = seen.job
    for name, value in seen.values.items():
        if name in settings.TABLE and (fault := settings.TABLE[name].fault(value)):
            yield Found(f"{name} is {value!r}, but must be {fault.wanted}", "correct it", {name: fault.nearest})
    segment, merge = job.number(settings.SHUFFLE_SEGMENT_SHARE), job.number(settings.SHUFFLE_MERGE_SHARE)
    if seen.execution.reducers and segment >= merge:
        yield Found(
            f"{settings.SHUFFLE_SEGMENT_SHARE} is {segment}, but must be below the merge's {merge}",
            "lower it, or every reducer fails",
            {settings.SHUFFLE_SEGMENT_SHARE: round(merge / 2, 2)},
        )
    if not seen.in_containers:
        return
    tasks: tuple[Task, ...] = ("map", "reduce") if seen.execution.reducers else ("map",)
    cluster = seen.decision.cluster if seen.decision else None
    for task in tasks:
        container, heap = job.container_mb(task), job.heap_mb(task)
        if heap > container:
            evidence = f"the {task} heap of {heap:,} MB is larger than its {container:,} MB container"
            yield Found(
                evidence, "enlarge the container, or YARN kills the task", seen.sized(task, heap / HEAP_SHARE, heap)
            )
        if cluster and container > cluster.container_max_mb and not seen.outcome.failure:
            evidence = f"a {task} task asks for {container:,} MB, above the scheduler's {cluster.container_max_mb:,}"
            yield Found(evidence, "ask for less", seen.sized(task, cluster.container_max_mb // 512 * 512))
    sort_mb, heap = job.number(settings.SORT_MB), job.heap_mb("map")
    if seen.execution.reducers and sort_mb > 0.9 * heap and not seen.outcome.failure:
        evidence = f"a sort buffer of {sort_mb:,.0f} MB does not fit a map's heap of {heap:,} MB"
        yield Found(evidence, "make it a quarter of the heap", {settings.SORT_MB: heap // 4})
