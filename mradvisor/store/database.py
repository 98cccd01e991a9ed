"""Opens the user's database: migrated, and holding this release's shipped references."""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
from sqlite_utils import Database, Migrations

from mradvisor import error_log, locks, places
from mradvisor.model.errors import AdvisorError
from mradvisor.model.reference import Head
from mradvisor.store import old_jobs, pending
from mradvisor.store.schema import migrations

SHIPPED = Path(__file__).parent / "references.jsonl"
# It brought `on conflict do update`. RHEL 8 has 3.26.
LEAST_SQLITE = 3, 24
# Longer than twenty submissions take to write in turn; short enough to hold up no job for long.
LOCK_WAIT_SECONDS = 5
# Longer than one other write takes. What cannot be written by then goes to a file.
BRIEF_WAIT_SECONDS = 0.1


def path() -> Path:
    return places.data() / "mradvisor.db"


def connect(wait_seconds: float = LOCK_WAIT_SECONDS) -> Database:
    """Open the database. It keeps SQLite's default journal: homes are often on NFS, where WAL is unsafe."""
    require_sqlite()
    try:
        path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.close(os.open(path(), os.O_RDWR | os.O_CREAT, 0o600))
        db = Database(sqlite3.connect(path(), timeout=wait_seconds), execute_plugins=False)
        if is_behind(db, path()):
            _upgrade(db)
    except (OSError, sqlite3.Error) as error:
        raise unusable(error) from error
    with error_log.swallowing("taking in waiting records", OSError, sqlite3.Error), hurried(db):
        pending.take_in(db)
    return db


def require_sqlite() -> None:
    """Refuse an SQLite that cannot run our statements, before any of them has failed half-way."""
    least = ".".join(map(str, LEAST_SQLITE))
    remedy = f"mradvisor needs {least} or later, with its JSON functions; use a Python that has one"
    if sqlite3.sqlite_version_info < LEAST_SQLITE:
        raise AdvisorError(f"this Python's SQLite is {sqlite3.sqlite_version}, and {remedy}")
    try:
        with contextlib.closing(sqlite3.connect(":memory:")) as trial:
            trial.execute("select json('1')")
    except sqlite3.OperationalError:
        raise AdvisorError(f"this Python's SQLite has no JSON functions, and {remedy}") from None


def _upgrade(db: Database) -> None:
    with locks.held(path().with_suffix(".lock")):
        if is_behind(db, path()):  # Another command may have done it while we waited.
            bring_up_to_date(db)


@contextlib.contextmanager
def hurried(db: Database) -> Iterator[None]:
    """Make a statement give up almost at once if the database is locked."""
    [usual_ms] = db.execute("pragma busy_timeout").fetchone()
    db.execute(f"pragma busy_timeout = {BRIEF_WAIT_SECONDS * 1000:.0f}")
    try:
        yield
    finally:
        db.execute(f"pragma busy_timeout = {usual_ms}")


def is_locked(error: BaseException) -> bool:
    """Say whether the error, or the one that it was raised from, is another process's lock."""
    codes = (getattr(link, "sqlite_errorcode", 0) for link in (error, error.__cause__))
    return any(code & 0xFF == sqlite3.SQLITE_BUSY for code in codes)


def unusable(error: Exception) -> AdvisorError:
    return AdvisorError(f"cannot use {path()}: {error}; mend or move it, or set MRADVISOR_HOME to another folder")


def lacks_migrations(db: Database, file: Path, ours: Migrations) -> bool:
    """Refuse a database that has one which this release does not know."""
    applied = {migration.name for migration in ours.applied(db)}
    # Against an empty database, every migration that this release knows is pending.
    known = {migration.name for migration in ours.pending(Database(memory=True, execute_plugins=False))}
    if applied - known:
        raise AdvisorError(f"{file} is from a newer mradvisor; upgrade this one to use it")
    return applied != known


def is_behind(db: Database, file: Path) -> bool:
    if lacks_migrations(db, file, migrations) or old_jobs.remain(db):
        return True
    return not db.table("meta").count_where("key = 'shipped' and value = ?", [_shipped_version()])


def _shipped_version() -> str:
    return str(zlib.crc32(SHIPPED.read_bytes()))


def shipped() -> dict[str, str]:
    """Give this release's references, as documents by name."""
    return {msgspec.json.decode(line, type=Head).name: line for line in SHIPPED.read_text("utf-8").splitlines()}


def bring_up_to_date(db: Database) -> None:
    migrations.apply(db)
    old_jobs.convert(db)
    with db.atomic():
        db.execute("delete from refs where shipped and not removed and not retired")
        db.conn.executemany(
            "insert into refs values (?, 1, 0, ?, 0) on conflict (name) do update set document = excluded.document "
            "where shipped",
            shipped().items(),
        )
        db.execute("insert or replace into meta values ('shipped', ?)", [_shipped_version()])
