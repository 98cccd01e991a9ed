"""Joins the config files into one job's policy. The user's file can only tighten the site's."""

from collections.abc import Iterable

from mradvisor.config.file import Choices, File
from mradvisor.model import patterns, settings
from mradvisor.model.bill import Prices
from mradvisor.model.job import Job
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.proof import Word
from mradvisor.model.record import Record


class Config(Record, frozen=True):
    files: tuple[File, ...]
    """The site's first."""

    @property
    def is_off(self) -> bool:
        """Whether the mode is off for every job, so that the shim is not needed at all."""
        return any(file.mode is Mode.OFF and file.modes == {Mode.OFF} for file in self.files)

    @property
    def tunes_driver(self) -> bool:
        """Whether the driver's JVM may get flags. It starts before any job is seen, so every job must allow it."""
        tunes_every_job = all(file.modes <= {Mode.TUNE} for file in self.files)
        return tunes_every_job and settings.DRIVER_OPTIONS not in self._forbidden()

    @property
    def prices(self) -> Prices | None:
        return _first_stated(file.prices for file in self.files)

    def policy(
        self,
        job: Job | None = None,
        *,
        allow_layout: bool = False,
        allow_reorder: bool = False,
        allow_uncontained: bool = False,
    ) -> Policy:
        """Say what is allowed for the job, or without one, where no rule matches. The keywords are the options."""
        choices = [file.choices(job) for file in self.files]
        asks_layout = allow_layout or _has_flag(job, settings.ALLOW_LAYOUT)
        asks_reorder = allow_reorder or _has_flag(job, settings.REORDER)
        words = set()
        if _granted(asks_reorder, (chosen.allow_reorder for chosen in choices)):
            words.add(Word.REORDER)
        if _has_flag(job, settings.STATELESS):
            words.add(Word.STATELESS)
        return Policy(
            mode=_strictest_mode(choices),
            sample=self._may_sample(job, choices),
            allow_layout=_granted(asks_layout, (chosen.allow_layout for chosen in choices)),
            words=frozenset(words),
            allow_uncontained=_granted(allow_uncontained, (chosen.allow_uncontained for chosen in choices)),
            forbid=self._forbidden(),
            bounds=self._narrowest_bounds(),
            worker_cores=_first_stated(file.workers.cores for file in self.files),
            link_bytes_per_second=_first_stated(file.workers.link_bytes_per_second for file in self.files),
            disk_bytes_per_second=_first_stated(file.workers.disk_bytes_per_second for file in self.files),
            seek_ms=_first_stated(file.workers.stated_seek_ms for file in self.files),
            shared_db=_first_stated(file.shared_db for file in self.files),
        )

    def _may_sample(self, job: Job | None, choices: list[Choices]) -> bool:
        if any(chosen.sample is False for chosen in choices):
            return False
        private_paths = [pattern for file in self.files for pattern in file.no_sample]
        return job is None or not patterns.may_read(job, private_paths)

    def _forbidden(self) -> frozenset[str]:
        return frozenset(name for file in self.files for name in file.forbid)

    def _narrowest_bounds(self) -> dict[str, tuple[float, float]]:
        bounds: dict[str, tuple[float, float]] = {}
        for file in self.files:
            for name, (least, most) in file.bounds.items():
                least_before, most_before = bounds.get(name, (least, most))
                bounds[name] = max(least, least_before), min(most, most_before)
        return bounds


def _has_flag(job: Job | None, name: str) -> bool:
    return job is not None and job.flag(name)


def _strictest_mode(choices: list[Choices]) -> Mode:
    stated = [chosen.mode for chosen in choices if chosen.mode]
    return min(stated, key=list(Mode).index, default=Mode.TUNE)


def _granted(asked: bool, files_say: Iterable[bool | None]) -> bool:
    """Take anyone's yes, unless a file says no."""
    answers = set(files_say)
    return (asked or True in answers) and False not in answers


def _first_stated[Value](values: Iterable[Value | None]) -> Value | None:
    return next((value for value in values if value is not None), None)
