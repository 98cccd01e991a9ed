"""Gives the settings for a container of another size: legal, and no larger than the cluster can really grant."""

import math
import re

from mradvisor.findings.seen import Seen
from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Jvm, Task, heap_mb

# Of a container, in the sizes that we advise.
HEAP_SHARE = settings.default(settings.HEAP_SHARE)
STEP_MB = 512
# A JVM does not start if one of these is above its heap.
WITHIN_HEAP = re.compile(r"(?:-Xm[sn]|-XX:(?:Initial|Min)HeapSize=|-XX:(?:Max)?NewSize=)(\w+)")
SETS_HEAP = "-Xmx", "-XX:MaxHeapSize="

Values = dict[str, object]


def most_mb(seen: Seen, jvm: Jvm) -> float:
    """Give the largest request that is sure to run beside the job's other container.

    A history names no node, so the scheduler's maximum is taken to be all of the only one.
    """
    other_mb = max(map(seen.granted_mb, seen.kinds)) if jvm == "master" else seen.granted_mb("master")
    if jvm == "master" and seen.outcome.uber:
        other_mb = 0
    if cluster := seen.cluster:
        limit_mb = masters_limit_mb(cluster) if jvm == "master" else math.inf
        return granted_within(cluster, min(limit_mb, cluster.sure_room_mb(other_mb)))
    maximum_mb = _maximum_in_history(seen, jvm)
    if maximum_mb == math.inf:
        return maximum_mb
    step_mb = max(1, int(seen.job.number(settings.SMALLEST_CONTAINER_MB)))
    # Two containers that have run at once show that there is room for both.
    has_run = seen.granted_mb(jvm) <= maximum_mb and _has_started_tasks(seen)
    return max((maximum_mb - other_mb) // step_mb * step_mb, seen.granted_mb(jvm) if has_run else 0)


def masters_limit_mb(cluster: Cluster) -> float:
    queue = cluster.queue
    return queue.masters_limit_mb if queue.masters_limit_mb and not queue.admits_first_master else math.inf


def granted_within(cluster: Cluster, room_mb: float) -> int:
    """Give the largest request that the scheduler does not round up past the room, or 0."""
    step_mb = max(1, cluster.container_step_mb or cluster.container_min_mb)
    request_mb = int(room_mb // step_mb * step_mb)
    return request_mb if request_mb > 0 and cluster.rounded_mb(request_mb) <= room_mb else 0


def _has_started_tasks(seen: Seen) -> bool:
    failure = seen.outcome.failure
    return bool(seen.outcome.map_tasks or (failure and failure.task != "master" and not failure.limit_mb))


def _maximum_in_history(seen: Seen, jvm: Jvm) -> float:
    failure = seen.outcome.failure
    if failure and failure.limit_mb:
        return failure.limit_mb
    stated = [
        seen.job.number(name) for name in (settings.LARGEST_CONTAINER_MB, settings.NODE_MB) if name in seen.values
    ]
    maximum_mb = min((size_mb for size_mb in stated if size_mb > 0), default=math.inf)
    # The job has the gateway's copy of these, which a larger container that ran shows to be out of date.
    return math.inf if seen.granted_mb(jvm) > maximum_mb else maximum_mb


def sized(seen: Seen, jvm: Jvm, container_mb: float, new_heap_mb: float | None = None) -> Values:
    """Give the settings for about that size, or none if nothing fits. A heap that was set by hand is set again."""
    wanted_mb = math.ceil(max(container_mb, 1.1 * (new_heap_mb or 0)) / STEP_MB) * STEP_MB
    container_mb = int(min(wanted_mb, most_mb(seen, jvm)))
    if container_mb <= 0:
        return {}
    if new_heap_mb and container_mb < wanted_mb:
        new_heap_mb = min(new_heap_mb, container_mb * HEAP_SHARE)
    return exactly(seen, jvm, container_mb, new_heap_mb)


def exactly(seen: Seen, jvm: Jvm, container_mb: int, new_heap_mb: float | None = None) -> Values:
    job = seen.job
    values: Values = {settings.MASTER_MB if jvm == "master" else settings.TASK_MB[jvm]: container_mb}
    if overruling := job.memory_resource_key(jvm):
        values[overruling] = container_mb
    if new_heap_mb or job.set_heap_mb(jvm) or jvm == "master":
        new_heap_mb = new_heap_mb or container_mb * HEAP_SHARE
        values |= with_heap(seen, jvm, round(new_heap_mb))
    return values | _sort_buffer_within(seen, jvm, new_heap_mb or container_mb * job.number(settings.HEAP_SHARE))


def grown(seen: Seen, jvm: Jvm, container_mb: float, new_heap_mb: float | None = None) -> Values:
    """Give no settings if the cluster has no larger container."""
    return sized(seen, jvm, container_mb, new_heap_mb) if most_mb(seen, jvm) > seen.granted_mb(jvm) else {}


def with_heap(seen: Seen, jvm: Jvm, new_heap_mb: int) -> Values:
    def stays(option: str) -> bool:
        within = WITHIN_HEAP.fullmatch(option)
        return not option.startswith(SETS_HEAP) and not (within and heap_mb(f"-Xmx{within[1]}") >= new_heap_mb)

    others = filter(stays, seen.job.text(seen.job.options_key(jvm)).split())
    name = settings.MASTER_OPTIONS if jvm == "master" else settings.TASK_OPTIONS[jvm]
    return {name: " ".join([*others, f"-Xmx{new_heap_mb}m"])}


def smaller_heap(seen: Seen, jvm: Jvm, new_heap_mb: int) -> Values:
    return with_heap(seen, jvm, new_heap_mb) | _sort_buffer_within(seen, jvm, new_heap_mb)


def _sort_buffer_within(seen: Seen, jvm: Jvm, new_heap_mb: float) -> Values:
    has_buffer = jvm == "map" and seen.execution.reducers
    shrinks = has_buffer and new_heap_mb < seen.job.heap_mb("map")
    return sort_buffer(new_heap_mb) if shrinks and seen.job.number(settings.SORT_MB) > 0.7 * new_heap_mb else {}


def sort_buffer(of_heap_mb: float) -> Values:
    """Make it a quarter of the heap."""
    return {settings.SORT_MB: int(min(settings.TABLE[settings.SORT_MB].most, max(1, of_heap_mb // 4)))}


def heap_of(seen: Seen, task: Task) -> int:
    """Give the heap that the task runs in, which in uber mode is the master's and in local mode the driver's."""
    if seen.job.is_local:
        return seen.cluster.node_mb if seen.cluster else 0
    return seen.job.master_heap_mb if seen.outcome.uber else seen.job.heap_mb(task)
