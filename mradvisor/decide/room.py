"""Works out how much of a cluster one job can have: containers, cores, links and disks."""

import math
from typing import NamedTuple

from mradvisor.model import settings
from mradvisor.model.cluster import THIS_MACHINE, Cluster, NodeGroup
from mradvisor.model.job import Job, Task

# Assumed where nothing has shown them. Servers are built in proportion: 10 Gbit/s and two dozen disks for 48 cores.
LINK_BYTES_PER_CORE_SECOND, DISK_BYTES_PER_CORE_SECOND = 26e6, 50e6
ONE_DISK_BYTES_PER_SECOND = 120e6
# Other jobs end and their containers come free, so they are taken to leave us at least this share.
LEAST_SHARE = 0.25


class Stage(NamedTuple):
    """Tasks of one kind. The seconds are those that each would take on a core of its own."""

    tasks: int
    mean_seconds: float
    longest_seconds: float
    at_once: int
    piled: int = 0
    """How many the scheduler puts on one node, if that is more than its share."""


class Room:
    def __init__(self, job: Job, cluster: Cluster) -> None:
        self._job, self._cluster = job, cluster
        alike = NodeGroup(
            count=cluster.nodes,
            memory_mb=cluster.node_mb,
            vcores=cluster.cores_per_node,
            cores=cluster.cores_per_node,
            used_mb=cluster.used_mb,
        )
        self._groups = cluster.groups or (alike,)
        self.nodes = sum(group.count for group in self._groups)
        self.memory_mb = max(1, sum(group.count * group.memory_mb for group in self._groups))
        self.used_share = self._used_share()
        self.cores_per_node = cluster.mean_cores
        self.cores = max(min(1.0, self.cores_per_node), self.nodes * self.cores_per_node * self._own_share())
        """What the job's tasks can use at once, beside other jobs and within its queue."""
        self.core_speed = min(1.0, self.cores_per_node)
        """Below 1 where a quota keeps even one thread from a whole core."""
        self.threads = max(1, round(self.cores / self.core_speed))
        """How many busy tasks fill those cores."""
        self._slots: dict[tuple[Task, int, int], int] = {}

    def _used_share(self) -> float:
        queue = self._cluster.queue
        of_cluster = sum(group.used_mb for group in self._groups) / self.memory_mb
        return max(of_cluster, queue.used_mb / queue.limit_mb if queue.limit_mb else 0.0)

    def _own_share(self) -> float:
        queue = self._cluster.queue
        free_mb = self._left(self.memory_mb, sum(group.used_mb for group in self._groups))
        allowed_mb = self._left(queue.limit_mb, queue.used_mb) if queue.limit_mb else free_mb
        return min(free_mb, allowed_mb) / self.memory_mb

    def _left(self, whole: float, taken: float) -> float:
        """Give what others leave. On a cluster that is not busy they are mostly masters, and soon gone."""
        return max(whole * LEAST_SHARE, whole - taken) if self.is_busy else whole

    @property
    def is_busy(self) -> bool:
        """Say whether a larger container would wait for room, or take it from another job."""
        return self.used_share > 0.5

    @property
    def away_share(self) -> float:
        """Give the share of what tasks send each other that crosses a link."""
        return 0.0 if self._cluster.cores_from == THIS_MACHINE else 1 - 1 / self.nodes

    @property
    def link_bytes_per_second(self) -> float:
        return self._cluster.link_bytes_per_second or LINK_BYTES_PER_CORE_SECOND * self.cores_per_node

    @property
    def disk_bytes_per_second(self) -> float:
        return self._cluster.disk_bytes_per_second or DISK_BYTES_PER_CORE_SECOND * max(2.0, self.cores_per_node)

    @property
    def disks_per_node(self) -> float:
        return max(1.0, self.disk_bytes_per_second / ONE_DISK_BYTES_PER_SECOND)

    @property
    def largest_master_mb(self) -> int:
        """Give the most that a master can have without waiting for other jobs to end."""
        largest_node_mb = max(group.memory_mb for group in self._groups)
        in_queue_mb = self._cluster.queue.limit_mb or largest_node_mb
        return int(min(self._cluster.container_max_mb, largest_node_mb, in_queue_mb, self._left_for_masters_mb))

    @property
    def _left_for_masters_mb(self) -> float:
        queue = self._cluster.queue
        if not queue.masters_limit_mb or (queue.admits_first_master and not queue.masters_used_mb):
            return math.inf
        return queue.masters_limit_mb - queue.masters_used_mb

    @property
    def largest_container_mb(self) -> int:
        """Give the most that a task can have wherever the job's own master lands."""
        return self._cluster.sure_room_mb(self._cluster.rounded_mb(self._job.container_mb("master")))

    def has_spare_core(self, running: int) -> bool:
        """Say whether each of so many tasks has a second core on its node, for its JVM's own threads."""
        return self.cores_per_node >= 2 and 2 * running <= self.cores

    def nodes_for(self, tasks: int) -> int:
        """Count the nodes that so many tasks are spread over."""
        return max(1, min(tasks, self.nodes))

    def master_waits(self, master_mb: int) -> bool:
        return master_mb > self._left_for_masters_mb

    def slots(self, task: Task, container_mb: int, master_mb: int) -> int:
        """Count the tasks that can run at once."""
        key = task, container_mb, master_mb
        if key not in self._slots:
            self._slots[key] = max(1, int(min(self._on_nodes(*key), self._in_queue(*key), self._by_setting(task))))
        return self._slots[key]

    def _on_nodes(self, task: Task, container_mb: int, master_mb: int) -> float:
        def fitting(group: NodeGroup, beside_master: bool) -> int:
            by_memory = max(0, group.memory_mb - master_mb * beside_master) // container_mb
            if not self._cluster.queue.counts_vcores:
                return by_memory
            return min(by_memory, (group.vcores - beside_master) // self._vcores(task))

        fit = sum(group.count * fitting(group, False) for group in self._groups)
        fit -= max(fitting(group, False) - fitting(group, True) for group in self._groups)
        return self._left(fit, sum(group.used_mb for group in self._groups) / container_mb)

    def _in_queue(self, task: Task, container_mb: int, master_mb: int) -> float:
        queue, limits = self._cluster.queue, [math.inf]
        if queue.limit_mb:
            limits.append((self._left(queue.limit_mb, queue.used_mb) - master_mb) / container_mb)
        if queue.limit_vcores and queue.counts_vcores:
            limits.append((queue.limit_vcores - 1) / self._vcores(task))
        return min(limits)

    def _vcores(self, task: Task) -> int:
        return max(1, int(self._job.number(settings.CORES[task])))

    def _by_setting(self, task: Task) -> float:
        limit = self._job.number(settings.RUNNING[task])
        return limit if limit > 0 else math.inf

    def makespan(self, stage: Stage, crowding: float) -> float:
        """Time a stage. The scheduler fills nodes by their memory, and the tasks on a node share its cores."""
        if not stage.tasks:
            return 0.0
        running = min(stage.tasks, stage.at_once)
        if stage.tasks == running:
            # On a busy cluster, more tasks get no more than the job's share of the cores, and each costs a start.
            shared_seconds = stage.tasks * stage.mean_seconds / self.cores if self.is_busy else 0.0
            waves = (self._one_wave(stage, group, crowding) for group in self._likely_groups(running))
            return max(shared_seconds, *waves)
        cores = sum(group.count * self._cores_for(group, running) for group in self._groups)
        longest_seconds = stage.longest_seconds / self.core_speed
        if cores < running * self.core_speed:  # The cores are never idle, until the last tasks end on a few nodes.
            tail_seconds = (1 - 1 / self.nodes) * stage.mean_seconds / self.core_speed / 2
            return max(longest_seconds, stage.tasks * stage.mean_seconds * (1 + crowding) / cores + tail_seconds)
        return longest_seconds + (math.ceil(stage.tasks / running) - 1) * stage.mean_seconds / self.core_speed

    def _on_each(self, group: NodeGroup, running: int) -> float:
        return running * group.memory_mb / self.memory_mb

    def _free_cores(self, group: NodeGroup) -> float:
        return self._left(group.cores, group.cores * group.used_mb / max(1, group.count * group.memory_mb))

    def _cores_for(self, group: NodeGroup, running: int) -> float:
        return min(self._free_cores(group), self._on_each(group, running) * self.core_speed)

    def _likely_groups(self, running: int) -> list[NodeGroup]:
        """List those on which one of so many tasks is likely to land."""
        shares = [(group, group.count * self._on_each(group, running)) for group in self._groups]
        least = min(0.5, max(share for _, share in shares))
        return [group for group, share in shares if share >= least]

    def _one_wave(self, stage: Stage, group: NodeGroup, crowding: float) -> float:
        cores = group.cores
        on_node = max(stage.piled, math.ceil(self._on_each(group, stage.tasks) - 1e-9))
        alone_seconds = stage.longest_seconds / min(1.0, cores)
        together_seconds = on_node * stage.mean_seconds / cores
        crowded = min(1.0, max(0.0, together_seconds / max(1e-9, alone_seconds) - 1))
        return max(alone_seconds, together_seconds * (1 + crowding * crowded))
