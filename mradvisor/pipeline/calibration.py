"""Recalls a cluster's calibration, and has it renewed after a job. Nothing waits for that."""

from sqlite_utils import Database

from mradvisor import detached
from mradvisor.model.pace import Calibration
from mradvisor.model.run import AdvisedJob
from mradvisor.store import calibrations


def recalled(db: Database, team: Database | None, cluster: str | None, java: int) -> Calibration | None:
    """The user's own runs come first, since their fit began from the histories'."""
    if not cluster:
        return None
    return calibrations.find(db, "runs", cluster, java) or of_histories(db, team, cluster, java)


def of_histories(db: Database, team: Database | None, cluster: str, java: int) -> Calibration | None:
    return calibrations.find(db, "histories", cluster, java) or (
        calibrations.find(team, "histories", cluster, java) if team else None
    )


def start_learning(job: AdvisedJob) -> None:
    """Start a process that learns from a job which has ended, if it has anything to teach."""
    outcome, cluster = job.execution.outcome, job.execution.cluster
    if cluster and outcome and outcome.state == "SUCCEEDED" and job.decision.plan.breakdown:
        detached.start("mradvisor.pipeline.learning", cluster)
