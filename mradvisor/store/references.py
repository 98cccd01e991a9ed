"""The references that jobs are matched against: those shipped, and the user's own."""

import msgspec
from sqlite_utils import Database

from mradvisor.model.errors import AdvisorError
from mradvisor.model.reference import Reference


def every(db: Database) -> list[Reference]:
    rows = db.execute("select document from refs where not removed order by name")
    return [msgspec.json.decode(document, type=Reference) for (document,) in rows]


def find(db: Database, name: str) -> Reference | None:
    row = db.execute("select document from refs where name = ? and not removed", [name]).fetchone()
    return msgspec.json.decode(row[0], type=Reference) if row else None


def get(db: Database, name: str) -> Reference:
    if reference := find(db, name):
        return reference
    raise AdvisorError(f"no reference is named {name!r}; `mradvisor db list` shows them")


def put(db: Database, reference: Reference) -> None:
    with db.atomic():
        db.execute(
            "insert or replace into refs values (?, 0, 0, ?)", [reference.name, msgspec.json.encode(reference).decode()]
        )


def remove(db: Database, name: str) -> None:
    get(db, name)
    with db.atomic():
        db.execute("update refs set removed = 1 where name = ?", [name])
