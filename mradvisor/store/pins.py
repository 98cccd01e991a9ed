"""Keeps the plan that each pinned job is held to, by fingerprint."""

import msgspec
from sqlite_utils import Database

from mradvisor.model.past import Pin


def find(db: Database, fingerprint: str) -> Pin | None:
    row = db.execute("select document from pins where fingerprint = ?", [fingerprint]).fetchone()
    return msgspec.json.decode(row[0], type=Pin) if row else None


def put(db: Database, fingerprint: str, pin: Pin) -> None:
    db.table("pins").insert({"fingerprint": fingerprint, "document": msgspec.json.encode(pin).decode()}, replace=True)


def release(db: Database, fingerprint: str) -> None:
    db.table("pins").delete_where("fingerprint = ?", [fingerprint])
