"""Each known job's profile, or why its probe failed, by fingerprint."""

import time

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.model.profile import Profile
from mradvisor.model.reasons import Objection
from mradvisor.store import upgrade

# A failed probe would cost its time again on every run, so it is tried only this often.
RETRY_SECONDS = 7 * 24 * 3600
# The second edition added the trial of key ranges.
EDITION = 2


def find(db: Database, fingerprint: str) -> Profile | None:
    row = db.execute("select profile from probes where fingerprint = ?", [fingerprint]).fetchone()
    if not row or not row[0]:
        return None
    profile = msgspec.json.decode(row[0], type=Profile)
    if profile.edition == EDITION:
        return profile
    profile = profile if profile.edition else upgrade.judged_again(profile)
    return replace(profile, untried=profile.untried | {"ranges"})


def failure(db: Database, fingerprint: str) -> Objection | None:
    """Say why the job's last probe failed, until it is time to try again."""
    query = "select objection from probes where fingerprint = ? and objection is not null and probed_at > ?"
    row = db.execute(query, [fingerprint, time.time() - RETRY_SECONDS]).fetchone()
    return msgspec.json.decode(row[0], type=Objection) if row else None


def put(db: Database, fingerprint: str, profile: Profile) -> None:
    document = msgspec.json.encode(replace(profile, edition=EDITION)).decode()
    with db.atomic():
        db.execute("insert or replace into probes values (?, ?, ?, null)", [fingerprint, time.time(), document])


def put_failure(db: Database, fingerprint: str, objection: Objection) -> None:
    """Keep any earlier profile beside it."""
    with db.atomic():
        db.execute(
            "insert into probes values (?, ?, null, ?) "
            "on conflict (fingerprint) do update set probed_at = excluded.probed_at, objection = excluded.objection",
            [fingerprint, time.time(), msgspec.json.encode(objection).decode()],
        )


def forget(db: Database, fingerprint: str) -> None:
    with db.atomic():
        db.execute("delete from probes where fingerprint = ?", [fingerprint])
