"""Picks the scanned runs that a job's first run through mradvisor can start from."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.model.execution import Execution
from mradvisor.model.note import UNTUNED_NOTE
from mradvisor.model.outcome import Tasks
from mradvisor.model.past import Past
from mradvisor.scan import listing
from mradvisor.store import job_rows, scanned

# Every launch reads the team's database whole, and these make about 5 MB.
RUNS, MOST_JOBS = 3, 2000


def pasts(db: Database, sources: Sequence[str]) -> dict[tuple[str, str], list[Past]]:
    """Give each job's latest good runs, by cluster and signature. The jobs that run most often come last."""
    scanned.choose(db, list(map(listing.kept_path, sources)), 0)
    jobs = []
    for _, runs in itertools.groupby(scanned.chosen_rows(db), lambda run: run[1].signature):
        good = sorted((row.finished, run) for run, row in runs if row.state == "SUCCEEDED")
        if good:
            jobs.append((len(good), good[::-1][:RUNS]))
    found = defaultdict(list)
    for _, latest in sorted(jobs)[-MOST_JOBS:]:
        for execution in (scanned.execution(db, run) for _, run in latest):
            if execution.cluster and execution.engine and (past := _past(execution)):
                found[execution.cluster, execution.signature].append(past)
    return found


def _past(execution: Execution) -> Past | None:
    """Leave out the peaks: a history does not show that the code is the same, so no container shrinks by it."""
    note = execution.note or UNTUNED_NOTE
    if not execution.outcome or not note.shape:
        return None
    past = job_rows.past_of(execution, execution.outcome, note)
    return replace(
        past,
        map_tasks=_without_peaks(past.map_tasks),
        reduce_tasks=_without_peaks(past.reduce_tasks),
        peaks_mb={},
        virtual_peaks_mb={},
    )


def _without_peaks(tasks: Tasks | None) -> Tasks | None:
    return tasks and replace(tasks, peak_mb=0, peak_virtual_mb=0, peak_heap_mb=0)
