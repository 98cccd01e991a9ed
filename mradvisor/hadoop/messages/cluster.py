"""What a JVM sees of the place where jobs run."""

from mradvisor.hadoop.messages.common import Message, Part


class AskCluster(Message):
    pass


class Node(Part):
    host: str
    rack: str
    label: str
    """Of its partition, or "" for the default one."""
    memory_mb: int
    used_mb: int
    vcores: int


class QueueShares(Part):
    """The capacity scheduler's, of one partition's nodes."""

    guaranteed: float
    maximum: float
    masters: float
    """Of what the queue may have."""


class QueueReport(Part):
    path: str
    default_label: str
    used_mb: int
    running_jobs: int
    """Both count the queues below it too."""
    shares: dict[str, QueueShares]
    """By node label. The fair scheduler has none."""
    fair_share: float
    """Under the fair scheduler, its share of the cluster at this moment."""
    max_mb: int
    """The fair scheduler's, from Hadoop 3.4 on; otherwise 0."""


class YarnFacts(Part):
    container_max_mb: int
    """0 if it is not known."""
    scheduler: dict[str, str]
    """The gateway's copy of capacity-scheduler.xml. No call reports a queue's own maximum."""
    allocations: bytes | None
    """The gateway's copy of the fair scheduler's file."""
    site_vcores: int
    """What the gateway's yarn-site.xml gives a NodeManager, or -1."""
    nodes: list[Node]
    queues: list[QueueReport]
    """All below root. Empty if the ResourceManager did not say."""


class ClusterFacts(Message):
    framework: str
    default_fs: str
    hadoop_version: str
    java_version: str
    native_libraries: list[str]
    """The files in lib/native of the gateway's Hadoop."""
    cores: int
    """Of the gateway."""
    free_heap_mb: int
    container_min_mb: int | None
    """None if no file gives it."""
    yarn: YarnFacts | None
    """None in local mode."""
