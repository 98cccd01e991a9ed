"""Spreads a job's maps over the nodes, and estimates how much of their input they then find there."""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray

from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Host, Job

# Without hosts, a file of one of these is on the machine that reads it. Any other is in an object store.
NEARBY = "file:", "hdfs:", "/"


class Placement:
    def __init__(self, job: Job, cluster: Cluster, lengths: NDArray[np.int64]) -> None:
        self._splits, self._lengths = job.splits, lengths
        held = [] if cluster.is_local else [split.hosts for split in job.splits]
        replicas = list(itertools.chain.from_iterable(held))
        self.hosts = _hosts(job, cluster, set(replicas))
        """The nodes that maps ask for. There are none if the splits name no hosts."""
        numbers = {host.name: number for number, host in enumerate(self.hosts)}
        nodes = np.fromiter(map(numbers.get, replicas, itertools.repeat(-1)), np.int64, len(replicas))
        splits = np.repeat(np.arange(len(held)), np.array(list(map(len, held)), dtype=np.int64))
        self._replica_nodes, self._replica_splits = nodes[nodes >= 0], splits[nodes >= 0]
        self._held_bytes = np.bincount(self._replica_nodes, lengths[self._replica_splits], len(self.hosts))
        self._total_bytes = max(1, int(lengths.sum()))
        self.share = functools.cache(self._share)

    def seats(self, maps: int) -> list[Host]:
        """Give each map's node, the best first. It is empty if there are no hosts."""
        return [self.hosts[number] for number in self._seats(maps).tolist()] if self.hosts else []

    def _seats(self, maps: int) -> NDArray[np.int64]:
        """Share the maps out by the nodes' sizes, by Sainte-Lague's method. Of two like nodes, the fuller is first."""
        sizes = np.array([max(1, host.memory_mb) for host in self.hosts])
        offered = maps * sizes // sizes.sum() + 2
        nodes = np.repeat(np.arange(len(sizes)), offered)
        earlier_seats = np.arange(len(nodes)) - np.repeat(offered.cumsum() - offered, offered)
        return nodes[np.lexsort((-self._held_bytes[nodes], (earlier_seats + 0.5) / sizes[nodes]))[:maps]]

    @functools.cached_property
    def own_share(self) -> float:
        """Give the share of the input that some node holds."""
        if self.hosts:
            return self._held_by(np.ones(len(self.hosts), dtype=np.bool_))
        return float(all(split.hosts or split.path.startswith(NEARBY) or not split.path for split in self._splits[:1]))

    @functools.cached_property
    def chance(self) -> float:
        """Give the chance that a given node holds a given byte."""
        return float(self._held_bytes.mean()) / self._total_bytes if self.hosts else self.own_share

    def _share(self, maps: int) -> float:
        """Estimate what so many even maps can read locally: what their nodes hold, and have the maps to read."""
        if not self.hosts:
            return self.own_share
        on_node = np.bincount(self._seats(maps), minlength=len(self.hosts))
        readable = np.minimum(self._held_bytes / self._total_bytes, on_node / maps).sum()
        return min(float(readable), self.own_share if on_node.all() else self._held_by(on_node > 0))

    def _held_by(self, is_chosen: NDArray[np.bool_]) -> float:
        is_held = np.zeros(len(self._lengths), dtype=np.bool_)
        is_held[self._replica_splits[is_chosen[self._replica_nodes]]] = True
        return int(self._lengths[is_held].sum()) / self._total_bytes


def _hosts(job: Job, cluster: Cluster, holders: set[str]) -> list[Host]:
    """Take the nodes. If none is known to hold data, they may go by other names, and the holders stand for them."""
    if any(host.name in holders for host in job.hosts):
        return list(job.hosts)
    unnamed = [""] * (cluster.nodes - len(holders)) if holders else []
    return [Host(name=name, rack="", memory_mb=1) for name in [*sorted(holders), *unnamed]]
