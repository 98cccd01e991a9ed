"""Finds what is wrong with a database, or with its references."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import numpy as np
from sqlite_utils import Database

from mradvisor.curate import exchange
from mradvisor.match import features
from mradvisor.model.listing import Problem
from mradvisor.model.reference import Reference
from mradvisor.model.units import duration, plural
from mradvisor.probe.measure import SETS
from mradvisor.store import listings, references

DAMAGED = "damaged"
STALE_DAYS = 730
# Two probes of one job on the same data lie about this far apart.
SAME_WITHIN = 0.1


def problems(db: Database, team: Database | None, own: Database) -> list[Problem]:
    """List any damage, or else the references that are of doubtful use. They are judged by the runs in `own`."""
    found = list(_damage(db))
    if team:
        found += _damage(team)
    if found:
        return found
    in_use = [reference for reference in references.in_use(db, team) if not reference.learned]
    losses = listings.losses(own)
    version = listings.hadoop_version(own)
    for reference in in_use:
        details = {
            "stale": _why_stale(reference),
            "foreign": _why_foreign(reference, version),
            "lost": _why_lost(reference, losses),
        }
        found += [Problem(kind=kind, subject=reference.name, detail=text) for kind, text in details.items() if text]
    return [*found, *_near_duplicates(in_use)]


def _why_stale(reference: Reference) -> str | None:
    if not any(measured.config in SETS for measured in reference.profile.sets):
        return "it was probed with other sets than this release's, so nothing can match it"
    oldest = datetime.date.today() - datetime.timedelta(STALE_DAYS)
    if not re.match(r"\d{4}-\d\d-\d\d", reference.recorded_at):
        return f"its age is not known: recorded_at is {reference.recorded_at[:40]!r}, and not YYYY-MM-DD"
    if reference.recorded_at < oldest.isoformat() and not reference.shipped:
        return f"it was recorded on {reference.recorded_at[:10]}; `db tune --replace` records it again"
    return None


def _why_foreign(reference: Reference, version: str | None) -> str | None:
    """Compare the major and minor versions of Hadoop, where both are known."""
    theirs = reference.hadoop_version
    if version and theirs and theirs.split(".")[:2] != version.split(".")[:2]:
        return f"it was measured on Hadoop {theirs}, and your jobs run on {version}"
    return None


def _why_lost(reference: Reference, losses: Mapping[str, tuple[int, float]]) -> str | None:
    if reference.name not in losses:
        return None
    count, seconds = losses[reference.name]
    return f"jobs that matched it took {duration(seconds)} more than untuned, in {plural(count, 'run')}"


def _damage(db: Database) -> Iterator[Problem]:
    for (said,) in db.execute("pragma integrity_check(10)"):
        if said != "ok":
            yield Problem(kind=DAMAGED, subject="the file", detail=said)
    for name, document in db.execute("select name, document from refs where not removed"):
        try:
            fault = exchange.fault(msgspec.json.decode(document, type=Reference))
        except msgspec.DecodeError as error:
            fault = str(error)
        if fault:
            yield Problem(kind=DAMAGED, subject=name, detail=f"{fault}; `db remove` it")


def _near_duplicates(in_use: Sequence[Reference]) -> Iterator[Problem]:
    """Compare each reference with the nearest one before it. The shipped ones are known to be different jobs."""
    ordered = sorted(in_use, key=lambda reference: not reference.shipped)
    points = np.array([features.of(reference.profile.sets[0], reference.profile) for reference in ordered])
    for number, reference in enumerate(ordered):
        if number == 0 or reference.shipped:
            continue
        distances = np.linalg.norm(points[:number] - points[number], axis=1)
        if distances.min() < SAME_WITHIN:
            nearest = ordered[distances.argmin()]
            detail = f"{distances.min():.2f} from {nearest.name}; retire one of them"
            yield Problem(kind="near-duplicate", subject=reference.name, detail=detail)
