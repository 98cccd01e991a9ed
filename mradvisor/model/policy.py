"""What the site's config, the user's config and the command line allow for one job."""

from enum import StrEnum

from mradvisor.model import settings
from mradvisor.model.proof import Word
from mradvisor.model.record import Record


class Mode(StrEnum):
    """From the strictest to the loosest."""

    OFF = "off"
    OBSERVE = "observe"
    TUNE = "tune"


class Probing(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"
    NEW = "new"
    """Every job that has no profile, however quick: the dry run's default."""


class Options(Record, frozen=True):
    """What the command line says."""

    probing: Probing = Probing.AUTO
    allow_layout: bool = False
    allow_reorder: bool = False
    allow_uncontained: bool = False


class Policy(Record, frozen=True):
    mode: Mode = Mode.TUNE
    sample: bool = True
    allow_layout: bool = False
    words: frozenset[Word] = frozenset()
    """What the job's owner vouches for."""
    allow_uncontained: bool = False
    forbid: frozenset[str] = frozenset()
    bounds: dict[str, tuple[float, float]] = {}  # noqa: RUF012 (msgspec copies an empty default)
    worker_cores: float | None = None
    link_bytes_per_second: float | None = None
    disk_bytes_per_second: float | None = None
    seek_ms: float | None = None
    shared_db: str | None = None

    @property
    def allows_class_archive(self) -> bool:
        """Say whether one may be made, and kept in the user's staging folder."""
        needed = {settings.ARCHIVES, *settings.ADMIN_OPTIONS.values()}
        return self.mode is Mode.TUNE and needed.isdisjoint(self.forbid)
