"""Keeps, in a team's database, the past runs that a scan has found for each of a cluster's jobs."""

from collections.abc import Mapping, Sequence

import msgspec
from sqlite_utils import Database

from mradvisor.model.past import Past

PREFIX = "past of "


def _key(cluster: str, signature: str) -> str:
    return f"{PREFIX}{signature} on {cluster}"


def find(team: Database, cluster: str, signature: str) -> tuple[Past, ...]:
    row = team.execute("select value from meta where key = ?", [_key(cluster, signature)]).fetchone()
    return msgspec.json.decode(row[0], type=tuple[Past, ...]) if row else ()


def put(team: Database, pasts: Mapping[tuple[str, str], Sequence[Past]], most: int) -> None:
    """Take them by cluster and signature, the most important last. Of all that are kept, the last `most` stay."""
    rows = ((_key(*job), msgspec.json.encode(runs).decode()) for job, runs in pasts.items())
    team.conn.executemany("insert or replace into meta values (?, ?)", rows)
    ours = f"select rowid from meta where key like '{PREFIX}%'"
    team.execute(f"delete from meta where rowid in ({ours} order by rowid desc limit -1 offset ?)", [most])
