"""Each change that a person makes is one transaction, with a line that says who made it, and when."""

import contextlib
import datetime
import os
import pwd
from collections.abc import Iterator

from sqlite_utils import Database

from mradvisor.model.record import Record


class Entry(Record, frozen=True):
    at: str
    who: str
    action: str
    subject: str
    detail: str


@contextlib.contextmanager
def change(db: Database, action: str, subject: str, detail: str = "") -> Iterator[None]:
    now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
    with db.atomic():
        # First, so that the write lock is held while the change reads what it will replace.
        db.execute("insert into log values (null, ?, ?, ?, ?, ?)", [now, _who(), action, subject, detail])
        yield


def _who() -> str:
    try:
        name = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        name = f"uid {os.getuid()}"
    return f"{os.environ['SUDO_USER']} as {name}" if "SUDO_USER" in os.environ else name


def entries(db: Database, limit: int) -> list[Entry]:
    rows = db.query("select at, who, action, subject, detail from log order by id desc limit ?", [limit])
    return [Entry(**row) for row in rows]
