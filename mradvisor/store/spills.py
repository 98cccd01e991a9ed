"""What the spill model has learned: a chain from probes, one from workers' devices, and this machine's seek time."""

import platform
from typing import Literal

import msgspec
from sqlite_utils import Database

from mradvisor.model.chain import Chain

Source = Literal["probes", "devices"]


def _get(db: Database, key: str) -> str | None:
    return next((value for (value,) in db.execute("select value from meta where key = ?", [key])), None)


def _put(db: Database, key: str, value: object) -> None:
    db.execute("insert or replace into meta values (?, ?)", [key, msgspec.json.encode(value).decode()])


def chain(db: Database, source: Source) -> Chain:
    return msgspec.json.decode(_get(db, f"chain of {source}") or "{}", type=Chain)


def put_chain(db: Database, source: Source, learned: Chain) -> None:
    _put(db, f"chain of {source}", learned)


def seek_ms(db: Database) -> float | None:
    """By host, since one home can be mounted on several."""
    return None if (value := _get(db, f"seek on {platform.node()}")) is None else float(value)


def put_seek_ms(db: Database, measured: float) -> None:
    _put(db, f"seek on {platform.node()}", measured)
