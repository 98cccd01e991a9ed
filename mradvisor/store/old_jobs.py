"""Converts the jobs of database formats 1 and 2, which held the execution and the decision in one document."""

import contextlib
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.model import settings
from mradvisor.model.execution import LOCAL, Execution, Setup
from mradvisor.model.outcome import Outcome
from mradvisor.model.plan import Change
from mradvisor.model.record import Record
from mradvisor.store import job_rows
from mradvisor.store.transaction import writing

TABLE = "old_jobs"
# Each step is committed, so a conversion that is interrupted goes on where it was.
ROWS_PER_STEP = 1000
OF_DECISION = {"fingerprint", "cluster", "proof", "probe", "match", "rendered_file"}
NOT_OF_PLAN = {*OF_DECISION, "name", "input_bytes", "maps_before", "reducers", "setup", "outcome", "findings", "since"}


class _Cluster(Record, frozen=True):
    framework: str
    container_min_mb: int


class _Advice(Record, frozen=True, kw_only=True):
    """The part of the old document that describes the execution."""

    name: str
    input_bytes: int
    maps_before: int
    reducers: int
    cluster: _Cluster
    setup: Setup | None = None
    settings: tuple[Change, ...] = ()
    outcome: Outcome | None = None


def remain(db: Database) -> bool:
    return db.table(TABLE).exists()


def convert(db: Database) -> None:
    while remain(db):
        with writing(db):
            rows = list(db.table(TABLE).rows_where(order_by="id", limit=ROWS_PER_STEP))
            if rows:
                db.table(TABLE).delete_where("id <= ?", [rows[-1]["id"]])
                db.table("jobs").insert_all(map(_converted, rows))
            else:
                db.table(TABLE).drop()


def _converted(old: dict[str, Any]) -> job_rows.Columns:
    kept = {column: value for column, value in old.items() if column != "advice"}
    kept["failed"] = '"FAILED"' in old["past"]
    with contextlib.suppress(msgspec.DecodeError):
        execution, decision = split(old["advice"])
        return kept | job_rows.of_execution(execution) | {"decision": decision}
    # A damaged document is kept as it was, and keeps none of the other jobs from being read.
    unknown = Execution(name=old["name"] or "", input_bytes=old["input_bytes"] or 0, maps=0, reducers=0)
    return kept | job_rows.of_execution(unknown) | {"decision": old["advice"]}


def split(advice: str | Raw) -> tuple[Execution, str]:
    """Give an old document's execution, and its decision as JSON. That is most of its bytes, and is only copied."""
    fields = msgspec.json.decode(advice, type=dict[str, Raw])
    decision = {name: value for name, value in fields.items() if name in OF_DECISION}
    plan = {name: value for name, value in fields.items() if name not in NOT_OF_PLAN}
    return _execution(msgspec.json.decode(advice, type=_Advice)), msgspec.json.encode(
        decision | {"plan": plan}
    ).decode()


def _execution(advice: _Advice) -> Execution:
    """Fill in what the old document tells. It has no user and no queue, and names no cluster."""
    engine = None
    if advice.setup:
        engine = "streaming" if advice.setup.runs_children else "java"
    setup = advice.setup or Setup()
    if setup.values:  # The master's size is rounded by this, which used to be kept with the cluster.
        smallest = {settings.SMALLEST_CONTAINER_MB: str(advice.cluster.container_min_mb)}
        setup = replace(setup, values=setup.values | smallest)
    return Execution(
        name=advice.name,
        cluster=LOCAL if advice.cluster.framework == "local" else None,
        engine=engine,
        input_bytes=advice.input_bytes,
        maps=advice.maps_before,
        reducers=advice.reducers,
        setup=setup,
        changed={change.name: change.after for change in advice.settings},
        outcome=advice.outcome,
    )
