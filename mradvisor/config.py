"""The site's and the user's config files in, one job's policy out. The user's can only tighten the site's."""

import os
import re
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from mradvisor import places
from mradvisor.model import patterns, settings
from mradvisor.model.errors import AdvisorError
from mradvisor.model.job import Job
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.proof import Word
from mradvisor.model.record import Record

SITE_FILE = Path("/etc/mradvisor.toml")
MAX_BYTES = 1 << 20
# A 7,200 rpm disk's mean seek and half turn.
SEEK_MS = {"flash": 0.0, "spinning": 12.5}
STRICTEST_FIRST = Mode.OFF, Mode.OBSERVE, False, None, Mode.TUNE, True


class Choices(Record, frozen=True, forbid_unknown_fields=True):
    mode: Mode | None = None
    sample: bool | None = None
    allow_layout: bool | None = None
    allow_reorder: bool | None = None
    allow_uncontained: bool | None = None


class JobRule(Choices, frozen=True):
    user: str = "*"
    queue: str = "*"
    job: str = "*"

    def matches(self, job: Job) -> set[bool]:
        """Give each answer that is possible, since the job's queue may not be known before it is submitted."""
        if fnmatchcase(job.user, self.user) and fnmatchcase(job.name, self.job):
            return patterns.queue_matches(job, self.queue)
        return {False}


class Workers(Record, frozen=True, forbid_unknown_fields=True):
    cores: Annotated[int, msgspec.Meta(ge=1)] | None = None
    disks: Literal["flash", "spinning"] | None = None
    seek_ms: Annotated[float, msgspec.Meta(ge=0, le=1000)] | None = None

    @property
    def stated_seek_ms(self) -> float | None:
        return SEEK_MS[self.disks] if self.disks and self.seek_ms is None else self.seek_ms


class File(Choices, frozen=True):
    shared_db: Annotated[str, msgspec.Meta(pattern="^/")] | None = None
    forbid: tuple[str, ...] = ()
    no_sample: tuple[str, ...] = ()
    bounds: dict[str, tuple[float, float]] = {}  # noqa: RUF012 (msgspec copies an empty default)
    workers: Workers = Workers()
    rule: tuple[JobRule, ...] = ()

    def choices(self, job: Job | None) -> Choices:
        """Give the file's own, overridden by each rule that matches, in order. One that only may match can tighten."""
        chosen = {field: getattr(self, field) for field in Choices.__struct_fields__}
        for rule in self.rule:
            matches = rule.matches(job) if job else {False}
            for field, before in chosen.items():
                if (value := getattr(rule, field)) is not None:
                    outcomes = [value if matched else before for matched in matches]
                    chosen[field] = min(outcomes, key=STRICTEST_FIRST.index)
        return Choices(**chosen)


class Config(Record, frozen=True):
    files: tuple[File, ...]
    """The site's first."""

    @property
    def is_off(self) -> bool:
        """For every job, so that the shim is not needed at all."""
        return any(
            file.mode is Mode.OFF and all(rule.mode in (None, Mode.OFF) for rule in file.rule) for file in self.files
        )

    @property
    def tunes_driver(self) -> bool:
        """Its JVM starts before any job can be seen, so every job must be one that may be tuned."""
        modes = {each.mode for file in self.files for each in (file, *file.rule)}
        return modes <= {None, Mode.TUNE} and settings.DRIVER_OPTIONS not in self.policy().forbid

    def policy(
        self,
        job: Job | None = None,
        *,
        allow_layout: bool = False,
        allow_reorder: bool = False,
        allow_uncontained: bool = False,
    ) -> Policy:
        choices = [file.choices(job) for file in self.files]
        bounds: dict[str, tuple[float, float]] = {}
        for file in self.files:
            for name, (low, high) in file.bounds.items():
                least, most = bounds.get(name, (low, high))
                bounds[name] = max(low, least), min(high, most)
        private = [pattern for file in self.files for pattern in file.no_sample]
        allow_layout = allow_layout or bool(job and job.flag(settings.ALLOW_LAYOUT))
        allow_reorder = allow_reorder or bool(job and job.flag(settings.REORDER))
        said = {
            Word.REORDER: _granted(allow_reorder, (each.allow_reorder for each in choices)),
            Word.STATELESS: bool(job and job.flag(settings.STATELESS)),
        }
        return Policy(
            mode=min((each.mode for each in choices if each.mode), key=list(Mode).index, default=Mode.TUNE),
            sample=all(each.sample is not False for each in choices) and not (job and patterns.may_read(job, private)),
            allow_layout=_granted(allow_layout, (each.allow_layout for each in choices)),
            words=frozenset(word for word, given in said.items() if given),
            allow_uncontained=_granted(allow_uncontained, (each.allow_uncontained for each in choices)),
            forbid=frozenset(name for file in self.files for name in file.forbid),
            bounds=bounds,
            worker_cores=next((file.workers.cores for file in self.files if file.workers.cores), None),
            seek_ms=next((ms for file in self.files if (ms := file.workers.stated_seek_ms) is not None), None),
            shared_db=next((file.shared_db for file in self.files if file.shared_db), None),
        )


def _granted(asked: bool, said: Iterable[bool | None]) -> bool:
    """Anyone's yes, unless a file says no."""
    answers = set(said)
    return (asked or True in answers) and False not in answers


def paths() -> list[Path]:
    """MRADVISOR_SITE_CONFIG adds a file. It cannot take the place of the one in /etc."""
    named = os.environ.get("MRADVISOR_SITE_CONFIG")
    return [SITE_FILE, *([Path(named)] if named else []), places.config() / "config.toml"]


def load() -> Config:
    return Config(files=tuple(read(path) for path in paths() if path.exists()))


def read(path: Path) -> File:
    text = ""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MB")
        text = path.read_text(encoding="utf-8-sig")
        file = msgspec.convert(tomllib.loads(text), File)
    except msgspec.ValidationError as error:
        # "Invalid enum value 'on' - at `$.rule[1].mode`", "Object contains unknown field `mod` - at `$.rule[0]`"
        problem, _, where = str(error).partition(" - at ")
        unknown = re.search(r"unknown field `(.*)`", problem)
        key = unknown[1] if unknown else re.findall(r"[a-z_]+", where)[-1]
        rule = re.search(r"rule\[(\d+)\]", where)
        raise _invalid(path, text, key, problem, int(rule[1]) + 1 if rule else 0) from None
    except (OSError, ValueError) as error:
        raise AdvisorError(f"{path} cannot be read, so mode is off: {error}") from None
    for name in (*(each for each in file.forbid if each != settings.DRIVER_OPTIONS), *file.bounds):
        if name not in settings.TUNABLE:
            raise _invalid(path, text, name, "mradvisor changes no setting of that name")
    for name, (low, high) in file.bounds.items():
        if low > high or name == settings.UBER or settings.TUNABLE[name] is settings.Kind.WORKER_DEPENDENT:
            raise _invalid(path, text, name, "bounds are [least, most], for a setting that is a number")
    return file


def _invalid(path: Path, text: str, key: str, problem: str, after_rules: int = 0) -> AdvisorError:
    lines = text.splitlines()
    rule_lines = [0, *(number for number, line in enumerate(lines) if line.strip().startswith("[[rule"))]
    first = rule_lines[after_rules] if after_rules < len(rule_lines) else 0
    found = (
        n for n in range(first, len(lines)) if re.search(rf"(?<![\w.]){re.escape(key)}\b", lines[n].partition("#")[0])
    )
    return AdvisorError(f"{path}, line {next(found, 0) + 1}, key {key}: {problem}; mode is off until it is fixed")
