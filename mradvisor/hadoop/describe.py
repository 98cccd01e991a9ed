"""Makes Job and Cluster records of what the shim has observed."""

import re
import socket
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from mradvisor import engines
from mradvisor.hadoop import queues, splits
from mradvisor.hadoop.channel import Server
from mradvisor.hadoop.frames import FailedError
from mradvisor.hadoop.messages.cluster import AskCluster, ClusterFacts, Node, YarnFacts
from mradvisor.hadoop.messages.common import Count
from mradvisor.hadoop.messages.hook import JobFacts, SchedulerFiles
from mradvisor.model import classes, settings
from mradvisor.model.cluster import THIS_MACHINE, Cluster
from mradvisor.model.errors import AdvisorError
from mradvisor.model.job import Job
from mradvisor.model.policy import Policy

# core-default.xml, mapred-site.xml, hdfs-rbf-site.xml
SITE_FILE = re.compile(r"(core|hdfs|hdfs-rbf|mapred|yarn)-(default|site)\.xml")
# With one of these options a JVM whose heap fills does not live to submit the job again.
ENDS_ON_FULL_HEAP = re.compile(r"(?s)-XX:(\+(Exit|Crash)OnOutOfMemoryError|OnOutOfMemoryError=.+)")
# The names in capacity-scheduler.xml that say where a job is placed, and those that limit a queue's containers.
PLACING = re.compile("queue|mapping-rule")
QUEUE_MAXIMUM = "maximum-allocation-mb"


def job(facts: JobFacts, driver: Server) -> Job:
    """Describe a job that waits at its submission. The driver is asked for its splits."""
    values = {setting.name: setting.value for setting in facts.settings}
    site_files = _site_files(facts.resources)
    found = Job(
        values=values,
        chosen=frozenset(setting.name for setting in facts.settings if setting.source not in site_files),
        final=frozenset(facts.final_names),
        unexpanded={setting.name: setting.unexpanded for setting in facts.settings if setting.unexpanded},
        old_names=frozenset(facts.old_names),
        splits=(),
        block_bytes=facts.block_bytes,
        writes_files=settings.OUTPUT in values and not classes.FILE_OUTPUT_FORMATS.isdisjoint(facts.output_classes),
        user=facts.driver.user,
        cwd=facts.driver.cwd,
        code_urls=tuple(facts.driver.code_urls),
        class_path=facts.driver.class_path,
        running_classes=frozenset(facts.driver.running_classes),
        ends_on_full_heap=any(map(ENDS_ON_FULL_HEAP.fullmatch, facts.driver.local_options)),
    )
    found = replace(
        splits.added(found, facts, driver),
        queues=_queues(found, facts.scheduler or SchedulerFiles(capacity={}, fair=None)),
        driver_waits=engines.of(found).driver_waits(facts.driver.calls, facts.driver.command or ""),
    )
    return engines.interpreted(found)


def _site_files(resources: str) -> set[str]:
    # "Configuration: core-default.xml, core-site.xml, ...". A name that is there twice was also given with -conf.
    loaded = Counter(resources.removeprefix("Configuration: ").split(", "))
    return {name for name, times in loaded.items() if times == 1 and SITE_FILE.fullmatch(name)}


def _queues(job: Job, scheduler: SchedulerFiles) -> frozenset[str]:
    placing = {name: value for name, value in scheduler.capacity.items() if PLACING.search(name)}
    return queues.possible(job, placing, scheduler.fair)


def cluster_facts(trusted: Server) -> ClusterFacts:
    """Ask the trusted JVM, where no driver has a connection to the cluster."""
    try:
        return trusted.ask(AskCluster(), ClusterFacts)
    except FailedError as failed:
        raise AdvisorError(f"cannot reach the ResourceManager: {failed.root_message}; check yarn-site.xml") from None


def cluster(facts: ClusterFacts, policy: Policy, job: Job | None = None) -> Cluster:
    nodes = facts.yarn.nodes if facts.yarn else []
    if facts.yarn and not nodes:
        raise AdvisorError("the cluster has no running NodeManager; start one")
    cores, source = _cores_per_node(facts.cores, nodes, policy)
    smallest_mb = facts.container_min_mb
    if smallest_mb is None:
        smallest_mb = int(settings.default(settings.SMALLEST_CONTAINER_MB))
    return Cluster(
        framework=facts.framework,
        hadoop_version=facts.hadoop_version,
        java_version=facts.java_version,
        nodes=max(1, len(nodes)),
        cores_per_node=cores,
        cores_from=source,
        node_mb=min((node.memory_mb for node in nodes), default=facts.free_heap_mb),
        container_min_mb=smallest_mb,
        container_max_mb=_largest_container_mb(facts.yarn) if facts.yarn else facts.free_heap_mb,
        seek_ms=policy.seek_ms or 0.0,
        used_mb=sum(node.used_mb for node in nodes),
    )


def _cores_per_node(gateway_cores: int, nodes: list[Node], policy: Policy) -> tuple[int, str]:
    """Give the number, and where it comes from. In local mode there are no nodes."""
    if policy.worker_cores and nodes:
        return policy.worker_cores, "the site config"
    if {node.host for node in nodes} <= {"localhost", "127.0.0.1", socket.gethostname()}:
        return max(1, gateway_cores // max(1, len(nodes))), THIS_MACHINE
    # YARN's vcores are whatever the site wrote, by default 8, so they are the last resort.
    return min(node.vcores for node in nodes), "YARN's vcores"


def _largest_container_mb(yarn: YarnFacts) -> int:
    written = (value.strip() for name, value in yarn.scheduler.items() if name.endswith(QUEUE_MAXIMUM))
    of_queues = [int(value) for value in written if value.isdecimal()]
    limits = [yarn.container_max_mb, *of_queues, max(node.memory_mb for node in yarn.nodes)]
    return min(mb for mb in limits if mb > 0)


def counters(counts: Iterable[Count]) -> dict[str, int]:
    """Add up Hadoop's own counters. A job's are left out, because their names can be made from its input."""
    totals: Counter[str] = Counter()
    for count in counts:
        if is_hadoop_counter(count.group):
            totals[count.name] += count.value
    return dict(totals)


def is_hadoop_counter(group: str) -> bool:
    return group.startswith("org.apache.hadoop.mapreduce.") or group == "Shuffle Errors"
