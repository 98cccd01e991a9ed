"""Finds a recurring job whose latest runs take longer than its earlier ones did."""

import statistics
from collections.abc import Sequence

from sqlite_utils import Database

from mradvisor.findings import since
from mradvisor.model.bill import Slower
from mradvisor.model.scanned import Row
from mradvisor.store import scanned

# Each of the latest runs must be this many times the earlier median, and so many seconds more. One run alone can be
# slow by chance, and needs the second factor.
LATEST, SLOWER, SLOWER_ONCE, LEAST_SECONDS = 3, 1.25, 2.0, 10


def of(db: Database, name: str, runs: Sequence[tuple[int, Row]]) -> Slower | None:
    """Take a job's good runs, from its first. The earlier ones are the first half."""
    if len(runs) < 3:
        return None
    earlier, latest = runs[: len(runs) // 2], runs[-min(LATEST, len(runs) // 2) :]
    before = statistics.median(row.seconds for _, row in earlier)
    quickest = min(row.seconds for _, row in latest)
    if quickest < max(before + LEAST_SECONDS, before * (SLOWER if len(latest) > 1 else SLOWER_ONCE)):
        return None
    then, now = (scanned.execution(db, run).setup for run, _ in (earlier[0], latest[-1]))
    return Slower(
        name=name,
        user=runs[0][1].user,
        seconds_before=round(before, 1),
        seconds_now=round(statistics.median(row.seconds for _, row in latest), 1),
        input_bytes_before=statistics.median_low(row.input_bytes for _, row in earlier),
        input_bytes_now=statistics.median_low(row.input_bytes for _, row in latest),
        changed_settings=tuple(difference.what for difference in since.of_settings(then, now)),
    )
