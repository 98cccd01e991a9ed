"""Real HDFS and YARN for tests and benchmarks: on one node (`running`), or on several hosts (`bed.running`)."""

from benchmarks.cluster.daemons import get
from benchmarks.cluster.home import HERE
from benchmarks.cluster.one_node import running

__all__ = ["HERE", "get", "running"]
