"""Makes the bill from the scanned runs of some folders and a period."""

import datetime
import functools
import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.engines import recurring
from mradvisor.model import period
from mradvisor.model.bill import Bill, FailedRuns, Grouping, JobFinding, Prices, Reading, RecurringJob, Totals
from mradvisor.model.outcome import Cause
from mradvisor.model.scanned import Row
from mradvisor.model.usage import gb_hours
from mradvisor.scan import listing, nodes, site_defaults, slowing
from mradvisor.scan.job_findings import JobFindings
from mradvisor.scan.savings import Savings
from mradvisor.scan.tally import Tally
from mradvisor.store import scanned

TREND_RUNS, NAMED_JOBS = 20, 3
# No time zone's day begins inside such a step.
DAY_STEP_SECONDS = 900


def of(db: Database, read: Reading, since: float, prices: Prices | None) -> Bill:
    scanned.choose(db, list(map(listing.kept_path, read.sources)), since)
    whole, savings, failures = Tally(), Savings(), _Failures()
    by: dict[Grouping, defaultdict[str, Tally]] = {grouping: defaultdict(Tally) for grouping in get_args(Grouping)}
    days: defaultdict[str, Tally] = defaultdict(Tally)
    findings, jobs, slower = JobFindings(db), [], []
    for _, numbered in itertools.groupby(scanned.chosen_rows(db), lambda run: (run[1].signature, run[1].user)):
        runs = list(numbered)
        rows = [row for _, row in runs]
        for row in rows:
            whole.add(row)
            days[_day(row.finished // DAY_STEP_SECONDS)].add(row)
            for grouping, tallies in by.items():
                tallies[getattr(row, grouping)].add(row)
        jobs.append(job := _job(rows, findings.of(runs), prices))
        savings.add(rows)
        failures.add(job.name, rows)
        if found := slowing.of(db, job.name, [run for run in runs if run[1].state == "SUCCEEDED"]):
            slower.append(found)
    # A folder's name need not be text.
    sources = tuple(os.fsencode(source).decode(errors="replace") for source in read.sources)
    return Bill(
        since=period.moment(since) if since else None,
        currency=prices.currency if prices else "",
        read=replace(read, sources=sources),
        totals=whole.totals("all", prices),
        jobs=ranked(jobs),
        by={grouping: ranked(_totals(tallies, prices)) for grouping, tallies in by.items()},
        days=tuple(_totals(days, prices)),
        slower=tuple(sorted(slower, key=lambda job: job.seconds_before - job.seconds_now)),
        failures=failures.by_cause(),
        nodes=nodes.troubled(db),
        saved=savings.total(),
        site_defaults=site_defaults.proposed(db, whole.mb_seconds),
    )


def ranked[Line: Totals](lines: Iterable[Line], by: str = "wasted_gb_hours") -> tuple[Line, ...]:
    def rank(line: Line) -> tuple[float, float, float, str]:
        return -getattr(line, by), -line.lost_hours, -line.gb_hours, line.name

    return tuple(sorted(lines, key=rank))


@functools.cache
def _day(step: float) -> str:
    return datetime.date.fromtimestamp(step * DAY_STEP_SECONDS).isoformat()


def _totals(tallies: Mapping[str, Tally], prices: Prices | None) -> Iterable[Totals]:
    return (tallies[name].totals(name, prices) for name in sorted(tallies))


def _job(rows: Sequence[Row], findings: tuple[JobFinding, ...], prices: Prices | None) -> RecurringJob:
    last, good = rows[-1], [row for row in rows if row.state == "SUCCEEDED"]
    return RecurringJob(
        name=last.name if all(row.name == last.name for row in rows) else recurring.pattern(last.name),
        user=last.user,
        queue=last.queue,
        engine=last.engine,
        last_job_id=last.job_id,
        last_finished_at=period.moment(last.finished),
        seconds=tuple(round(row.seconds, 1) for row in good[-TREND_RUNS:]),
        findings=findings,
        **Tally(rows).fields(prices),
    )


class _Failures:
    def __init__(self) -> None:
        self._names: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._mb_seconds: defaultdict[str, float] = defaultdict(float)

    def add(self, name: str, rows: Iterable[Row]) -> None:
        for row in (row for row in rows if row.state != "SUCCEEDED"):
            # The master itself kills a job that asks for too much. Any other kill is not for an attempt's failure.
            is_killed = row.state == "KILLED" and row.cause != Cause.ABOVE_MAXIMUM
            cause = "killed" if is_killed else row.cause or "unknown"
            self._names[cause][name] += 1
            self._mb_seconds[cause] += row.mb_seconds

    def by_cause(self) -> tuple[FailedRuns, ...]:
        causes = (
            FailedRuns(
                cause=cause,
                runs=names.total(),
                gb_hours=gb_hours(self._mb_seconds[cause]),
                jobs=tuple(name for name, _ in names.most_common(NAMED_JOBS)),
            )
            for cause, names in self._names.items()
        )
        return tuple(sorted(causes, key=lambda failed: (-failed.runs, failed.cause)))
