"""The recorded runs that the repository keeps, and how each is put before the planner again."""

import dataclasses
import functools
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mradvisor.decide import breakdown, pacing, readings
from mradvisor.decide.situation import Situation
from mradvisor.decide.sizes import Regrouping
from mradvisor.model import cores, settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import ROLES, Job
from mradvisor.model.match import Match
from mradvisor.model.pace import Pace
from mradvisor.model.past import Past
from mradvisor.model.policy import Policy
from mradvisor.model.profile import Profile, SideData, WriteTrace
from mradvisor.model.proof import Proof
from mradvisor.model.ranges import Ranging
from mradvisor.model.run import AdvisedJob
from mradvisor.store import job_rows

RUNS, PROFILES = (Path(__file__).with_name(f"{name}.jsonl") for name in ("runs", "profiles"))
FOUR_WORKERS, ONE_NODE, LOCAL_MODE, SPINNING_DISK = "four workers", "one node", "local mode", "emulated disk"
ROLE_NAMES = {name for names in ROLES.values() for name in names}
# What else the planner reads of a job's settings.
READ = re.compile(r"fs\.defaultFS|mapred\.\w+\.new-api|.*(format|comparator|key|value)\.class|stream\..*|mradvisor\..*")
# Streaming keeps its commands URL-encoded.
SLASH = "(?:/|%2F)"
LOCAL_FOLDERS = re.compile(rf"{SLASH}(tmp|root|home|work|usr|var|opt)({SLASH}[^/\s:,%]+)*(?={SLASH})")


class Seen(Struct):
    """What a planner saw of a job, beside its past and its match."""

    job: Job
    cluster: Cluster
    proof: Proof
    profile: Profile | None
    policy: Policy
    ranging: Ranging
    regrouping: Regrouping | None
    has_class_archive: bool


class Run(Struct, dict=True):
    name: str
    where: str
    start: str
    """Which of the job's plans it is: see tap.py."""
    size_mb: int
    seen: Seen
    """Without the profile, which all runs of a job in one place share."""
    past: Past
    seek_ms: float = 0.0
    seeks: int | None = None
    """What the emulated disk was set to, and what it counted."""

    @functools.cached_property
    def _situation(self) -> Situation:
        seen = msgspec.structs.asdict(self.seen) | {"profile": profiles()[self.where, self.name]}
        return Situation(**seen, match=Match(), pace=Pace(seek_ms=self.seek_ms))

    @property
    def seconds(self) -> float:
        return readings.whole_seconds(self.past)

    @property
    def is_blind(self) -> bool:
        """Say whether it was planned before the workers' cores had been seen."""
        return self.seen.cluster.cores_from == cores.MEMORY

    def situation(self, **fields) -> Situation:
        return dataclasses.replace(self._situation, **fields)

    def unaware(self) -> Run:
        """Give the run as if no config had told of its disk."""
        seen = replace(
            self.seen, cluster=replace(self.seen.cluster, seek_ms=0.0), policy=replace(self.seen.policy, seek_ms=None)
        )
        return replace(self, seen=seen)

    def learnable(self, **fields) -> Past:
        """Give the run with the breakdown that it would have stored, had it been planned in such a situation."""
        situation = self.situation(**fields)
        return replace(self.past, breakdown=breakdown.of(situation.at(pacing.of_job(situation)), self.past.shape))


class Probed(Struct):
    name: str
    where: str
    profile: Profile


@functools.cache
def profiles() -> dict[tuple[str, str], Profile]:
    return {(probed.where, probed.name): probed.profile for probed in _read(PROFILES, Probed)}


@functools.cache
def runs() -> list[Run]:
    """Give them in the order that they ran."""
    return _read(RUNS, Run)


def _read(file: Path, kind: type) -> list:
    return msgspec.json.Decoder(kind).decode_lines(file.read_bytes()) if file.exists() else []


def _write(file: Path, records: Iterable) -> None:
    file.write_bytes(msgspec.json.Encoder().encode_lines(list(records)))


def add_profile(name: str, where: str, profile: Profile) -> None:
    profiles()[where, name] = replace(profile, trace=WriteTrace(), side_data=SideData())
    _write(PROFILES, (Probed(name, where, found) for (where, name), found in profiles().items()))


def made(name: str, where: str, start: str, size_mb: int, seen: Seen, job: AdvisedJob) -> Run:
    """Describe a run with nothing that names this machine's folders. Its profile is kept if its job has none yet."""
    if (where, name) not in profiles():
        add_profile(name, where, seen.profile)
    past = replace(job_rows.past_of_ours(job), breakdown=None, model_seconds=None)
    cluster = replace(seen.cluster, link_bytes_per_second=None)  # It depends on which jobs ran before.
    whole = Run(name, where, start, size_mb, replace(seen, job=_essence(seen.job), cluster=cluster, profile=None), past)
    return msgspec.json.decode(LOCAL_FOLDERS.sub("", msgspec.json.encode(whole).decode()), type=Run)


def add(run: Run) -> None:
    runs().append(run)
    _write(RUNS, runs())


def _essence(job: Job) -> Job:
    def is_read(name: str) -> bool:
        if name in settings.TABLE:
            usual = settings.TABLE[name].default
            return name in job.chosen or usual is None or isinstance(usual, bool) or job.values[name] != str(usual)
        return name in ROLE_NAMES or READ.fullmatch(name) is not None

    values = {name: value for name, value in job.values.items() if is_read(name)}
    return Job(
        values=values,
        chosen=job.chosen.intersection(values),
        final=job.final.intersection(values),
        splits=job.splits,
        block_bytes=job.block_bytes,
        hosts=job.hosts,
        seen=job.seen,
    )
