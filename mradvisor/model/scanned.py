"""What a scan keeps of one finished job."""

from typing import NamedTuple


class Row(NamedTuple):
    """The columns that a bill adds up."""

    signature: str
    user: str
    finished: float
    """In seconds since 1970."""
    job_id: str
    name: str
    queue: str
    engine: str
    state: str
    cause: str | None
    """Why it failed, or why an attempt did."""
    seconds: float
    """Less any wait in a queue."""
    input_bytes: int
    mb_seconds: float
    core_seconds: float
    wasted_mb_seconds: float
    wasted_core_seconds: float
    lost_seconds: float
    reach: int | None
    """None if mradvisor did not launch it."""
    probe_seconds: float
    predicted_saving: float | None
    map_needs_mb: int
    reduce_needs_mb: int
    """The containers that it would have been safe in, or 0."""


class FindingRow(NamedTuple):
    subject: str
    """What makes it the same finding as one of another run."""
    mb_seconds: float
    seconds: float
    document: bytes


class Wish(NamedTuple):
    """A value that the run took from the site, and the one that would have suited it."""

    name: str
    has: float
    wants: float
    mb_seconds: float
    """What it would have saved, or for a container's size, what those containers held."""


class Judged(NamedTuple):
    """All that follows from a job's execution by this release's rules."""

    row: Row
    findings: list[FindingRow]
    wishes: list[Wish]


class OnNode(NamedTuple):
    attempts: float
    failed: float
    blamed: float
    """The failures that point at the node, and not at the task."""
    compared: float
    log_slowness: float
    """Added up over the tasks that had their like to be compared with."""


class Scanned(NamedTuple):
    key: str
    execution: bytes
    """As compressed JSON."""
    has_settings: bool
    judged: Judged
    nodes: dict[str, OnNode]
