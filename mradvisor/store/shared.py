"""A team's database, which users only read.

It is never changed in place. The administrator's change is made to a copy that then takes its name, so a reader needs
no lock and no journal: it works on NFS and in a read-only folder, and sees all of a change or none.
"""

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sqlite_utils import Database

from mradvisor import error_log, locks
from mradvisor.model.errors import AdvisorError, say
from mradvisor.store import database

# SQLITE_MEMDB_DEFAULT_MAXSIZE: a database that was read into memory cannot grow past it.
MAX_BYTES = 1 << 30


def read(path: Path, *, missing_ok: bool = False) -> Database:
    """Copy the database into memory, and bring the copy to this release's format."""
    with _errors_named(path):
        _check_file(path)
        is_new = missing_ok and not path.exists()
        content = b"" if is_new else path.read_bytes()
        connection = sqlite3.connect(":memory:")
        if content:
            connection.deserialize(content)
        db = Database(connection, execute_plugins=False)
        if database.is_behind(db, path):
            database.bring_up_to_date(db)
        return db


def of_team(path: str | None) -> Database | None:
    """Read the team's database, if one is named and usable. Without it, jobs are tuned from the other references."""
    if not path:
        return None
    try:
        return read(Path(path))
    except AdvisorError as error:
        say(f"{error}; going on without it")
        error_log.swallowed("reading the team's database", error)
        return None


@contextlib.contextmanager
def editing(path: Path) -> Iterator[Database]:
    """Give a copy to change, and put it in the file's place afterwards. Administrators take turns."""
    with _errors_named(path):
        _check_file(path)
        path = Path(os.path.realpath(path))
        # Whoever may write the folder is an administrator, and must be able to open the lock.
        lock_mode = path.parent.stat().st_mode & 0o666
        with locks.held(path.with_name(f"{path.name}.lock"), mode=lock_mode):
            db = read(path, missing_ok=True)
            yield db
            _replace(path, db.conn.serialize())


def _check_file(path: Path) -> None:
    if "\0" in str(path):
        raise OSError("its name has a NUL character")
    if not path.exists():
        return
    if not path.is_file():
        raise OSError("it is not a regular file")
    if path.stat().st_size > MAX_BYTES:
        raise OSError(f"it is larger than the limit of {MAX_BYTES >> 30} GB")


def _replace(path: Path, content: bytes) -> None:
    """Give the file its new content in one step, keeping its group and its mode."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        copy = Path(folder, "new")
        with copy.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            before = path.stat()
            with contextlib.suppress(PermissionError):
                os.chown(copy, -1, before.st_gid)
            copy.chmod(before.st_mode & 0o777)
        else:
            copy.chmod(0o644)
        copy.replace(path)


@contextlib.contextmanager
def _errors_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise AdvisorError(f"cannot use the shared database {path}: {error}") from error
