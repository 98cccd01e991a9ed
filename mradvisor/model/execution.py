"""A job as Hadoop got it, and what came of it. It is the same record whether we saw it live or read its history."""

import functools
from typing import Literal

from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.model.note import Note
from mradvisor.model.outcome import Outcome
from mradvisor.model.record import Record

# The cluster of a job in local mode.
LOCAL = "local"
# How a job's input becomes maps. Only `sized` and `combined` follow the settings for a split's size. `whole` has a file
# that cannot be cut. A history can leave that `unsure`.
Splitting = Literal["sized", "combined", "whole", "unsure", "other"]


class Setup(Record, frozen=True):
    """The job as its driver submitted it, before any tuning."""

    values: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """Only those that the table of settings marks as kept, none of which can hold a secret."""
    edition: int = 0
    """Of that table."""
    chosen: tuple[str, ...] = ()
    final: tuple[str, ...] = ()
    has_combiner: bool = False
    runs_children: bool = False
    takes_options: bool = True
    """Whether the driver passes -D and -conf on to its job."""
    ignored_options: tuple[str, ...] = ()
    """The names of -D options on the command line that did not reach the job."""
    files: int = 0
    unsplittable_bytes: int = 0
    """The largest file that one map must read whole."""
    cache_bytes: int = 0
    splitting: Splitting = "sized"

    def shared_names(self, other: Setup) -> set[str]:
        """Name the settings that both would hold. One that only a later release keeps is no difference."""
        return settings.kept(min(self.edition, other.edition))


class Execution(Record, frozen=True, kw_only=True):
    name: str
    user: str | None = None
    queue: str | None = None
    """Its path below `root`."""
    cluster: str | None = None
    """LOCAL, or the ResourceManager's cluster id, or else its address."""
    engine: str | None = None
    """Each of these four is None where the job's source does not tell it."""
    input_bytes: int
    maps: int
    """As the driver made it. The outcome has the number that ran."""
    reducers: int
    setup: Setup = Setup()
    changed: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The values that the job was given in place of its own. A rescue has none of them."""
    outcome: Outcome | None = None
    """None if the job was not submitted."""
    signature: str = ""
    """What its runs have in common. Unlike the fingerprint it can be had from a history, and is blind to the code."""
    note: Note | None = None
    """Of a job that we tuned, if it is read from its history."""

    @property
    def rescue(self) -> Outcome | None:
        return self.outcome.rescue if self.outcome else None

    def values(self, *, tuned: bool) -> dict[str, str]:
        return self.setup.values | self.changed if tuned else self.setup.values

    def as_job(self, *, tuned: bool) -> Job:
        """Make a job of the kept settings, to work out sizes from. A wrong value counts as unset."""
        usable = {name: value for name, value in self.values(tuned=tuned).items() if _is_usable(name, value)}
        return Job(values=usable, chosen=frozenset(self.setup.chosen), final=frozenset(), splits=(), block_bytes=0)


@functools.lru_cache(maxsize=1000)
def _is_usable(name: str, value: str) -> bool:
    if not (setting := settings.TABLE.get(name)):
        return False
    is_unexpanded_number = setting.is_number and "${" in value  # A history's _conf.xml leaves variables as they are.
    return not is_unexpanded_number and not setting.fault(value)
