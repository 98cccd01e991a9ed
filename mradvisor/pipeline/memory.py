"""Recalls what the store knows of a job, and has it forget what a run has outdated."""

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import error_log
from mradvisor.decide.situation import Situation
from mradvisor.engines import recurring
from mradvisor.hadoop import executions
from mradvisor.model import network
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job
from mradvisor.model.match import Match
from mradvisor.model.past import Past
from mradvisor.model.run import AdvisedJob
from mradvisor.pipeline.request import Request
from mradvisor.store import pins, probes, runs, team_pasts

# A job that emits this many times more or fewer records for each byte than in its last run is probed again.
DRIFT = 3
# Below ten records a megabyte, counts vary by chance.
FEW_RECORDS_PER_BYTE = 1e-5


def recall(db: Database, request: Request, team: Database | None = None) -> Situation:
    """Put the job beside its past runs and its pin. It has no profile and no match yet."""
    return Situation(
        job=request.job,
        cluster=_with_learned_link(db, request),
        proof=request.proof,
        profile=None,
        match=Match(),
        policy=request.policy,
        past=runs.past(db, request.fingerprint) or _scanned_past(team, request.job),
        pin=pins.find(db, request.fingerprint),
        has_class_archive=request.has_class_archive,
    )


def _scanned_past(team: Database | None, job: Job) -> tuple[Past, ...]:
    cluster = executions.cluster_name(job)
    with error_log.swallowing("reading the team's past runs", msgspec.DecodeError):
        return team_pasts.find(team, cluster, recurring.signature(job)) if team and cluster else ()
    return ()


def _with_learned_link(db: Database, request: Request) -> Cluster:
    cluster = request.cluster
    if cluster.link_bytes_per_second or cluster.nodes == 1:
        return cluster
    shown = runs.link_rates(db, executions.cluster_name(request.job), network.LATEST_SHUFFLES)
    return replace(cluster, link_bytes_per_second=network.learned_rate(shown))


def forget_drifted_profile(db: Database, job: AdvisedJob) -> None:
    """Forget a profile that the data has drifted from. Call it after the job's end has been saved."""
    outcome, decision = job.execution.outcome, job.decision
    if not outcome or outcome.state != "SUCCEEDED" or decision.probe.ran:
        return
    rates = [
        past.map_records / max(1, past.input_bytes) + FEW_RECORDS_PER_BYTE
        for past in runs.past(db, decision.fingerprint)
        if past.state == "SUCCEEDED" and past.map_records is not None
    ]
    if len(rates) > 1 and not 1 / DRIFT < rates[0] / rates[1] < DRIFT:
        probes.forget(db, decision.fingerprint)
