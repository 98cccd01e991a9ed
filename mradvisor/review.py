"""Puts a report together, with its findings: on a run of ours, a history file, or a job on the cluster."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import findings
from mradvisor.findings.since import differences
from mradvisor.model.report import JobReport, Report, Since
from mradvisor.model.run import Run
from mradvisor.store import runs
lazy from mradvisor.hadoop import history  # A report on a run of ours does not pay for these.

JOB_ID = re.compile(r"(?:job|application)(_(?:local)?\d+_\d+)")
DRY_RUN = "A dry run stops at the first job. Any that the driver submits after it were not seen; a real run tunes each."
NOT_OURS = "mradvisor did not launch this job. `mradvisor advise` with its command gives tuned settings too."
NOT_YOURS = "mradvisor launched this job, but its record is in another database."
NO_CONF = "Its _conf.xml was not found, so the findings take Hadoop's defaults for its settings."


def of_run(run: Run) -> Report:
    jobs = tuple(JobReport(execution=job.execution, decision=job.decision) for job in run.jobs)
    return Report(run=run.id, started_at=run.started_at, jobs=jobs, note=None if run.id else DRY_RUN)


def job_id_in(target: str) -> str | None:
    named = JOB_ID.fullmatch(target.strip().lower())
    return named and f"job{named[1]}"


def find(db: Database, target: str | None, hadoop: Callable[[], list[str]]) -> Report:
    """Find what `report` was given: a run's id, a job's or an application's id, or a file. None is the last run."""
    if target and (job_id := job_id_in(target)):
        ours = runs.by_job_id(db, job_id)
        if ours and (outcome := ours.jobs[0].execution.outcome) and outcome.seconds is not None:
            return of_run(ours)
        return _of_history(db, hadoop, job_id, is_file=False)
    if target and (target.endswith(".jhist") or Path(target).is_file()):
        return _of_history(db, hadoop, target, is_file=True)
    return of_run(runs.get(db, target))


def _of_history(db: Database, hadoop: Callable[[], list[str]], name: str, *, is_file: bool) -> Report:
    found = history.of_file(hadoop, name) if is_file else history.of_job(hadoop(), name)
    outcome = found.execution.outcome
    if outcome and (ours := runs.by_job_id(db, outcome.job_id)):
        return of_run(replace(ours, jobs=(ours.jobs[0].with_outcome(outcome),)))
    whose = NOT_YOURS if found.execution.note else NOT_OURS
    return Report(
        run=None,
        started_at=found.submitted_at,
        jobs=(JobReport(execution=found.execution, decision=None),),
        note=whose if found.has_settings else f"{whose} {NO_CONF}",
    )


def examined(db: Database, report: Report) -> Report:
    """Add each job's findings, and how it differs from its last good run."""
    jobs = (
        replace(job, findings=findings.find(job.execution, job.decision), since=_since(db, report, job))
        for job in report.jobs
    )
    return replace(report, jobs=tuple(jobs))


def _since(db: Database, report: Report, job: JobReport) -> Since | None:
    fingerprint = job.decision.fingerprint if job.decision else None
    good = runs.last_good(db, fingerprint, job.execution.name, before_run=report.run, before_time=report.started_at)
    if not good:
        return None
    run_id, earlier = good
    outcome = earlier.execution.outcome
    return Since(run=run_id, differences=tuple(differences(earlier, job)), seconds=outcome.seconds if outcome else None)
