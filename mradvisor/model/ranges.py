"""What a launch has found out about key ranges. It holds no key."""

from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record


class Ranging(Record, frozen=True):
    objection: Objection | None = None
    """Why the job can have no ranges in this run."""
    most: int | None = None
    """How many ranges the sample's keys allow. None before they are seen."""
    can_concat: bool = True
    """Whether the output's file system can join parts without moving their bytes."""
