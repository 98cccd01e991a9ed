"""Holds what the config's rules need to know of a job beyond its settings: what it reads, and where it will run."""

from mradvisor.model.job import Job

UNKNOWN = "*"


class LocatedJob(Job, frozen=True):
    more_paths: tuple[str, ...] = ()
    """The files inside combined and composite splits."""
    hides_paths: bool = False
    """Whether some split is of a class that may read files which it does not name."""
    queues: frozenset[str] = frozenset()
    """The full path of each queue that the job may land in. UNKNOWN stands for a part that only the scheduler knows."""
