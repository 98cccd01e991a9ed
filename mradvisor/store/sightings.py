"""Keeps what each cluster's workers were seen to have."""

from collections.abc import Sequence

import msgspec
from sqlite_utils import Database

from mradvisor.model.workers import Sighting


def _key(cluster: str) -> str:
    return f"workers of {cluster}"


def find(db: Database, cluster: str) -> list[Sighting]:
    row = db.execute("select value from meta where key = ?", [_key(cluster)]).fetchone()
    return msgspec.json.decode(row[0], type=list[Sighting]) if row else []


def put(db: Database, cluster: str, sightings: Sequence[Sighting]) -> None:
    db.execute("insert or replace into meta values (?, ?)", [_key(cluster), msgspec.json.encode(sightings).decode()])
