"""What a test bed is made of."""

import msgspec

MASTER = "master"


class Worker(msgspec.Struct, frozen=True):
    """A scaled-down server. Four of them leave a 2-core machine a little for the master's host."""

    memory_mb: int = 4096
    cpu_share: float = 0.45
    """Of one core."""
    rack: str = ""


class Queue(msgspec.Struct, frozen=True):
    name: str
    percent: float
    most_percent: float = 100
    largest_container_mb: int = 0
    """Zero leaves the cluster's own maximum."""


class Layout(msgspec.Struct, frozen=True):
    workers: tuple[Worker, ...] = (Worker(),) * 4
    queues: tuple[Queue, ...] = (Queue("default", 100),)
    site: dict[str, str | int | float] = {}
    """More site defaults. They are not final."""
    limited: bool = True
    """Without CPU quotas and link rates, the bed starts sooner and shows only behaviour."""
    link_mbit: int = 100

    @property
    def by_host(self) -> dict[str, Worker]:
        return {f"worker{number}": worker for number, worker in enumerate(self.workers, 1)}

    @property
    def addresses(self) -> dict[str, str]:
        """Each host's address. Only the bed's own namespaces have a route to them."""
        return {host: f"10.77.0.{number}" for number, host in enumerate([MASTER, *self.by_host], 1)}
