"""Proposes values for the site's mapred-site.xml, from what the runs that took its values would have liked."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from sqlite_utils import Database

from mradvisor import findings
from mradvisor.findings import reducers_early, sizing
from mradvisor.findings.seen import Seen
from mradvisor.model import settings
from mradvisor.model.bill import SiteDefault
from mradvisor.model.errors import printable
from mradvisor.model.job import Task
from mradvisor.model.units import plural
from mradvisor.model.usage import gb_hours
from mradvisor.scan.wishes import TASKS
from mradvisor.store import scanned

LEAST_SHARE = 0.01
# A smaller default may leave out this share of the jobs, which are named.
EXCEPTIONS, NAMED = 0.05, 10
REORDERS = "it can change the order in which a reducer sees a key's values"
REASONS = {
    settings.SLOW_START: "reducers hold containers while they wait for the maps",
    settings.SORT_FACTOR: f"spills are merged in several passes; {REORDERS}",
    settings.COMPRESS: f"the shuffle is slow; {REORDERS}; Snappy is quicker, if every node has it",
    settings.PARALLEL_COPIES: "reducers go on fetching long after the maps have ended",
    settings.SHUFFLE_SHARE: f"reducers run out of heap in the shuffle; {REORDERS}",
}


class Wishes(NamedTuple):
    """Of one job, for one setting, while the site had one value."""

    name: str
    has: float
    job: str
    least: float
    most: float
    mb_seconds: float
    work_mb_seconds: float
    last_finished: float
    run: int


def proposed(db: Database, total_mb_seconds: float) -> tuple[SiteDefault, ...]:
    rows = db.execute(
        "select wishes.name, has, max(rows.name), min(wants), max(wants), total(wishes.mb_seconds), "
        "total(rows.mb_seconds), max(finished), max(run) from chosen cross join wishes using (run) cross join rows "
        "using (run) group by wishes.name, has, signature, user"
    )
    found: list[SiteDefault] = []
    for name, of_setting in itertools.groupby(sorted(map(Wishes._make, rows)), lambda wishes: wishes.name):
        jobs = _under_present_value(list(of_setting))
        task = next((task for task in TASKS if settings.TASK_MB[task] == name), None)
        if task:
            found += _for_memory(db, task, jobs, total_mb_seconds or 1)
        else:
            found.append(_for_others(name, jobs, total_mb_seconds or 1))
    worthwhile = (default for default in found if default.share_of_work >= LEAST_SHARE)
    return tuple(sorted(worthwhile, key=lambda default: -default.share_of_work))


def _under_present_value(jobs: list[Wishes]) -> list[Wishes]:
    present = max(jobs, key=lambda job: job.last_finished).has
    return [job for job in jobs if job.has == present]


def _share(jobs: list[Wishes], total_mb_seconds: float) -> float:
    return round(math.fsum(job.work_mb_seconds for job in jobs) / total_mb_seconds, 4)


def _for_others(name: str, jobs: list[Wishes], total_mb_seconds: float) -> SiteDefault:
    value = min(job.least for job in jobs) if name == settings.SHUFFLE_SHARE else max(job.most for job in jobs)
    if name == settings.SLOW_START:  # A job of many maps still has its shuffle overlap with the last of them.
        value = reducers_early.LATE_START
    is_flag = name == settings.COMPRESS
    return SiteDefault(
        name=name,
        before="false" if is_flag else f"{jobs[0].has:g}",
        after="true" if is_flag else f"{value:g}",
        reason=f"in {plural(len(jobs), 'job')}, {REASONS[name]}",
        share_of_work=_share(jobs, total_mb_seconds),
        saves_gb_hours=gb_hours(math.fsum(job.mb_seconds for job in jobs)),
    )


def _for_memory(db: Database, task: Task, jobs: list[Wishes], total_mb_seconds: float) -> Iterator[SiteDefault]:
    """Go up if most jobs want more, and else down to what nearly all jobs fit in."""
    has_mb, needs_mb = jobs[0].has, sorted(job.most for job in jobs)
    helped = [job for job in jobs if job.most > has_mb]
    if len(helped) > max(1, len(jobs) / 2):
        size_mb, saved_mb_seconds = min(job.most for job in helped), 0.0
        helped = [job for job in helped if job.most <= size_mb]
        reason = f"the {task} tasks of {plural(len(helped), 'job')} run out of memory, or come close"
    else:
        size_mb = max(settings.PLAIN_CONTAINER_MB, needs_mb[-1 - int(EXCEPTIONS * len(jobs))])
        if size_mb >= has_mb:
            return
        helped = [job for job in jobs if job.most <= size_mb]
        saved_mb_seconds = math.fsum(job.mb_seconds for job in helped) * (1 - size_mb / has_mb)
        reason = f"the {task} tasks of {plural(len(helped), 'job')} fit in it, with room to spare"
        if others := sorted(printable(job.job) for job in jobs if job.most > size_mb):
            more = f" and {len(others) - NAMED:,} more" if len(others) > NAMED else ""
            reason += f"; first give their own size to {', '.join(others[:NAMED])}{more}"
    seen = Seen(scanned.execution(db, max(helped, key=lambda job: job.last_finished).run), None)
    reason, values = findings.pasteable(seen, reason, sizing.exactly(seen, task, int(size_mb)))
    for number, (name, value) in enumerate(values.items()):
        yield SiteDefault(
            name=name,
            before=seen.job.text(name) if number else f"{has_mb:.0f}",
            after=value,
            reason=f"it goes with {settings.TASK_MB[task]}" if number else reason,
            share_of_work=_share(helped, total_mb_seconds),
            saves_gb_hours=0.0 if number else gb_hours(saved_mb_seconds),
        )
