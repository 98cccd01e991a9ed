"""The rows of `mradvisor runs` and `mradvisor db check`."""

from mradvisor.model.record import Record

# A job whose tuned submission failed and whose untuned one passed is listed in this state.
RESCUED = "RESCUED"
# Beside `measured` and `predicted`, the kind of saving of any job that was submitted twice: the first one's time, lost.
LOST_TO_RESCUE = "rescue"


class Listed(Record, frozen=True):
    run: str
    started_at: str
    name: str
    fingerprint: str
    job_id: str
    state: str
    input_bytes: int
    seconds: float | None
    saved_seconds: float | None
    saving: str | None
    gb_hours: float | None
    """None in local mode, and for a job whose end was not seen."""


class Trend(Record, frozen=True):
    name: str
    fingerprint: str
    runs: int
    last_run: str
    seconds: tuple[float, ...]
    """Of its latest good runs, the oldest first."""
    saved_seconds_measured: float
    saved_seconds_predicted: float
    pinned_by: str | None
    rescues: int
    """How many of its runs were submitted again untuned. The time that they lost counts as measured."""
    gb_hours: float


class RunTotals(Record, frozen=True):
    """Of all the jobs that a listing is about, however few it shows."""

    jobs: int
    failed: int
    seconds: float
    gb_hours: float
    core_hours: float
    saved_seconds_measured: float
    saved_seconds_predicted: float


class Problem(Record, frozen=True):
    kind: str
    subject: str
    detail: str
