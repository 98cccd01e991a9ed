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
