"""The classes of risk that a change to a setting can have. The table of settings gives each setting's class."""

from enum import Enum, IntEnum, StrEnum


class Reach(IntEnum):
    """How far a plan goes. After a plan fails, the job's plans stay below its reach for some runs."""

    NOTHING = 0
    POLLING = 1
    NEUTRAL = 2
    RESHAPING = 3
    JVM = 4


class Kind(StrEnum):
    """The heading that a change has in reports and in docs/settings.md."""

    NEUTRAL = "neutral"
    WORKER_DEPENDENT = "worker-dependent"
    RESHAPING = "reshaping"
    LAYOUT = "layout"


class Risk(Enum):
    """What a change can go wrong by. A plan's reach and a change's kind both follow from it, and from nothing else."""

    POLLING = Reach.POLLING, Kind.NEUTRAL
    """Only the client notices it."""
    SCHEDULING = Reach.NEUTRAL, Kind.NEUTRAL
    """When and where tasks run, but not what they do."""
    IO_BUFFERS = Reach.RESHAPING, Kind.NEUTRAL
    """No result depends on it, but each open file takes more heap."""
    DATA_FLOW = Reach.RESHAPING, Kind.RESHAPING
    """Records meet in other maps, spills or merges."""
    LAYOUT = Reach.RESHAPING, Kind.LAYOUT
    """The output has other files."""
    JVM_OPTIONS = Reach.JVM, Kind.WORKER_DEPENDENT
    """The workers' Java must accept it."""
    SHARED_HEAP = Reach.JVM, Kind.RESHAPING
    """A task shares its heap with other tasks, or with its whole shuffle."""

    def __init__(self, reach: Reach, kind: Kind) -> None:
        self.reach = reach
        self.kind = kind
