"""A known kind of job, to match new jobs against."""

import datetime
from typing import Annotated

from msgspec import Meta, field
from msgspec.structs import replace

from mradvisor.model.cluster import Cluster
from mradvisor.model.pace import Pace
from mradvisor.model.profile import Profile, SideData, WriteTrace
from mradvisor.model.record import Record
from mradvisor.model.units import plural, size

MAX_NOTE_LENGTH = 2000


class ScaledSettings(Record, frozen=True, forbid_unknown_fields=True):
    """Settings in terms that carry over to another job. They are bounded numbers only, since this is foreign data."""

    records_per_spill: Annotated[int, Meta(ge=1_000, le=200_000_000)] | None = None
    waves: Annotated[int, Meta(ge=1, le=1_000)] | None = None


class Timing(Record, frozen=True):
    """One full run of a job by `db tune`."""

    settings: ScaledSettings
    seconds: float


class Head(Record, frozen=True, kw_only=True):
    """All of a reference that a listing needs."""

    name: str
    measured_on: str
    recorded_at: str
    settings: ScaledSettings
    note: str = ""
    hadoop_version: str = ""
    shipped: bool = False
    shared: bool = False
    retired: bool = False
    learned: bool = False
    """It was made from a job's runs without anyone asking, and is renewed or dropped in the same way."""

    @property
    def is_local(self) -> bool:
        """Whether it was measured in local mode, by the words that `of` gives it."""
        return "(local)," in self.measured_on


class Reference(Head, frozen=True, kw_only=True):
    profile: Profile
    timings: tuple[Timing, ...] = field(default=(), name="trials")
    """Those that the settings were chosen from."""
    gain: Annotated[float, Meta(ge=0, le=1)] = 0.0
    """The share of the time that the settings saved, against the model's own plan."""
    corrections: Pace | None = None
    """What its full runs took over what the model predicted, by part. None if it has had no such run."""


def learned_name(fingerprint: str) -> str:
    """Name the reference that a job's runs make. It is printed on stderr, so it holds no text of the user's."""
    return f"job-{fingerprint[:12]}"


def of(name: str, measured: Profile, cluster: Cluster, input_bytes: int, settings: ScaledSettings) -> Reference:
    return Reference(
        name=name,
        measured_on=f"Hadoop {cluster.hadoop_version} ({cluster.framework}), Java {cluster.java_version}, "
        f"{plural(cluster.nodes, 'node')} of {plural(cluster.cores_per_node, 'core')}, "
        f"{size(input_bytes)} of input",
        hadoop_version=cluster.hadoop_version,
        recorded_at=datetime.date.today().isoformat(),
        # What was seen of one job's safety says nothing of the jobs that match it.
        profile=replace(measured, trace=WriteTrace(), objections={}, effect=None, side_data=SideData()),
        settings=settings,
    )
