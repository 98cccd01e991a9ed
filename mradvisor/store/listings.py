"""Past runs as lists and totals. These read columns only, and none of a job's documents."""

from sqlite_utils import Database

from mradvisor.model.listing import LOST_TO_RESCUE, Listed, RunTotals, Trend
from mradvisor.model.usage import gb_hours

TREND_RUNS = 10
MEASURED = f"total(case when saving in ('measured', '{LOST_TO_RESCUE}') then saved end)"
PREDICTED = "total(case when saving = 'predicted' then saved end)"


def latest(db: Database, name: str | None, limit: int, since: float = 0) -> list[Listed]:
    rows = db.query(
        "select run, started_at, name, fingerprint, job_id, state, input_bytes, seconds, saved as saved_seconds, "
        "saving, memory_mb_seconds from jobs cross join runs on runs.id = run "
        f"where {_chosen(name, since)} order by jobs.id desc limit :limit",
        {"name": name, "limit": limit, "since": since},
    )
    found = []
    for row in rows:
        mb_seconds = row.pop("memory_mb_seconds")
        found.append(Listed(**row, gb_hours=None if mb_seconds is None else gb_hours(mb_seconds)))
    return found


def trends(db: Database, name: str | None, limit: int, since: float = 0) -> list[Trend]:
    """List the jobs that ran most lately."""
    rows = db.execute(
        f"select fingerprint, max(id) as last from jobs where {_chosen(name, since)} group by fingerprint "
        "order by last desc limit :limit",
        {"name": name, "limit": limit, "since": since},
    )
    return [_trend(db, fingerprint, last, since) for fingerprint, last in rows.fetchall()]


def totals(db: Database, name: str | None, since: float = 0) -> RunTotals:
    jobs, failed, seconds, mb_seconds, core_seconds, measured, predicted = db.execute(
        "select count(*), total(state in ('FAILED', 'KILLED')), total(seconds), total(memory_mb_seconds), "
        f"total(core_seconds), {MEASURED}, {PREDICTED} from jobs where {_chosen(name, since)}",
        {"name": name, "since": since},
    ).fetchone()
    return RunTotals(
        jobs=jobs,
        failed=int(failed),
        seconds=round(seconds, 1),
        gb_hours=gb_hours(mb_seconds),
        core_hours=round(core_seconds / 3600, 6),
        saved_seconds_measured=round(measured, 1),
        saved_seconds_predicted=round(predicted, 1),
    )


def _chosen(name: str | None, since: float) -> str:
    conditions = ["1"] if name is None else ["name = :name"]
    if since:
        conditions.append("run in (select id from runs where 0 + strftime('%s', started_at) >= :since)")
    return " and ".join(conditions)


def _trend(db: Database, fingerprint: str, last: int, since: float) -> Trend:
    name, run = db.execute("select name, run from jobs where id = ?", [last]).fetchone()
    its_runs = "jobs indexed by idx_jobs_fingerprint where fingerprint = :job"
    if since:
        its_runs += " and (select 0 + strftime('%s', started_at) from runs where runs.id = run) >= :since"
    values = {"job": fingerprint, "since": since, "limit": TREND_RUNS}
    count, measured, predicted, rescues, mb_seconds = db.execute(
        f"select count(*), {MEASURED}, {PREDICTED}, total(saving = '{LOST_TO_RESCUE}'), total(memory_mb_seconds) "
        f"from {its_runs}",
        values,
    ).fetchone()
    times = db.execute(f"select seconds from {its_runs} and state = 'SUCCEEDED' order by id desc limit :limit", values)
    pinned = db.execute("select json_extract(document, '$.run') from pins where fingerprint = ?", [fingerprint])
    return Trend(
        name=name,
        fingerprint=fingerprint,
        runs=count,
        last_run=run,
        seconds=tuple(seconds for (seconds,) in times)[::-1],
        saved_seconds_measured=round(measured, 1),
        saved_seconds_predicted=round(predicted, 1),
        rescues=int(rescues),
        pinned_by=next((run for (run,) in pinned), None),
        gb_hours=gb_hours(mb_seconds),
    )


def losses(db: Database) -> dict[str, tuple[int, float]]:
    """Find the references whose matches lost time in all. Give the runs that were measured, and the seconds lost."""
    rows = db.execute(
        "select reference, count(*), -total(saved) as lost from jobs where reference is not null "
        "and saving = 'measured' group by reference having lost > 0"
    )
    return {name: (count, lost) for name, count, lost in rows}


def hadoop_version(db: Database) -> str | None:
    """Give that of the latest job."""
    rows = db.execute("select json_extract(decision, '$.cluster.hadoop_version') from jobs order by id desc limit 1")
    return next((version for (version,) in rows), None)
