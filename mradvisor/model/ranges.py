"""Key ranges: the settings that give a job several reducers and one file, and what a launch has found out for them."""

from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record

NEW_REDUCER_API = "mapred.reducer.new-api"
NAMED_FACTORY = "org.apache.hadoop.mapreduce.lib.output.NamedCommitterFactory"
PARTITIONER, JOINER, OLD_JOINER = "mradvisor.task.Ranges", "mradvisor.task.Joiner", "mradvisor.task.OldJoiner"
# The partitioner finds its boundaries under this name.
BOUNDARIES_FILE = "ranges"


class Ranging(Record, frozen=True):
    """It holds no key."""

    objection: Objection | None = None
    """Why the job can have no ranges in this run."""
    most: int | None = None
    """How many ranges the sample's keys allow. None before they are seen."""
    hottest_share: float = 0.0
    """What the hottest key holds of this run's sample."""
    can_concat: bool = True
    """Whether the output's file system can join parts without moving their bytes."""


def values(job: Job, count: int, copy_bytes: int) -> dict[str, object]:
    """Give the settings for so many ranges. None of them is of use without the others."""
    if job.flag(NEW_REDUCER_API):
        classes = {
            settings.PARTITIONER: PARTITIONER,
            settings.COMMITTER_FACTORY: NAMED_FACTORY,
            settings.NAMED_COMMITTER: JOINER,
        }
    else:
        classes = {settings.OLD_PARTITIONER: PARTITIONER, settings.OLD_COMMITTER: OLD_JOINER}
    return {settings.REDUCERS: count, **classes, settings.JOIN_COPY_BYTES: copy_bytes}
