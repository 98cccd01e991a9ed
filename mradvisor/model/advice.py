"""What was decided for a job, and what then happened. These records are what the store keeps and `--json` prints."""

from enum import IntEnum

from mradvisor.model.cluster import Cluster
from mradvisor.model.profile import SetProfile
from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record
from mradvisor.model.reference import ScaledSettings
from mradvisor.model.settings import Kind


class Reach(IntEnum):
    """How far a plan goes. After a plan fails, the job's later plans stay below its reach."""

    NOTHING = 0
    POLLING = 1
    NEUTRAL = 2
    RESHAPING = 3
    JVM = 4


class Vote(Record, frozen=True):
    config: str
    reference: str
    distance: float
    r_boundary: float
    by_shape_alone: str
    """The reference with the lowest r_boundary in this set: the paper's own choice."""


class Match(Record, frozen=True):
    reference: str | None = None
    nearest: str | None = None
    distance: float | None = None
    votes: tuple[Vote, ...] = ()
    settings: ScaledSettings | None = None


class ProbeSummary(Record, frozen=True):
    ran: bool = False
    """In this run. With sets but no run, the profile is a stored one."""
    seconds: float = 0.0
    sets: tuple[SetProfile, ...] = ()
    skipped: Objection | None = None


class Spill(Record, frozen=True):
    interfered_share: float = 0.0
    interfered_share_before: float = 0.0
    interfered_share_in_probe: float | None = None
    spills_per_map: int = 0
    concurrent_maps: int = 0
    penalty_seconds: float = 0.0


class Change(Record, frozen=True):
    name: str
    before: str | None
    after: str
    reason: str
    kind: Kind


class LeftAlone(Record, frozen=True):
    name: str
    objection: Objection


class Plan(Record, frozen=True):
    maps: int
    settings: tuple[Change, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    """Which splits become one map; empty if they stay as they are."""
    advised: tuple[Change, ...] = ()
    left_alone: tuple[LeftAlone, ...] = ()
    untuned: Objection | None = None
    reach: Reach = Reach.NOTHING
    spill: Spill = Spill()
    scaled: ScaledSettings = ScaledSettings()
    model_seconds: float | None = None
    """Before the correction from earlier runs."""
    predicted_seconds: float | None = None
    predicted_seconds_untuned: float | None = None


class Outcome(Record, frozen=True):
    state: str = "PLANNED"
    """Then SUBMITTED, and SUCCEEDED, FAILED or KILLED if the driver waited for the end."""
    job_id: str = ""
    seconds: float | None = None
    maps: int | None = None
    not_taken: tuple[str, ...] = ()
    uber: bool = False
    counters: dict[str, int] = {}  # noqa: RUF012 (msgspec copies an empty default)


class Advice(Record, frozen=True):
    name: str
    fingerprint: str
    input_bytes: int
    maps_before: int
    maps: int
    reducers: int
    cluster: Cluster
    probe: ProbeSummary
    match: Match
    spill: Spill
    settings: tuple[Change, ...]
    advised: tuple[Change, ...]
    left_alone: tuple[LeftAlone, ...]
    untuned: Objection | None
    reach: Reach
    scaled: ScaledSettings
    model_seconds: float | None
    predicted_seconds: float | None
    predicted_seconds_untuned: float | None
    rendered_file: str | None = None
    outcome: Outcome | None = None


class Past(Record, frozen=True):
    """An earlier full run of the same job, as far as deciding needs it."""

    state: str
    reach: Reach
    input_bytes: int
    seconds: float | None
    model_seconds: float | None
    retried: bool
    scaled: ScaledSettings
    map_records: int | None = None
    shuffled_records: int | None = None


class Run(Record, frozen=True):
    id: str | None
    """None for a dry run, which is not kept."""
    started_at: str
    jobs: tuple[Advice, ...]
    note: str | None = None
