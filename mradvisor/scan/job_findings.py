"""Joins the findings of a recurring job's runs: each in its latest words, with what it has cost in all."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.model.bill import JobFinding
from mradvisor.model.report import Finding
from mradvisor.model.scanned import Row
from mradvisor.model.usage import gb_hours
from mradvisor.scan.tally import hours

# Each with the field of a Row that says what a run needed.
SHRINKING = {"container-oversized map": "map_needs_mb", "container-oversized reduce": "reduce_needs_mb"}
DECODER = msgspec.json.Decoder(Finding)


class _Sum(NamedTuple):
    subject: str
    last_run: int
    runs: int
    mb_seconds: float
    seconds: float


class JobFindings:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._sums: defaultdict[tuple[str, str], list[_Sum]] = defaultdict(list)
        # SQLite takes a column that is not added up from the row that has the maximum.
        rows = db.conn.execute(
            "select signature, user, max(finished), subject, run, count(*), total(findings.mb_seconds), "
            "total(findings.seconds) from chosen cross join findings using (run) cross join rows using (run) "
            "group by signature, user, subject"
        )
        for row in rows:
            self._sums[row[:2]].append(_Sum._make(row[3:]))

    def of(self, runs: Sequence[tuple[int, Row]]) -> tuple[JobFinding, ...]:
        """Take one job's runs, from its first."""
        last_run, last = runs[-1]
        # A run that failed early shows few of a job's faults.
        last_runs = {last_run, next((run for run, row in reversed(runs) if row.state == "SUCCEEDED"), last_run)}
        rows, found = dict(runs), []
        for total in self._sums.pop((last.signature, last.user), ()):
            run, finding = self._to_show(total, rows)
            found.append(
                JobFinding(
                    rule=finding.rule,
                    evidence=finding.evidence,
                    advice=finding.advice,
                    values=finding.values,
                    job_id=rows[run].job_id,
                    runs=total.runs,
                    wasted_gb_hours=gb_hours(total.mb_seconds),
                    lost_hours=hours(total.seconds),
                    is_in_last_run=total.last_run in last_runs,
                )
            )
        found.sort(key=lambda finding: (not finding.is_in_last_run, -finding.wasted_gb_hours, -finding.lost_hours))
        return tuple(found)

    def _to_show(self, total: _Sum, rows: dict[int, Row]) -> tuple[int, Finding]:
        """Give the latest, except that a smaller container must hold the run that needed most."""
        latest = self._find(total.last_run, total.subject)
        assert latest
        if not (field := SHRINKING.get(total.subject)):
            return total.last_run, latest
        neediest = max(rows, key=lambda run: (getattr(rows[run], field), run == total.last_run))
        if neediest == total.last_run:
            return neediest, latest
        if its_own := self._find(neediest, total.subject):
            return neediest, its_own
        needed = f"{rows[neediest].job_id} needed {getattr(rows[neediest], field):,} MB"
        return total.last_run, replace(latest, advice=f"{needed}, so ask for less only for lighter runs", values={})

    def _find(self, run: int, subject: str) -> Finding | None:
        query = "select document from findings where run = ? and subject = ?"
        row = self._db.conn.execute(query, [run, subject]).fetchone()
        return DECODER.decode(row[0]) if row else None
