"""What a JVM sees of the place where jobs run."""

from mradvisor.hadoop.messages.common import Message, Part


class AskCluster(Message):
    pass


class Node(Part):
    host: str
    memory_mb: int
    used_mb: int
    vcores: int


class YarnFacts(Part):
    container_max_mb: int
    """0 if it is not known."""
    scheduler: dict[str, str]
    """The gateway's copy of capacity-scheduler.xml. No call reports a queue's own maximum."""
    nodes: list[Node]


class ClusterFacts(Message):
    framework: str
    default_fs: str
    hadoop_version: str
    java_version: str
    cores: int
    """Of the gateway."""
    free_heap_mb: int
    container_min_mb: int | None
    """None if no file gives it."""
    yarn: YarnFacts | None
    """None in local mode."""
