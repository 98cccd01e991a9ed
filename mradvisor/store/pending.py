"""Keeps records in files while the database cannot take them. Whoever next opens it takes them in.

A version is a job's whole record, which met a lock. A slip is a bare outcome, left by the shim if the advisor died.
"""

import contextlib
import os
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import error_log, places
from mradvisor.model.decision import Decision
from mradvisor.model.outcome import Outcome
from mradvisor.model.record import Record
from mradvisor.model.run import AdvisedJob
from mradvisor.store import job_rows, old_jobs, runs
from mradvisor.store.transaction import writing


class _Version(Record, frozen=True, omit_defaults=True):
    run: str
    started_at: str
    job: AdvisedJob | None = None
    advice: msgspec.Raw = msgspec.Raw()
    """In place of the job, in a file that was written beside a database of format 2."""


def _folder() -> Path:
    return places.data() / "pending"


def stem(run: str, number: int) -> Path:
    """Give the path with which the files of the run's job of that number begin."""
    return _folder() / f"{run}-{number:06}"


def put(run: str, started_at: str, number: int, job: AdvisedJob) -> None:
    """Add a version of the record of the run's job of that number. No file is ever rewritten."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    file = Path(f"{stem(run, number)}.{time.monotonic_ns():020}.json")
    draft = file.with_suffix(".draft")
    with draft.open("wb") as out:
        out.write(msgspec.json.encode(_Version(run=run, started_at=started_at, job=job)))
        out.flush()
        os.fsync(out.fileno())
    draft.replace(file)


def take_in(db: Database) -> None:
    """Save each job's last version. Several commands may do so at once."""
    if not _files():
        return
    with writing(db):
        files = _files()  # Listed under the lock, so that no later version is saved before these.
        last_versions = {(file.name.partition(".")[0], file.suffix): file for file in files}
        for file in last_versions.values():
            take = _take_version if file.suffix == ".json" else _take_slip
            # Another command may just have taken it in.
            with contextlib.suppress(FileNotFoundError), error_log.swallowing("reading a record", msgspec.DecodeError):
                take(db, file)
    for file in files:  # The oldest first, so that none is left that is older than the saved one.
        file.unlink(missing_ok=True)


def _files() -> list[Path]:
    return sorted(_folder().glob("*.json")) + sorted(_folder().glob("*.slip"))


def _take_version(db: Database, file: Path) -> None:
    version = msgspec.json.decode(file.read_bytes(), type=_Version)
    job = version.job
    if not job:
        execution, decision = old_jobs.split(version.advice)
        job = AdvisedJob(execution=execution, decision=msgspec.json.decode(decision, type=Decision))
    saved = _saved(db, version.run, job.execution.outcome or Outcome())
    runs.save(db, version.run, version.started_at, job, saved[0] if saved else None)


def _take_slip(db: Database, file: Path) -> None:
    slip = msgspec.json.decode(file.read_bytes(), type=Outcome)
    run = file.name.partition(".")[0].rpartition("-")[0]
    if not (saved := _saved(db, run, slip)):
        return
    row, execution, decision = saved
    job = job_rows.job(execution, decision)
    state = "FAILED" if slip.rescue else slip.state
    outcome = replace(job.execution.outcome or slip, state=state, seconds=slip.seconds, rescue=slip.rescue)
    runs.save(db, run, "", job.with_outcome(outcome), row)


def _saved(db: Database, run: str, outcome: Outcome) -> tuple[int, str, str] | None:
    query = "select id, execution, decision from jobs where run = ? and job_id = ?"
    found: tuple[int, str, str] | None = db.execute(query, [run, outcome.job_id]).fetchone()
    return found
