"""What `report` was given in, a run with its findings out: one of ours, a history file, or a job on the cluster."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import findings
from mradvisor.model.advice import Advice, Difference, Run, Since
from mradvisor.model.units import duration, size
from mradvisor.store import runs

JOB_ID = re.compile(r"(?:job|application)(_(?:local)?\d+_\d+)")
COUNTED = {"MAP_INPUT_RECORDS": "input records", "MAP_OUTPUT_RECORDS": "map output records"}
COUNTED |= {"REDUCE_OUTPUT_RECORDS": "output records", "SPILLED_RECORDS": "spilled records"}
# Figures that differ by less than this are the same.
NOISE = 1.2


def find(db: Database, target: str | None, hadoop: Callable[[], list[str]]) -> Run:
    named = JOB_ID.fullmatch((target or "").strip().lower())
    if not target or not (named or target.endswith(".jhist") or Path(target).is_file()):
        return runs.get(db, target)
    ours = runs.by_job_id(db, f"job{named[1]}") if named else None
    if ours and (outcome := ours.jobs[0].outcome) and outcome.seconds is not None:
        return ours
    from mradvisor.hadoop import history

    found = history.of_job(hadoop(), f"job{named[1]}") if named else history.of_file(hadoop, target)
    [read] = found.jobs
    if read.outcome and (ours := runs.by_job_id(db, read.outcome.job_id)):
        return replace(ours, jobs=(replace(ours.jobs[0], outcome=read.outcome),))
    return found


def examined(run: Run, db: Database | None = None) -> Run:
    def one(advice: Advice) -> Advice:
        good = runs.last_good(db, run, advice) if db else None
        since = Since(run=good[0], differences=tuple(_differences(good[1], advice))) if good else None
        return replace(advice, findings=findings.find(advice), since=since)

    return replace(run, jobs=tuple(map(one, run.jobs)))


def _differences(before: Advice, after: Advice) -> Iterator[Difference]:
    """A failed job's history does not give its input's size."""
    if after.fingerprint and before.fingerprint != after.fingerprint:
        yield Difference(what="code or own settings", before=before.fingerprint, after=after.fingerprint)
    figures: list[tuple[str, float | None, float | None, Callable[[float], str]]] = [
        ("input", before.input_bytes, after.input_bytes if after.cluster else after.input_bytes or None, size),
        ("maps", before.maps, after.maps, "{:,}".format),
        ("reducers", before.reducers, after.reducers, "{:,}".format),
    ]
    if (then := before.outcome) and (now := after.outcome):
        now = now.rescue or now
        if now.state != then.state:
            yield Difference(what="state", before=then.state, after=now.state)
        figures += [("time", then.seconds, now.seconds, duration)]
        if abs(then.waited_seconds - now.waited_seconds) > 10:
            figures += [("wait in the queue", then.waited_seconds, now.waited_seconds, duration)]
        for name, what in COUNTED.items() if now.state == "SUCCEEDED" else ():
            figures += [(what, then.counters.get(name), now.counters.get(name), "{:,}".format)]
    for what, old, new, shown in figures:
        if old is not None and new is not None and max(old, new) > NOISE * min(old, new):
            yield Difference(what=what, before=shown(old), after=shown(new))
    if before.setup.values and after.setup.values:
        was, is_now = (each.setup.values | {c.name: c.after for c in each.settings} for each in (before, after))
        for name in sorted(was.keys() | is_now.keys()):
            if was.get(name) != is_now.get(name):
                yield Difference(what=name, before=was.get(name, "unset"), after=is_now.get(name, "unset"))
