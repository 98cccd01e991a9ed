"""Where a job will run: a YARN cluster, or the driver's own JVM."""

import math
import re

from mradvisor.model.record import Record

THIS_MACHINE = "this machine"


class Cluster(Record, frozen=True):
    framework: str
    hadoop_version: str
    java_version: str
    nodes: int
    cores_per_node: int
    cores_from: str
    node_mb: int
    """Memory for containers on the smallest node; in local mode, the free heap of the driver's JVM."""
    container_min_mb: int
    container_max_mb: int
    seek_ms: float = 0.0
    """What the spill device loses when it turns from one file to another."""
    used_mb: int = 0
    """By other jobs' containers, on all nodes."""

    @property
    def is_local(self) -> bool:
        return self.framework == "local"

    def is_before(self, major: int, minor: int) -> bool:
        """Tell whether Hadoop is older than that release."""
        return [int(number) for number in re.findall(r"\d+", self.hadoop_version)[:2]] < [major, minor]

    @property
    def cores(self) -> int:
        return self.nodes * self.cores_per_node

    def rounded_mb(self, request_mb: float) -> int:
        """What the scheduler grants for a request."""
        step = max(1, self.container_min_mb)
        return math.ceil(request_mb / step) * step
