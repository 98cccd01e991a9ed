"""Keeps records in files while the database cannot take them. Whoever next opens it takes them in."""

import os
import time
from pathlib import Path

import msgspec
from sqlite_utils import Database

from mradvisor import places
from mradvisor.model.advice import Advice
from mradvisor.model.record import Record
from mradvisor.store import runs


class Entry(Record, frozen=True):
    run: str
    started_at: str
    advice: Advice


def _folder() -> Path:
    return places.data() / "pending"


def put(entry: Entry, number: int) -> None:
    """Adds a version of the record of the run's job of that number. No file is ever rewritten."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    file = _folder() / f"{entry.run}-{number:06}.{time.monotonic_ns():020}.json"
    draft = file.with_suffix(".draft")
    with draft.open("wb") as out:
        out.write(msgspec.json.encode(entry))
        out.flush()
        os.fsync(out.fileno())
    draft.replace(file)


def take_in(db: Database) -> None:
    """Saves each job's last version. Several commands may do so at once."""
    if not _files():
        return
    with db.atomic():
        # This changes nothing but takes the write lock, so that no later version is saved before the one listed below.
        db.execute("update meta set value = value where 0")
        files = _files()
        last_versions = {file.name.partition(".")[0]: file for file in files}
        for file in last_versions.values():
            try:
                entry = msgspec.json.decode(file.read_bytes(), type=Entry)
            except (FileNotFoundError, msgspec.DecodeError):
                continue  # Another command has just taken it in, or nobody can.
            runs.save(db, entry.run, entry.started_at, entry.advice, _row(db, entry))
    for file in files:  # The oldest first, so that none is left that is older than the saved one.
        file.unlink(missing_ok=True)


def _files() -> list[Path]:
    return sorted(_folder().glob("*.json"))


def _row(db: Database, entry: Entry) -> int | None:
    job_id = entry.advice.outcome and entry.advice.outcome.job_id
    found = db.execute("select id from jobs where run = ? and job_id = ?", [entry.run, job_id]).fetchone()
    return found[0] if found else None
