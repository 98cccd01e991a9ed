"""A known kind of job, to match new jobs against."""

from typing import Annotated

from msgspec import Meta

from mradvisor.model.profile import Profile
from mradvisor.model.record import Record


class ScaledSettings(Record, frozen=True):
    """The best settings that real runs found, in terms that carry over. Bounded numbers only: this is foreign data."""

    records_per_spill: Annotated[int, Meta(ge=1_000, le=200_000_000)] | None = None
    waves: Annotated[int, Meta(ge=1, le=1_000)] | None = None


class Reference(Record, frozen=True):
    name: str
    measured_on: str
    recorded_at: str
    profile: Profile
    settings: ScaledSettings
    shipped: bool = False
