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


def find(seen: Seen) -> Iterator[Found]:
    has_started = seen.counters["TOTAL_LAUNCHED_MAPS"] or seen.outcome.state == "SUCCEEDED"
    if not seen.in_containers or seen.outcome.failure or has_started:
        return
    if seen.cluster:
        yield from _for_cores(seen, seen.cluster)
        evidence = _of_master(seen, seen.cluster) or next(iter(_of_tasks(seen, seen.cluster).values()), None)
        if evidence:
            values = _cure(seen, seen.cluster)
            advice = (
                "ask for what fits" if values else "no smaller size fits either: use a larger queue, or larger nodes"
            )
            yield Found(evidence, advice, values, is_fatal=True)
    elif seen.outcome.state == "KILLED" and seen.maps and (seen.outcome.master_seconds or 0) >= STUCK_SECONDS:
        yield Found(
            f"its master of {seen.granted_mb('master'):,} MB waited {duration(seen.outcome.master_seconds or 0)} for "
            f"a first map of {seen.granted_mb('map'):,} MB",
            "unless the cluster was full, the two do not fit its nodes or its queue together: ask for less; "
            "`mradvisor advise` says how much fits",
        )


def _for_cores(seen: Seen, cluster: Cluster) -> Iterator[Found]:
    """The scheduler's maximum is at most what the largest node has, and may be less."""
    most = max((group.vcores for group in cluster.groups), default=0)
    names = [settings.CORES[jvm] for jvm in ("master", *seen.kinds)]
    if too_many := [name for name in names if seen.job.number(name) > most > 0]:
        evidence = f"{too_many[0]} is {seen.job.number(too_many[0]):.0f}, and no node has more than {most} vcores"
        yield Found(evidence, "ask for one, which any scheduler grants", dict.fromkeys(too_many, 1), is_fatal=True)


def _of_master(seen: Seen, cluster: Cluster) -> str | None:
    master_mb, queue = cluster.rounded_mb(seen.job.container_mb("master")), cluster.queue
    asks = f"the master asks for {master_mb:,} MB"
    if master_mb > cluster.container_max_mb:
        return f"{asks}, above the scheduler's maximum of {cluster.container_max_mb:,}"
    if queue.masters_limit_mb and master_mb > queue.masters_limit_mb and not queue.admits_first_master:
        return f"{asks}, above the {queue.masters_limit_mb:,} that its queue has for masters"
    return None


def _of_tasks(seen: Seen, cluster: Cluster) -> dict[Task, str]:
    job = seen.job
    master_mb = cluster.rounded_mb(job.container_mb("master"))
    sizes_mb = {task: cluster.rounded_mb(job.container_mb(task)) for task in seen.kinds}
    if job.flag(settings.UBER) and max(sizes_mb.values()) <= master_mb:
        return {}  # They may run in the master.
    return {
        task: f"a {task} task asks for {size_mb:,} MB, {obstacle}"
        for task, size_mb in sizes_mb.items()
        if (obstacle := _obstacle(cluster, master_mb, size_mb))
    }


def _obstacle(cluster: Cluster, master_mb: int, task_mb: int) -> str | None:
    if task_mb > cluster.container_max_mb:
        return f"above the scheduler's maximum of {cluster.container_max_mb:,}"
    beside = f"which does not fit beside the master's {master_mb:,} MB"
    if not cluster.nodes_can_hold(master_mb, task_mb):
        return f"{beside} on {'the one node' if cluster.nodes == 1 else 'any node'}, so the job would wait for ever"
    if cluster.queue.maximum_mb and master_mb + task_mb > cluster.queue.maximum_mb:
        return f"{beside} in the queue's {cluster.queue.maximum_mb:,} MB, so the job would wait for ever"
    return None


def _cure(seen: Seen, cluster: Cluster) -> sizing.Values:
    """Cut the master first, if it is too large itself or leaves a task less than the usual size."""
    values: sizing.Values = {}
    usable_mb = min(settings.PLAIN_CONTAINER_MB, max(map(seen.granted_mb, seen.kinds)))
    if _of_master(seen, cluster) or sizing.most_mb(seen, "map") < usable_mb:
        # It gets what the tasks leave, but no less than its default or half of all the room.
        fair_mb = min(settings.default(settings.MASTER_MB), cluster.sure_room_mb(0) / 2)
        least_mb = sizing.granted_within(cluster, min(fair_mb, sizing.masters_limit_mb(cluster)))
        master_mb = int(min(seen.granted_mb("master"), max(least_mb, sizing.most_mb(seen, "master"))))
        if not master_mb:
            return {}
        values = sizing.exactly(seen, "master", master_mb)
        seen = seen.with_values(values)
    for task in _of_tasks(seen, cluster):
        if not (of_task := sizing.sized(seen, task, seen.job.container_mb(task))):
            return {}
        values |= of_task
    return values
