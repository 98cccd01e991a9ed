"""Keeps records in files while the database cannot take them. Whoever next opens it takes them in.

An entry is a job's whole record, which met a lock. A slip is a bare outcome, left by the shim if the advisor died.
"""

import contextlib
import os
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import places
from mradvisor.model.advice import Advice
from mradvisor.model.outcome import Outcome
from mradvisor.model.record import Record
from mradvisor.store import runs


class Entry(Record, frozen=True):
    run: str
    started_at: str
    advice: Advice


def _folder() -> Path:
    return places.data() / "pending"


def stem(run: str, number: int) -> Path:
    """Give the path with which the files of the run's job of that number begin."""
    return _folder() / f"{run}-{number:06}"


def put(entry: Entry, number: int) -> None:
    """Adds a version of the record of the run's job of that number. No file is ever rewritten."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    file = Path(f"{stem(entry.run, number)}.{time.monotonic_ns():020}.json")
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
        last_versions = {(file.name.partition(".")[0], file.suffix): file for file in files}
        for file in last_versions.values():
            # Another command may just have taken it in; and nobody can take in one that is damaged.
            with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
                (_take_entry if file.suffix == ".json" else _take_slip)(db, file)
    for file in files:  # The oldest first, so that none is left that is older than the saved one.
        file.unlink(missing_ok=True)


def _files() -> list[Path]:
    return sorted(_folder().glob("*.json")) + sorted(_folder().glob("*.slip"))


def _take_entry(db: Database, file: Path) -> None:
    entry = msgspec.json.decode(file.read_bytes(), type=Entry)
    row, _ = _saved(db, entry.run, entry.advice.outcome or Outcome())
    runs.save(db, entry.run, entry.started_at, entry.advice, row)


def _take_slip(db: Database, file: Path) -> None:
    slip = msgspec.json.decode(file.read_bytes(), type=Outcome)
    run = file.name.partition(".")[0].rpartition("-")[0]
    row, document = _saved(db, run, slip)
    if row is not None:
        advice = msgspec.json.decode(document, type=Advice)
        state = "FAILED" if slip.rescue else slip.state
        outcome = replace(advice.outcome or slip, state=state, seconds=slip.seconds, rescue=slip.rescue)
        runs.save(db, run, "", replace(advice, outcome=outcome), row)


def _saved(db: Database, run: str, outcome: Outcome) -> tuple[int | None, str]:
    found = db.execute("select id, advice from jobs where run = ? and job_id = ?", [run, outcome.job_id]).fetchone()
    return found or (None, "")
