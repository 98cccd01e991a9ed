"""A job that YARN refuses, or whose master waits for ever for a task's container."""

from collections.abc import Iterator

from mradvisor.findings import sizing
from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Task
from mradvisor.model.units import duration

# A master that has had no container for this long was not just beginning.
STUCK_SECONDS = 60
# What a master needs for a job of a few thousand tasks.
SMALL_MASTER_MB = 1024


def find(seen: Seen) -> Iterator[Found]:
    if not seen.in_containers or seen.outcome.failure or seen.counters["TOTAL_LAUNCHED_MAPS"]:
        return
    if seen.cluster:
        found = _of_master(seen, seen.cluster) or _of_tasks(seen, seen.cluster)
        if found and seen.outcome.state != "SUCCEEDED":
            yield found._replace(is_fatal=True)
    elif seen.outcome.state == "KILLED" and seen.maps and (seen.outcome.master_seconds or 0) >= STUCK_SECONDS:
        yield Found(
            f"its master of {seen.granted_mb('master'):,} MB waited {duration(seen.outcome.master_seconds or 0)} for "
            f"a first map of {seen.granted_mb('map'):,} MB",
            "unless the cluster was full, the two do not fit its nodes or its queue together: ask for less; "
            "`mradvisor advise` says how much fits",
        )


def _of_master(seen: Seen, cluster: Cluster) -> Found | None:
    master_mb, queue = cluster.rounded_mb(seen.job.container_mb("master")), cluster.queue
    if master_mb > cluster.container_max_mb:
        limit = f"the scheduler's maximum of {cluster.container_max_mb:,}"
    elif queue.masters_limit_mb and master_mb > queue.masters_limit_mb and not queue.admits_first_master:
        limit = f"the {queue.masters_limit_mb:,} that its queue has for masters"
    else:
        return None
    values = sizing.sized(seen, "master", master_mb)
    return Found(f"the master asks for {master_mb:,} MB, above {limit}", _advice(values), values)


def _of_tasks(seen: Seen, cluster: Cluster) -> Found | None:
    job = seen.job
    master_mb = cluster.rounded_mb(job.container_mb("master"))
    tasks: list[Task] = ["map", "reduce"] if seen.execution.reducers else ["map"]
    sizes_mb = {task: cluster.rounded_mb(job.container_mb(task)) for task in tasks}
    if job.flag(settings.UBER) and max(sizes_mb.values()) <= master_mb:
        return None  # They may run in the master.
    obstacles = {task: _obstacle(cluster, master_mb, size_mb) for task, size_mb in sizes_mb.items()}
    if not (too_large := [task for task in tasks if obstacles[task]]):
        return None
    values: sizing.Values = {}
    if master_mb > 2 * SMALL_MASTER_MB and cluster.sure_room_mb(master_mb) < min(master_mb, *sizes_mb.values()):
        values = sizing.sized(seen, "master", master_mb) if sizing.most_mb(seen, "master") >= SMALL_MASTER_MB else {}
    if not values:
        values = _smaller_tasks(seen, too_large)
    first = too_large[0]
    return Found(f"a {first} task asks for {sizes_mb[first]:,} MB, {obstacles[first]}", _advice(values), values)


def _smaller_tasks(seen: Seen, tasks: list[Task]) -> sizing.Values:
    """Make the master smaller too, where it leaves a task no useful room."""
    values: sizing.Values = {}
    if sizing.most_mb(seen, "map") < sizing.STEP_MB and seen.granted_mb("master") > sizing.STEP_MB:
        assert seen.cluster
        half_mb = seen.cluster.sure_room_mb(0) // 2 // sizing.STEP_MB * sizing.STEP_MB
        master_mb = min(SMALL_MASTER_MB, half_mb)
        if not master_mb:
            return {}
        values = sizing.exactly(seen, "master", master_mb)
        seen = seen.with_values(values)
    for task in tasks:
        if not (of_task := sizing.sized(seen, task, seen.job.container_mb(task))):
            return {}
        values |= of_task
    return values


def _obstacle(cluster: Cluster, master_mb: int, task_mb: int) -> str | None:
    if task_mb > cluster.container_max_mb:
        return f"above the scheduler's maximum of {cluster.container_max_mb:,}"
    beside = f"which does not fit beside the master's {master_mb:,} MB"
    if not cluster.nodes_can_hold(master_mb, task_mb):
        return f"{beside} on {'the one node' if cluster.nodes == 1 else 'any node'}, so the job would wait for ever"
    if cluster.queue.limit_mb and master_mb + task_mb > cluster.queue.limit_mb:
        return f"{beside} in the queue's {cluster.queue.limit_mb:,} MB, so the job may wait for ever"
    return None


def _advice(values: sizing.Values) -> str:
    return "ask for what fits" if values else "no smaller size fits either: use a larger queue, or larger nodes"
