"""What mradvisor decided for a job, with all that the decision rests on."""

from mradvisor.model.cluster import Cluster
from mradvisor.model.match import Match
from mradvisor.model.plan import Plan
from mradvisor.model.profile import SetProfile
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record


class ProbeSummary(Record, frozen=True):
    ran: bool = False
    """In this run. With sets but no run, the profile is a stored one."""
    seconds: float = 0.0
    sets: tuple[SetProfile, ...] = ()
    skipped: Objection | None = None
    hottest_key_share: float = 0.0
    """Of the sample's shuffled records."""


class Decision(Record, frozen=True, kw_only=True):
    fingerprint: str
    """What we know the job by."""
    cluster: Cluster
    proof: Proof | None = None
    """None if the job ran untuned before it was proved, or was stored before there were proofs."""
    probe: ProbeSummary = ProbeSummary()
    match: Match = Match()
    plan: Plan
    rendered_file: str | None = None
