"""What was decided for a job, and what then happened. These records are what the store keeps and `--json` prints."""

from enum import IntEnum

from mradvisor.model.cluster import Cluster
from mradvisor.model.outcome import Cause, Outcome, Setup, Tasks
from mradvisor.model.profile import Series, SetProfile
from mradvisor.model.proof import Proof, Word
from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record
from mradvisor.model.reference import ScaledSettings
from mradvisor.model.settings import Kind
from mradvisor.model.shape import Shape


class Reach(IntEnum):
    """How far a plan goes. After a plan fails, the job's plans stay below its reach for some runs."""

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
    series: dict[str, Series] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The nearest reference's, for each set."""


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
    spill_bytes: int = 0
    cycle_seconds: float = 0.0
    """From one spill of a map to its next..."""
    write_seconds: float = 0.0
    """...and the part of that in which it writes."""


class Change(Record, frozen=True):
    name: str
    before: str | None
    after: str
    reason: str
    kind: Kind
    saves_seconds: float | None = None
    """Together with the other changes that have the same reason."""


class LeftAlone(Record, frozen=True):
    name: str
    objection: Objection


class Phases(Record, frozen=True):
    """Predicted seconds, one after the other."""

    start: float = 0.0
    """The master's and the tasks' JVMs, and Hadoop's waits."""
    map: float = 0.0
    sort: float = 0.0
    """With the combiner and the writing of spills."""
    merge: float = 0.0
    shuffle: float = 0.0
    reduce: float = 0.0


class Range(Record, frozen=True):
    """What one map reads: bytes of the file that the job's split of that number is in."""

    split: int
    start: int
    length: int


class Offer(Record, frozen=True):
    """What the job would gain if its owner gave these words."""

    words: tuple[Word, ...]
    predicted_seconds: float
    saves_seconds: float
    settings: tuple[str, ...]
    """The properties that give the words."""


class Decision(Record, frozen=True, kw_only=True):
    maps: int
    settings: tuple[Change, ...] = ()
    advised: tuple[Change, ...] = ()
    left_alone: tuple[LeftAlone, ...] = ()
    untuned: Objection | None = None
    no_rescue: Objection | None = None
    """Why the job could not be submitted again if it failed. It then gets only changes that cannot fail it."""
    words: tuple[Word, ...] = ()
    """What the owner vouched for."""
    offers: tuple[Offer, ...] = ()
    reach: Reach = Reach.NOTHING
    shape: Shape | None = None
    spill: Spill = Spill()
    scaled: ScaledSettings = ScaledSettings()
    model_seconds: float | None = None
    """Before the correction from earlier runs."""
    predicted_seconds: float | None = None
    predicted_seconds_untuned: float | None = None
    predicted_seconds_advised: float | None = None
    phases: Phases | None = None
    phases_untuned: Phases | None = None
    expected: Outcome | None = None
    """What the model expects of the untuned job. A dry run's findings rest on it."""


class Plan(Decision, frozen=True, kw_only=True):
    ranges: tuple[Range, ...] = ()
    """Empty if the splits stay as they are."""


class Finding(Record, frozen=True):
    rule: str
    evidence: str
    advice: str
    values: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The settings that the advice comes to, if it is not a change to code or data."""


class Difference(Record, frozen=True):
    what: str
    before: str
    after: str


class Since(Record, frozen=True):
    """How a run differs from the same job's last good one."""

    run: str
    differences: tuple[Difference, ...]


class Advice(Decision, frozen=True, kw_only=True):
    name: str
    fingerprint: str
    input_bytes: int
    maps_before: int
    reducers: int
    cluster: Cluster | None = None
    """None for a job that was read from its history."""
    probe: ProbeSummary = ProbeSummary()
    match: Match = Match()
    proof: Proof | None = None
    """None for a job that was read from its history, or stored before there were proofs."""
    setup: Setup = Setup()
    rendered_file: str | None = None
    outcome: Outcome | None = None
    findings: tuple[Finding, ...] = ()
    since: Since | None = None
    """This and the findings are worked out for each report, and not stored."""


class Past(Record, frozen=True):
    """An earlier full run of the same job, as far as deciding needs it."""

    state: str
    reach: Reach
    input_bytes: int
    seconds: float | None
    """Less any wait in a queue."""
    model_seconds: float | None
    retried: bool
    scaled: ScaledSettings
    map_records: int | None = None
    shuffled_records: int | None = None
    map_bytes: int | None = None
    shape: Shape | None = None
    disturbed: bool = False
    """By preemption or a lost node, so that its time says nothing about its plan."""
    map_tasks: Tasks | None = None
    reduce_tasks: Tasks | None = None
    declined: bool = False
    """The plan was uber mode, and Hadoop ran the tasks in containers."""
    rescue: "Past | None" = None
    """The untuned submission that followed this failure."""
    cause: Cause | None = None
    values: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """For a failure, the settings that the job came with. This and the cause are read from its advice."""


class Pin(Record, frozen=True):
    run: str
    shape: Shape


class Run(Record, frozen=True):
    id: str | None
    """None for a dry run, which is not kept, and for a job that we did not launch."""
    started_at: str
    jobs: tuple[Advice, ...]
    note: str | None = None
