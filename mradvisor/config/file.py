"""What one config file may hold."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from msgspec import Meta

from mradvisor.model import patterns
from mradvisor.model.bill import Prices
from mradvisor.model.job import Job
from mradvisor.model.policy import Mode
from mradvisor.model.record import Record

# A 7,200 rpm disk's mean seek and half turn.
SEEK_MS = {"flash": 0.0, "spinning": 12.5}
STRICTEST_FIRST = Mode.OFF, Mode.OBSERVE, False, None, Mode.TUNE, True
# The time to compile a shell pattern can grow with the square of its length.
ShellPattern = Annotated[str, Meta(max_length=1000)]


class Choices(Record, frozen=True, forbid_unknown_fields=True):
    """The keys that can stand at the top of a file or in a rule."""

    mode: Mode | None = None
    sample: bool | None = None
    allow_layout: bool | None = None
    allow_reorder: bool | None = None
    allow_uncontained: bool | None = None


class JobRule(Choices, frozen=True):
    user: ShellPattern = "*"
    queue: ShellPattern = "*"
    job: ShellPattern = "*"

    def matches(self, job: Job) -> set[bool]:
        """Give each answer that is possible, since the job's queue may not be known before it is submitted."""
        if fnmatchcase(job.user, self.user) and fnmatchcase(job.name, self.job):
            return patterns.queue_matches(job, self.queue)
        return {False}


class Workers(Record, frozen=True, forbid_unknown_fields=True):
    cores: Annotated[float, Meta(ge=0.01, le=100_000)] | None = None
    link_mbit_per_second: Annotated[float, Meta(ge=1, le=10_000_000)] | None = None
    disk_mb_per_second: Annotated[float, Meta(ge=1, le=1_000_000)] | None = None
    disks: Literal["flash", "spinning"] | None = None
    seek_ms: Annotated[float, Meta(ge=0, le=1000)] | None = None

    @property
    def stated_seek_ms(self) -> float | None:
        if self.seek_ms is None and self.disks:
            return SEEK_MS[self.disks]
        return self.seek_ms

    @property
    def link_bytes_per_second(self) -> float | None:
        return self.link_mbit_per_second and self.link_mbit_per_second * 1e6 / 8

    @property
    def disk_bytes_per_second(self) -> float | None:
        return self.disk_mb_per_second and self.disk_mb_per_second * 1e6


class File(Choices, frozen=True):
    shared_db: Annotated[str, Meta(pattern="^/", max_length=4096)] | None = None
    forbid: tuple[str, ...] = ()
    no_sample: tuple[ShellPattern, ...] = ()
    bounds: dict[str, tuple[float, float]] = {}  # noqa: RUF012 (msgspec copies an empty default)
    workers: Workers = Workers()
    prices: Prices | None = None
    rule: tuple[JobRule, ...] = ()

    @property
    def modes(self) -> set[Mode]:
        """Every mode that the file states, at its top or in a rule."""
        return {choices.mode for choices in (self, *self.rule) if choices.mode}

    def choices(self, job: Job | None) -> Choices:
        """Give the file's own, overridden by each rule that matches, in order. One that only may match can tighten."""
        chosen = {key: getattr(self, key) for key in Choices.__struct_fields__}
        if job is None:
            return Choices(**chosen)
        for rule in self.rule:
            matches = rule.matches(job)
            for key, before in chosen.items():
                stated = getattr(rule, key)
                if stated is not None:
                    possible = [stated if matched else before for matched in matches]
                    chosen[key] = min(possible, key=STRICTEST_FIRST.index)
        return Choices(**chosen)
