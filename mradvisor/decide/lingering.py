"""Decides what a job does about the masters of its driver's earlier jobs, which stay for 5 s after their ends.

Such a master counts against its queue's limit for masters, so the next one may have to wait for it. And as it exits
it aborts its job, even one that succeeded (MRAppMasterShutdownHook). That deletes `_temporary` in the output folder,
where a later job into the same folder may by then have its work.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor.decide import rescue
from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job
from mradvisor.model.plan import Plan
from mradvisor.model.policy import Mode, Policy

# MRAppMaster.shutDownJob sleeps for 5 s, after it has stopped its services and before its JVM exits.
STAYS_SECONDS = 7.0
HISTORY_SERVER, NO_HISTORY_SERVER = "mapreduce.jobhistory.address", ("", "0.0.0.0:10020")


class Master(NamedTuple):
    job_id: str
    container_mb: int
    queues: frozenset[str]
    output: str
    can_leave: bool
    """Whether it has nothing left to do, once its job has succeeded, that the history server would not do."""


class Step(NamedTuple):
    job_id: str
    is_dismissed: bool
    is_awaited: bool


def master_of(job_id: str, job: Job, cluster: Cluster, policy: Policy, plan: Plan) -> Master:
    is_ours = policy.mode is Mode.TUNE and settings.MASTER_MB not in policy.forbid
    has_stand_in = job.text(HISTORY_SERVER) not in NO_HISTORY_SERVER
    return Master(
        job_id=job_id,
        container_mb=_master_mb(job, cluster, plan),
        queues=job.queues,
        output=job.text(settings.OUTPUT),
        can_leave=is_ours and has_stand_in and not job.text(rescue.NOTIFICATION),
    )


def _master_mb(job: Job, cluster: Cluster, plan: Plan) -> int:
    return cluster.rounded_mb(int(plan.values.get(settings.MASTER_MB, job.container_mb("master"))))


def _leaving_mb(job: Job, masters: Sequence[Master]) -> int:
    return sum(master.container_mb for master in masters if master.can_leave and master.queues == job.queues)


def without(cluster: Cluster, job: Job, masters: Sequence[Master]) -> Cluster:
    """Describe the queue as it will be once those masters have left that can be told to."""
    used_mb = max(0, cluster.queue.masters_used_mb - _leaving_mb(job, masters))
    return replace(cluster, queue=replace(cluster.queue, masters_used_mb=used_mb))


def steps(job: Job, cluster: Cluster, policy: Policy, plan: Plan, masters: Sequence[Master]) -> list[Step]:
    """Dismiss a master only where the job would wait for it. One that is only observed keeps plain Hadoop's timing."""
    if policy.mode is not Mode.TUNE:
        return []
    queue = cluster.queue
    used_mb = max(queue.masters_used_mb, _leaving_mb(job, masters))
    lacks_room = used_mb + _master_mb(job, cluster, plan) > (queue.masters_limit_mb or float("inf"))
    found = []
    for master in masters:
        is_awaited = bool(master.output) and master.output == job.text(settings.OUTPUT)
        is_in_the_way = is_awaited or (lacks_room and master.queues == job.queues)
        is_dismissed = is_in_the_way and master.can_leave
        if is_dismissed or is_awaited:
            found.append(Step(master.job_id, is_dismissed=is_dismissed, is_awaited=is_awaited))
    return found
