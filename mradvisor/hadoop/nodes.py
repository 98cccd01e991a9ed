"""Sorts a cluster's nodes into groups of like ones, and gives each group its real cores."""

import socket

from mradvisor.hadoop.messages.cluster import ClusterFacts, Node
from mradvisor.model import cores
from mradvisor.model.cluster import THIS_MACHINE, NodeGroup
from mradvisor.model.policy import Policy

# NodeManagers that detect their memory differ by a little. This keeps the groups few, however many nodes there are.
ALIKE_MEMORY = 1.1


def groups(usable: list[Node], facts: ClusterFacts, policy: Policy) -> tuple[tuple[NodeGroup, ...], str]:
    """Give the groups, the commonest first, and where that one's cores come from."""
    found, sources = [], []
    for alike in sorted(_alike(usable), key=len, reverse=True):
        smallest = alike[0]
        node_cores, source = _cores(smallest, facts, policy)
        sources.append(source)
        found.append(
            NodeGroup(
                count=len(alike),
                memory_mb=smallest.memory_mb,
                vcores=smallest.vcores,
                cores=node_cores,
                used_mb=sum(node.used_mb for node in alike),
            )
        )
    return tuple(found), sources[0]


def _alike(nodes: list[Node]) -> list[list[Node]]:
    found: list[list[Node]] = []
    for node in sorted(nodes, key=lambda node: (node.vcores, node.memory_mb)):
        smallest = found[-1][0] if found else None
        if smallest and node.vcores == smallest.vcores and node.memory_mb <= ALIKE_MEMORY * smallest.memory_mb:
            found[-1].append(node)
        else:
            found.append([node])
    return found


def _cores(node: Node, facts: ClusterFacts, policy: Policy) -> tuple[float, str]:
    assert facts.yarn
    if policy.worker_cores:
        return policy.worker_cores, cores.CONFIG
    everyone = facts.yarn.nodes
    if {other.host for other in everyone} <= {"localhost", "127.0.0.1", socket.gethostname()}:
        return max(1, facts.cores // len(everyone)), THIS_MACHINE
    return cores.from_yarn(node.memory_mb, node.vcores, site_sets_vcores=facts.yarn.site_vcores == node.vcores)
