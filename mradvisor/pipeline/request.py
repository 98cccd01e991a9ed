"""Everything that the pipeline is told about one job."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from mradvisor.decide.situation import Situation
from mradvisor.hadoop.channel import Server
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job
from mradvisor.model.plan import Plan
from mradvisor.model.policy import Policy, Probing
from mradvisor.model.profile import Profile
from mradvisor.model.proof import Proof

Planner = Callable[[Situation], Plan]


@dataclass(frozen=True, kw_only=True)
class Request:
    job: Job
    fingerprint: str
    cluster: Cluster
    proof: Proof
    policy: Policy
    probing: Probing
    probe: Callable[[], Profile]
    """Probes the job, or raises NoProbeError."""
    cache_bytes: int = 0
    has_class_archive: bool = False
    driver: Server | None = None
    """Gives the sizes of side files that are not on this machine. Without it they count as unknown."""
    settle: Callable[[Planner, Situation], Plan] = operator.call
    """Runs the planner. A launch also gets the keys that its ranges need, and plans again if they are not as hoped."""
