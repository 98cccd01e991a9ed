"""Opens the database of scanned jobs. It is a file of its own, since it can be large and no job's launch reads it."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from sqlite_utils import Database, Migrations

from mradvisor import locks, places
from mradvisor.model.errors import AdvisorError, say
from mradvisor.store import database

migrations = Migrations("scan")


@migrations(name="1")
def first(db: Database) -> None:
    for statement in (
        "create table runs (id integer primary key, key text unique, execution blob, has_settings integer)",
        # Each run's tasks by node, as rows of 32-bit floats: the node's id, then the fields of OnNode.
        "create table placements (run integer primary key, numbers blob)",
        "create table nodes (id integer primary key, name text unique)",
        "create table files (path blob primary key, stamp text, run integer) without rowid",
        "create table meta (key text primary key, value text)",
        # The last three are worked out from the executions, and again by each new release.
        "create table rows (run integer primary key, signature, user, finished, job_id, name, queue, engine, state, "
        "cause, seconds, input_bytes, mb_seconds, core_seconds, wasted_mb_seconds, wasted_core_seconds, lost_seconds, "
        "reach, probe_seconds, predicted_saving, map_needs_mb, reduce_needs_mb)",
        "create table findings (run integer, subject text, mb_seconds, seconds, document, primary key (run, subject))",
        "create table wishes (run integer, name text, has, wants, mb_seconds, primary key (run, name)) without rowid",
    ):
        db.execute(statement)


def path() -> Path:
    return places.data() / "scan.db"


@contextlib.contextmanager
def opened() -> Iterator[Database]:
    """Scans take turns, so that two never read the same histories."""
    database.require_sqlite()
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locks.held(path().with_suffix(".lock"), wait=False))
        except BlockingIOError:
            say("waiting for another scan to end")
            stack.enter_context(locks.held(path().with_suffix(".lock")))
        try:
            os.close(os.open(path(), os.O_RDWR | os.O_CREAT, 0o600))
            db = Database(sqlite3.connect(path()), execute_plugins=False)
            stack.callback(db.close)
            if database.lacks_migrations(db, path(), migrations):
                migrations.apply(db)
            yield db
        except sqlite3.Error as error:
            raise AdvisorError(f"cannot use {path()}: {error}; if it is damaged, move it away and scan again") from None
