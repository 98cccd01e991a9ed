"""Past runs as lists. These read only indexes and the rows that they show, so their time does not grow with use."""

from sqlite_utils import Database

from mradvisor.model.listing import LOST_TO_RESCUE, Listed, Trend

TREND_RUNS = 10


def latest(db: Database, name: str | None, limit: int) -> list[Listed]:
    rows = db.query(
        "select run, started_at, name, fingerprint, job_id, state, input_bytes, seconds, saved as saved_seconds, "
        f"saving from jobs cross join runs on runs.id = run {_named(name)} order by jobs.id desc limit :limit",
        {"name": name, "limit": limit},
    )
    return [Listed(**row) for row in rows]


def trends(db: Database, name: str | None, limit: int) -> list[Trend]:
    """List the jobs that ran most lately."""
    rows = db.execute(
        f"select fingerprint, max(id) as last from jobs {_named(name)} group by fingerprint order by last desc "
        "limit :limit",
        {"name": name, "limit": limit},
    )
    return [_trend(db, fingerprint, last) for fingerprint, last in rows.fetchall()]


def _named(name: str | None) -> str:
    return "" if name is None else "where name = :name"


def _trend(db: Database, fingerprint: str, last: int) -> Trend:
    name, run = db.execute("select name, run from jobs where id = ?", [last]).fetchone()
    totals = db.execute(
        "select saving, count(*), total(saved) from jobs where fingerprint = ? group by saving", [fingerprint]
    ).fetchall()
    saved = {saving: round(seconds, 1) for saving, _, seconds in totals}
    times = db.execute(
        "select seconds from jobs indexed by idx_jobs_fingerprint where fingerprint = ? and state = 'SUCCEEDED' "
        "order by id desc limit ?",
        [fingerprint, TREND_RUNS],
    )
    pinned = db.execute("select json_extract(document, '$.run') from pins where fingerprint = ?", [fingerprint])
    return Trend(
        name=name,
        fingerprint=fingerprint,
        runs=sum(count for _, count, _ in totals),
        last_run=run,
        seconds=tuple(seconds for (seconds,) in times)[::-1],
        saved_seconds_measured=round(saved.get("measured", 0.0) + saved.get(LOST_TO_RESCUE, 0.0), 1),
        saved_seconds_predicted=saved.get("predicted", 0.0),
        rescues=sum(count for saving, count, _ in totals if saving == LOST_TO_RESCUE),
        pinned_by=next((run for (run,) in pinned), None),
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
