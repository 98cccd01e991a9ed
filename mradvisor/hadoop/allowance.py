"""Works out what YARN allows one job: which nodes, how large a container, and how much of its queue."""

import math
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from mradvisor.hadoop import queues, schedulers
from mradvisor.hadoop.messages.cluster import Node, YarnFacts
from mradvisor.hadoop.schedulers import Partition
from mradvisor.model.cluster import Queue
from mradvisor.model.job import UNKNOWN, Job, Jvm

JOB_LABEL = "mapreduce.job.node-label-expression"
OWN_LABELS: dict[Jvm, str] = {
    "map": "mapreduce.map.node-label-expression",
    "reduce": "mapreduce.reduce.node-label-expression",
    "master": "mapreduce.job.am.node-label-expression",
}


class Allowance(NamedTuple):
    nodes: list[Node]
    queue: Queue
    container_max_mb: int
    container_step_mb: int | None
    running_jobs: int


def of(job: Job, yarn: YarnFacts) -> Allowance:
    """Where the job may land in several queues, give the tightest, and the least of their container maximums."""
    places = _Places(job, yarn)
    possible = places.matching(job.queues or {queues.ANY})
    # A job that could land anywhere most likely lands where it asks to. The smallest queue of all says nothing of it.
    likely = possible
    if not job.queues or queues.ANY in job.queues:
        asked = job.queue or queues.DEFAULT
        likely = places.matching({asked, f"root.{asked}", f"{queues.ANY}.{asked}"} - {""})
    of_queues = {path: places.queue(path) for path in likely}
    tightest = min(likely, key=lambda path: _free_mb(of_queues[path]))
    return Allowance(
        nodes=places.task_nodes(tightest),
        queue=of_queues[tightest],
        container_max_mb=min(places.largest_container_mb(tightest), *map(places.container_max_mb, possible)),
        container_step_mb=places.scheduler.step_mb,
        running_jobs=sum(report.running_jobs for report in yarn.queues if report.path.count(".") == 1),
    )


def _free_mb(queue: Queue) -> float:
    return queue.limit_mb - queue.used_mb if queue.limit_mb else math.inf


def _least(limits: Iterable[float | None]) -> int | None:
    """Give the least of those that are set. The ResourceManager's shares are floats of seven digits."""
    return min((max(1, round(limit)) for limit in limits if limit), default=None)


class _Places:
    """The cluster's queues and partitions, as they are for one job."""

    def __init__(self, job: Job, yarn: YarnFacts) -> None:
        self._job, self._yarn = job, yarn
        self._reports = {report.path: report for report in yarn.queues}
        self.scheduler = schedulers.of(job, yarn, self._reports)
        self._nodes: dict[str, list[Node]] = {}
        for node in yarn.nodes:
            self._nodes.setdefault(node.label if self.scheduler.has_labels else "", []).append(node)

    def matching(self, patterns: Iterable[str]) -> list[str]:
        """List the queues that the patterns stand for, with those that may be made on demand."""
        known = set(self._reports) or self.scheduler.declared
        leaves = known - {path.rpartition(".")[0] for path in known}
        found = set()
        for pattern in (pattern for pattern in patterns if pattern.startswith("root.")):
            found.add(pattern)
            if UNKNOWN in pattern:
                found.update(path for path in leaves if fnmatchcase(path, pattern))
        return sorted(found, key=lambda path: (path not in known, path))

    def _label(self, jvm: Jvm, path: str) -> str:
        if not self.scheduler.has_labels:
            return ""
        job = self._job
        return job.text(OWN_LABELS[jvm]) or job.text(JOB_LABEL) or self.scheduler.default_label(path)

    def _nodes_for(self, jvm: Jvm, path: str) -> list[Node]:
        """List the nodes with the right label. With none, the job can only run on what other partitions lend."""
        return self._nodes.get(self._label(jvm, path), self._yarn.nodes)

    def _tasks(self) -> list[Jvm]:
        return ["map", "reduce"] if self._job.reducers else ["map"]

    def task_nodes(self, path: str) -> list[Node]:
        by_identity = {id(node): node for task in self._tasks() for node in self._nodes_for(task, path)}
        return list(by_identity.values())

    def _partition(self, path: str) -> Partition:
        nodes = self._nodes_for("map", path)
        return Partition(
            label=self._label("map", path),
            memory_mb=sum(node.memory_mb for node in nodes),
            vcores=sum(node.vcores for node in nodes),
            used_mb=sum(node.used_mb for node in nodes),
        )

    def container_max_mb(self, path: str) -> int:
        largest_node_mb = max(node.memory_mb for node in self._yarn.nodes)
        return _least([self._yarn.container_max_mb, self.scheduler.container_max_mb(path), largest_node_mb]) or 1

    def largest_container_mb(self, path: str) -> int:
        """Give the most that fits some node, for each of the job's kinds of container."""
        jvms: list[Jvm] = [*self._tasks(), "master"]
        return min(max(node.memory_mb for node in self._nodes_for(jvm, path)) for jvm in jvms)

    def queue(self, path: str) -> Queue:
        """Work out the room in a queue and its parents. YARN does not say whose its use is: it is taken as others'."""
        partition = self._partition(path)
        ceilings = {queue: self.scheduler.ceilings(queue, partition) for queue in schedulers.lineage(path)}
        own = ceilings[path]
        limit_mb = _least([own.user_mb, *(ceiling.memory_mb for ceiling in ceilings.values())])
        free_mb = limit_mb or 0
        for queue, ceiling in ceilings.items():
            # A queue's statistics cover only the nodes that have no label.
            if ceiling.memory_mb and queue in self._reports and not partition.label:
                free_mb = min(free_mb, max(0, round(ceiling.memory_mb) - self._reports[queue].used_mb))
        return Queue(
            limit_mb=limit_mb,
            maximum_mb=_least(ceiling.memory_mb for ceiling in ceilings.values()),
            used_mb=(limit_mb or 0) - free_mb,
            masters_limit_mb=_least([own.masters_mb]),
            masters_used_mb=self._masters_used_mb(path),
            counts_vcores=self.scheduler.counts_vcores,
            limit_vcores=_least(ceiling.vcores for ceiling in ceilings.values()),
            admits_first_master=self.scheduler.admits_first_master,
        )

    def _masters_used_mb(self, path: str) -> int:
        """No call reports this. So each running application is taken to have a master like the job's."""
        if not (report := self._reports.get(path)):
            return 0
        return min(report.used_mb, report.running_jobs * self._job.container_mb("master"))
