"""The database's migrations. A released one is never edited; a change is a new one, with a saved database in tests."""

from sqlite_utils import Database, Migrations

migrations = Migrations("mradvisor")


@migrations(name="1")
def first(db: Database) -> None:
    # A shipped reference that was removed keeps its row, so that it does not come back with the next release.
    db.table("refs").create({"name": str, "shipped": int, "removed": int, "document": str}, pk="name")
    # A probe gives a profile, or the reason that there is none.
    db.table("probes").create(
        {"fingerprint": str, "probed_at": float, "profile": str, "objection": str}, pk="fingerprint"
    )
    db.table("runs").create({"id": str, "started_at": str}, pk="id")
    jobs = db.table("jobs")
    jobs.create(
        {"id": int, "run": str, "fingerprint": str, "past": str, "advice": str},
        pk="id",
        foreign_keys=[("run", "runs", "id")],
    )
    jobs.create_index(["run"])
    jobs.create_index(["fingerprint"])
    db.table("meta").create({"key": str, "value": str}, pk="key")


@migrations(name="2")
def second(db: Database) -> None:
    # Listings read these columns, and never a job's documents.
    columns = {"job_id": str, "name": str, "state": str, "reference": str}
    for name, kind in (columns | {"input_bytes": int, "seconds": float, "saved": float, "saving": str}).items():
        db.table("jobs").add_column(name, kind)
    db.execute(
        "update jobs set job_id = json_extract(advice, '$.outcome.job_id'), name = json_extract(advice, '$.name'), "
        "state = json_extract(past, '$.state'), reference = json_extract(advice, '$.match.reference'), "
        "input_bytes = json_extract(past, '$.input_bytes'), seconds = json_extract(past, '$.seconds'), "
        "advice = json_set(advice, '$.cluster.seek_ms', 12.5 * json_extract(advice, '$.cluster.spinning_disks'))"
    )
    for index in ["job_id"], ["name"], ["fingerprint", "saving", "saved"], ["reference", "saving", "saved"]:
        db.table("jobs").create_index(index)
    db.table("refs").add_column("retired", int, not_null_default=0)
    db.table("pins").create({"fingerprint": str, "document": str}, pk="fingerprint")
    db.table("log").create({"id": int, "at": str, "who": str, "action": str, "subject": str, "detail": str}, pk="id")


@migrations(name="3")
def third(db: Database) -> None:
    # store/old_jobs.py moves the rows over, in steps, since there can be many.
    for index in db.table("jobs").indexes:
        db.execute(f"drop index [{index.name}]")
    db.execute("alter table jobs rename to old_jobs")
    identity = {"id": int, "run": str, "fingerprint": str, "job_id": str, "name": str}
    place = {"user": str, "queue": str, "cluster": str, "engine": str}
    result = {"state": str, "failed": int, "reference": str, "input_bytes": int, "seconds": float}
    costs = {"memory_mb_seconds": float, "core_seconds": float, "saved": float, "saving": str}
    # The documents come last, so that reading a column does not read past them.
    documents = {"past": str, "execution": str, "decision": str}
    jobs = db.table("jobs")
    jobs.create(identity | place | result | costs | documents, pk="id", foreign_keys=[("run", "runs", "id")])
    for column in "run", "fingerprint", "job_id", "name":
        jobs.create_index([column])
    for column in "fingerprint", "reference":
        jobs.create_index([column, "saving", "saved"])
