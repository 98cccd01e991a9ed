"""Names what the benchmark runs on, without starting it."""

import hashlib
from typing import NamedTuple

import msgspec

from benchmarks.cluster.layout import Layout, Worker
from mradvisor.model.units import plural


class Where(NamedTuple):
    label: str
    """Results are stored under it."""
    workers: int = 0
    """Hosts of the test bed."""
    node_managers: int = 0
    """On this machine itself."""

    @property
    def is_local(self) -> bool:
        return not self.workers and not self.node_managers


LOCAL = Where("local mode")


def one_machine(node_managers: int) -> Where:
    return Where(plural(node_managers, "node"), node_managers=node_managers)


def usual_layout(workers: int) -> Layout:
    return Layout((Worker(),) * workers)


def bed(layout: Layout) -> Where:
    count = len(layout.workers)
    label = plural(count, "worker")
    if layout != usual_layout(count):
        label += f" in layout {hashlib.sha256(msgspec.json.encode(layout)).hexdigest()[:8]}"
    return Where(label, workers=count)
