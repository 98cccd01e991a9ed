"""Each run's jobs: the advice, and then what happened."""

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.model.advice import Advice, Past, Pin, Reach, Run
from mradvisor.model.errors import AdvisorError
from mradvisor.model.listing import LOST_TO_RESCUE, RESCUED
from mradvisor.model.outcome import Cause, Outcome
from mradvisor.model.reference import ScaledSettings
from mradvisor.model.shape import UNTUNED

LATEST_RUNS = 100
# A failure is never forgotten, however many runs ago it was.
FAILED = "past like '%\"FAILED\"%'"


def save(db: Database, run_id: str, started_at: str, advice: Advice, row: int | None = None) -> int:
    """Adds a job to the run, or with its row number, replaces it."""
    outcome = advice.outcome or Outcome()
    documents = [msgspec.json.encode(record).decode() for record in (_past(advice, outcome), advice)]
    state, seconds, saving = outcome.state, outcome.seconds, outcome.saving
    if rescue := outcome.rescue:
        # The driver waited for both submissions, and the first was time lost.
        state = RESCUED if rescue.state == "SUCCEEDED" else rescue.state
        seconds = rescue.seconds and rescue.seconds + (outcome.seconds or 0)
        saving = LOST_TO_RESCUE
    listed = [outcome.job_id, advice.name, state, advice.match.reference, advice.input_bytes, seconds]
    with db.atomic():
        db.execute("insert or ignore into runs values (?, ?)", [run_id, started_at])
        saved = db.execute(
            f"insert or replace into jobs values (?{', ?' * 12})",
            [row, run_id, advice.fingerprint, *documents, *listed, outcome.saved_seconds, saving],
        )
    return int(saved.lastrowid or 0)


def _past(advice: Advice, outcome: Outcome) -> Past:
    counters, cause = outcome.counters, outcome.failure and outcome.failure.cause
    state = outcome.state
    if cause is Cause.CLUSTER and state == "FAILED":
        state = "KILLED"
    elif cause is Cause.ABOVE_MAXIMUM or outcome.rescue:  # The master kills such a job, but a plan may be to blame.
        state = "FAILED"
    untuned = replace(advice, reach=Reach.NOTHING, shape=UNTUNED, model_seconds=None, scaled=ScaledSettings())
    in_containers = bool(counters.get("TOTAL_LAUNCHED_MAPS")) and not (outcome.uber or counters.get("NUM_UBER_SUBMAPS"))
    return Past(
        state=state,
        reach=advice.reach,
        input_bytes=advice.input_bytes,
        seconds=outcome.seconds and outcome.seconds - outcome.waited_seconds,
        model_seconds=advice.model_seconds,
        retried=bool(counters.get("NUM_FAILED_MAPS") or counters.get("NUM_FAILED_REDUCES")),
        scaled=advice.scaled,
        map_records=counters.get("MAP_OUTPUT_RECORDS"),
        shuffled_records=counters.get("REDUCE_INPUT_RECORDS"),
        map_bytes=counters.get("MAP_OUTPUT_BYTES"),
        shape=advice.shape,
        disturbed=cause is Cause.CLUSTER,
        map_tasks=outcome.map_tasks,
        reduce_tasks=outcome.reduce_tasks,
        declined=state == "SUCCEEDED" and in_containers and bool(advice.shape and advice.shape.uber),
        rescue=_past(untuned, outcome.rescue) if outcome.rescue else None,
    )


def past(db: Database, fingerprint: str) -> tuple[Past, ...]:
    """The latest first. A rescue counts as an untuned run of its own."""
    failure = "json_extract(advice, '$.outcome.failure.cause', '$.setup.values')"
    rows = db.execute(
        f"select past, case when {FAILED} then {failure} end from jobs where fingerprint = :job and ({FAILED} "
        "or id in (select id from jobs where fingerprint = :job order by id desc limit :latest)) order by id desc",
        {"job": fingerprint, "latest": LATEST_RUNS},
    )
    found: list[Past] = []
    for document, details in rows:
        run = msgspec.json.decode(document, type=Past)
        if details:
            cause, values = msgspec.json.decode(details, type=tuple[Cause | None, dict[str, str] | None])
            run = replace(run, cause=cause, values=values or {})
        found += [run.rescue, run] if run.rescue else [run]
    return tuple(found)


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
            f"no run or file is named {run_id!r}; `mradvisor runs` lists the runs"
            if run_id
            else "no run yet; start one with `mradvisor jar`"
        )
    rows = db.execute("select advice from jobs where run = ? order by id", [found[0][0]])
    return Run(
        id=found[0][0],
        started_at=found[0][1],
        jobs=tuple(msgspec.json.decode(advice, type=Advice) for (advice,) in rows),
    )


def one_job(db: Database, run_id: str, number: int | None) -> tuple[str, Advice]:
    """The run's whole id, and its only job or the one of that number."""
    run = get(db, run_id)
    if number is None and len({job.fingerprint for job in run.jobs}) > 1:
        raise AdvisorError(f"run {run.id} has {len(run.jobs)} jobs; say which with --job NUMBER")
    if not 1 <= (number or 1) <= len(run.jobs):
        raise AdvisorError(f"run {run.id} has no job {number}; its last is {len(run.jobs)}")
    return run.id or "", run.jobs[(number or 1) - 1]


def by_job_id(db: Database, job_id: str) -> Run | None:
    """Just that job, if we launched it."""
    row = db.execute(
        "select run, started_at, advice from jobs join runs on runs.id = run where job_id = ?", [job_id]
    ).fetchone()
    return Run(id=row[0], started_at=row[1], jobs=(msgspec.json.decode(row[2], type=Advice),)) if row else None


def last_good(db: Database, run: Run, advice: Advice) -> tuple[str, Advice] | None:
    """The latest earlier success of the same job, or else of one with its name: its code may have been edited."""
    earlier = "jobs.id < (select min(id) from jobs where run = :run)"
    if not run.id:
        earlier = "julianday(started_at) <= julianday(:started_at)"
    for column, value in ("fingerprint", advice.fingerprint), ("name", advice.name):
        row = db.execute(
            f"select run, advice from jobs join runs on runs.id = run where {column} = :value and {column} != '' "
            f"and state = 'SUCCEEDED' and {earlier} order by jobs.id desc limit 1",
            {"value": value, "run": run.id, "started_at": run.started_at},
        ).fetchone()
        if row:
            return row[0], msgspec.json.decode(row[1], type=Advice)
    return None


def pin(db: Database, fingerprint: str) -> Pin | None:
    row = db.execute("select document from pins where fingerprint = ?", [fingerprint]).fetchone()
    return msgspec.json.decode(row[0], type=Pin) if row else None


def set_pin(db: Database, fingerprint: str, pinned: Pin | None) -> None:
    db.execute("delete from pins where fingerprint = ?", [fingerprint])
    if pinned:
        db.execute("insert into pins values (?, ?)", [fingerprint, msgspec.json.encode(pinned).decode()])


def prune(db: Database, days: int) -> list[str]:
    """Removes older runs, but for those that hold a failure. Returns their ids."""
    old = (
        "select id from runs where julianday(started_at) <= julianday('now') - ? "
        f"and id not in (select run from jobs where {FAILED})"
    )
    ids = [run_id for (run_id,) in db.execute(old, [days])]
    for table, column in ("jobs", "run"), ("runs", "id"):
        db.conn.executemany(f"delete from {table} where {column} = ?", ((run_id,) for run_id in ids))
    return ids
