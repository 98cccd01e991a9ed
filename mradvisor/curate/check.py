"""A database in, what is wrong with it or with its references out."""

import datetime
from collections.abc import Iterator, Sequence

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
SAME_WITHIN = 0.2


def problems(db: Database, team: Database | None, own: Database) -> list[Problem]:
    """`own` holds the runs that the references are judged by."""
    found = [problem for each in (db, team) if each for problem in _damage(each)]
    if found:
        return found
    in_use, losses, version = references.in_use(db, team), listings.losses(own), listings.hadoop_version(own)
    oldest = (datetime.date.today() - datetime.timedelta(STALE_DAYS)).isoformat()
    for each in in_use:
        details = {}
        if not {one.config for one in each.profile.sets} & set(SETS):
            details["stale"] = "it was probed with other sets than this release's, so nothing can match it"
        elif each.recorded_at < oldest and not each.shipped:
            details["stale"] = f"it was recorded on {each.recorded_at[:10]}; `db tune --replace` records it again"
        if version and each.hadoop_version and each.hadoop_version.split(".")[:2] != version.split(".")[:2]:
            details["foreign"] = f"it was measured on Hadoop {each.hadoop_version}, and your jobs run on {version}"
        if each.name in losses:
            count, seconds = losses[each.name]
            details["lost"] = (
                f"jobs that matched it took {duration(seconds)} more than untuned, in {plural(count, 'run')}"
            )
        found += [Problem(kind=kind, subject=each.name, detail=detail) for kind, detail in details.items()]
    return [*found, *_near_duplicates(in_use)]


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
    """Each beside the nearest one before it. The shipped ones are known to be different jobs."""
    ordered = sorted(in_use, key=lambda each: not each.shipped)
    points = np.array([features.of(each.profile.sets[0], each.profile) for each in ordered])
    for number, each in enumerate(ordered):
        if number and not each.shipped:
            distances = np.linalg.norm(points[:number] - points[number], axis=1)
            if distances.min() < SAME_WITHIN:
                detail = f"{distances.min():.2f} from {ordered[distances.argmin()].name}; retire one of them"
                yield Problem(kind="near-duplicate", subject=each.name, detail=detail)
