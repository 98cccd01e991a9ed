"""Each known job's profile, or why its probe failed, by fingerprint."""

import time

import msgspec
from sqlite_utils import Database

from mradvisor.model.profile import Profile
from mradvisor.model.reasons import Objection

# A failed probe would cost its time again on every run, so it is tried only this often.
RETRY_SECONDS = 7 * 24 * 3600


def find(db: Database, fingerprint: str) -> Profile | Objection | None:
    row = db.execute("select profile, objection, probed_at from probes where fingerprint = ?", [fingerprint]).fetchone()
    if row and row[0]:
        return msgspec.json.decode(row[0], type=Profile)
    return msgspec.json.decode(row[1], type=Objection) if row and time.time() - row[2] < RETRY_SECONDS else None


def put(db: Database, fingerprint: str, found: Profile | Objection) -> None:
    document = msgspec.json.encode(found).decode()
    columns = [document, None] if isinstance(found, Profile) else [None, document]
    with db.atomic():
        db.execute("insert or replace into probes values (?, ?, ?, ?)", [fingerprint, time.time(), *columns])


def forget(db: Database, fingerprint: str) -> None:
    with db.atomic():
        db.execute("delete from probes where fingerprint = ?", [fingerprint])
