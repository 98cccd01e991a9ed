"""What a scan says of a cluster. It is the JSON document of docs/scan.md, and every other view is made from it."""

from typing import Annotated, Literal

from msgspec import Meta

from mradvisor.model.record import Record

Grouping = Literal["user", "queue", "engine"]
Price = Annotated[float, Meta(ge=0, le=1e9)]


class Prices(Record, frozen=True, forbid_unknown_fields=True):
    gb_hour: Price = 0.0
    core_hour: Price = 0.0
    currency: Annotated[str, Meta(max_length=10)] = ""


class Totals(Record, frozen=True, kw_only=True):
    name: str
    runs: int
    failed_runs: int
    hours: float
    """The runs' own time, less waits in a queue."""
    gb_hours: float
    core_hours: float
    wasted_gb_hours: float
    wasted_core_hours: float
    lost_hours: float
    """By how much sooner the runs could have ended."""
    cost: float | None
    wasted_cost: float | None
    """Both are None without prices."""


class JobFinding(Record, frozen=True, kw_only=True):
    """The words and the values are those of one run that had it, as a rule the latest. The figures add up all."""

    rule: str
    evidence: str
    advice: str
    values: dict[str, str]
    job_id: str
    runs: int
    wasted_gb_hours: float
    lost_hours: float
    is_in_last_run: bool


class RecurringJob(Totals, frozen=True, kw_only=True):
    user: str
    queue: str
    engine: str
    last_job_id: str
    last_finished_at: str
    seconds: tuple[float, ...]
    """Of its latest good runs, the oldest first."""
    findings: tuple[JobFinding, ...]


class Slower(Record, frozen=True, kw_only=True):
    name: str
    user: str
    seconds_before: float
    seconds_now: float
    input_bytes_before: int
    input_bytes_now: int
    changed_settings: tuple[str, ...]


class FailedRuns(Record, frozen=True, kw_only=True):
    cause: str
    runs: int
    gb_hours: float
    jobs: tuple[str, ...]
    """The names of those that failed most often."""


class Node(Record, frozen=True, kw_only=True):
    name: str
    attempts: int
    failed_attempts: int
    slowness: float
    """How many times as long its tasks took as their like in the same job."""
    is_slow: bool
    is_failing: bool


class Saved(Record, frozen=True, kw_only=True):
    """What mradvisor has saved. Each run counts as measured or as predicted, and never as both."""

    runs: int = 0
    """All that it launched."""
    measured_runs: int = 0
    measured_hours: float = 0.0
    measured_gb_hours: float = 0.0
    predicted_runs: int = 0
    predicted_hours: float = 0.0


class SiteDefault(Record, frozen=True, kw_only=True):
    name: str
    before: str
    after: str
    reason: str
    share_of_work: float
    """Of all GB-hours, those of the runs that it would help."""
    saves_gb_hours: float


class Unread(Record, frozen=True):
    file: str
    problem: str
    """It names the file too."""
    is_forbidden: bool = False


class Reading(Record, frozen=True, kw_only=True):
    sources: tuple[str, ...]
    new_runs: int
    unread: tuple[Unread, ...]


class Bill(Record, frozen=True, kw_only=True):
    since: str | None
    currency: str
    read: Reading
    totals: Totals
    jobs: tuple[RecurringJob, ...]
    by: dict[Grouping, tuple[Totals, ...]]
    days: tuple[Totals, ...]
    slower: tuple[Slower, ...]
    failures: tuple[FailedRuns, ...]
    nodes: tuple[Node, ...]
    saved: Saved
    site_defaults: tuple[SiteDefault, ...]
