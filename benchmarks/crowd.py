"""Fills a copy of a home that has one real run with as many references and runs as a large team has."""

import shutil
import sqlite3
from pathlib import Path


def fill(source: Path, home: Path, references: int, runs: int) -> None:
    """Copy the home, and add runs of 500 jobs. The real run is of one of them, and stays the latest."""
    shutil.copytree(source, home)
    numbers = "with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ?) "
    with sqlite3.connect(home / "mradvisor.db") as db:
        db.execute(
            f"{numbers} insert into refs select 'copy ' || n, 0, 0, json_set(document, '$.name', 'copy ' || n), 0 "
            "from numbers join refs on name = iif(n % 2, 'exim', 'terasort')",
            [references],
        )
        db.execute(
            f"{numbers} insert into runs (rowid, id, started_at) select -n, 'old-' || n, '2026-01-01T00:00:00+00:00' "
            "from numbers",
            [runs],
        )
        own = {
            "id": "-n",
            "run": "'old-' || n",
            "fingerprint": "iif(n % 500, 'job' || (n % 500), fingerprint)",
            "job_id": "'job_' || n",
        }
        columns = [own.get(name, name) for (name,) in db.execute("select name from pragma_table_info('jobs')")]
        db.execute(
            f"{numbers} insert into jobs select {', '.join(columns)} from numbers, (select * from jobs limit 1)", [runs]
        )
    db.close()
