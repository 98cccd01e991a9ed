"""Jobs that are started together all find the cluster empty, and would each be planned as if they had it alone."""

from msgspec.structs import replace

from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job


def added(cluster: Cluster, job: Job, started: int) -> Cluster:
    """Describe the cluster as it will be once so many other jobs run. Each is taken to ask for what this one does."""
    unseen = started - cluster.running_jobs
    if cluster.is_local or unseen <= 0:
        return cluster
    tasks_mb = max(len(job.splits) * job.container_mb("map"), job.reducers * job.container_mb("reduce"))
    memory_mb = sum(group.count * group.memory_mb for group in cluster.groups)
    share = unseen * (job.container_mb("master") + tasks_mb) / max(1, memory_mb)

    def used_mb(before_mb: int, of_mb: int) -> int:
        return max(before_mb, min(of_mb, round(before_mb + share * of_mb)))

    groups = [replace(group, used_mb=used_mb(group.used_mb, group.count * group.memory_mb)) for group in cluster.groups]
    return replace(cluster, groups=tuple(groups), used_mb=sum(group.used_mb for group in groups), running_jobs=started)
