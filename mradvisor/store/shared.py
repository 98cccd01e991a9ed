"""A team's database, which users only read.

It is never changed in place. The administrator's change is made to a copy that then takes its name, so a reader needs
no lock and no journal: it works on NFS and in a read-only folder, and sees all of a change or none.
"""

import contextlib
import fcntl
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sqlite_utils import Database

from mradvisor.model.errors import AdvisorError, say
from mradvisor.store import database


def read(path: Path, *, missing_ok: bool = False) -> Database:
    """A copy in memory, in this release's format."""
    with _named(path):
        connection = sqlite3.connect(":memory:")
        if content := b"" if missing_ok and not path.exists() else path.read_bytes():
            connection.deserialize(content)
        db = Database(connection, execute_plugins=False)
        if database.is_behind(db, path):
            database.bring_up_to_date(db)
        return db


def of_team(path: str | None) -> Database | None:
    """Without it, jobs are still tuned from the other references."""
    try:
        return read(Path(path)) if path else None
    except AdvisorError as error:
        say(f"{error}; going on without it")
        return None


@contextlib.contextmanager
def editing(path: Path) -> Iterator[Database]:
    """Makes the file if there is none. Administrators take turns."""
    path = path.resolve()
    with _named(path), path.with_name(f"{path.name}.lock").open("a") as lock:
        with contextlib.suppress(PermissionError):  # Its maker opens it to whoever may write the folder.
            os.fchmod(lock.fileno(), path.parent.stat().st_mode & 0o666)
        fcntl.flock(lock, fcntl.LOCK_EX)
        before = path.stat() if path.exists() else None
        db = read(path, missing_ok=True)
        yield db
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            with (copy := Path(folder, "new")).open("wb") as file:
                file.write(db.conn.serialize())
                file.flush()
                os.fsync(file.fileno())
            if before:
                with contextlib.suppress(PermissionError):
                    os.chown(copy, -1, before.st_gid)
            copy.chmod(before.st_mode & 0o777 if before else 0o644)
            copy.replace(path)


@contextlib.contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise AdvisorError(f"cannot use the shared database {path}: {error}") from error
