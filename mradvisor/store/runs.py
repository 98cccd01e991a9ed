"""Each run's jobs: the advice, and then what happened."""

import msgspec
from sqlite_utils import Database

from mradvisor.model.advice import Advice, Outcome, Past, Run
from mradvisor.model.errors import AdvisorError

LATEST_RUNS = 100


def save(db: Database, run_id: str, started_at: str, advice: Advice, row: int | None = None) -> int:
    """Adds a job to the run, or with its row number, replaces it."""
    outcome = advice.outcome or Outcome()
    past = Past(
        state=outcome.state,
        reach=advice.reach,
        input_bytes=advice.input_bytes,
        seconds=outcome.seconds,
        model_seconds=advice.model_seconds,
        retried=bool(outcome.counters.get("NUM_FAILED_MAPS") or outcome.counters.get("NUM_FAILED_REDUCES")),
        scaled=advice.scaled,
        map_records=outcome.counters.get("MAP_OUTPUT_RECORDS"),
        shuffled_records=outcome.counters.get("REDUCE_INPUT_RECORDS"),
    )
    documents = [msgspec.json.encode(record).decode() for record in (past, advice)]
    with db.atomic():
        db.execute("insert or ignore into runs values (?, ?)", [run_id, started_at])
        saved = db.execute(
            "insert or replace into jobs values (?, ?, ?, ?, ?)", [row, run_id, advice.fingerprint, *documents]
        )
    return int(saved.lastrowid or 0)


def past(db: Database, fingerprint: str) -> tuple[Past, ...]:
    """The latest first. A failure is never forgotten, however many runs ago it was."""
    rows = db.execute(
        "select past from jobs where fingerprint = :job "
        "and (past like '%\"FAILED\"%' or past like '%\"retried\":true%' "
        "or id in (select id from jobs where fingerprint = :job order by id desc limit :latest)) order by id desc",
        {"job": fingerprint, "latest": LATEST_RUNS},
    )
    return tuple(msgspec.json.decode(document, type=Past) for (document,) in rows)


def get(db: Database, run_id: str | None) -> Run:
    """The last run, or the one whose id is or begins with this."""
    if run_id is None:
        found = db.execute("select id, started_at from runs order by rowid desc limit 1").fetchall()
    else:
        found = db.execute(
            "select id, started_at from runs where substr(id, 1, ?) = ? limit 2", [len(run_id), run_id]
        ).fetchall()
    if len(found) > 1:
        raise AdvisorError(f"more than one run begins with {run_id!r}; give more of its id")
    if not found:
        raise AdvisorError(
            f"no run is named {run_id!r}; leave it out to see the last one"
            if run_id
            else "no run yet; start one with `mradvisor jar`"
        )
    rows = db.execute("select advice from jobs where run = ? order by id", [found[0][0]])
    return Run(
        id=found[0][0],
        started_at=found[0][1],
        jobs=tuple(msgspec.json.decode(advice, type=Advice) for (advice,) in rows),
    )
