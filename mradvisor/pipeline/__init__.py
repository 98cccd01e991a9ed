"""Takes a job through the stages in order: recall, probe, match, spill model, decide."""

from dataclasses import replace

from sqlite_utils import Database

from mradvisor import engines
from mradvisor.decide import survey
from mradvisor.decide.plan import decide
from mradvisor.hadoop import executions
from mradvisor.match.likely import likely_measures
from mradvisor.match.vote import match
from mradvisor.model import reference
from mradvisor.model.decision import Decision
from mradvisor.model.match import Match
from mradvisor.model.reasons import Why
from mradvisor.pipeline import calibration, disks, profiles, regrouping, workers
from mradvisor.pipeline.memory import recall
from mradvisor.pipeline.request import Request
from mradvisor.store import references, shared

PUT_OFF = Why.TOO_QUICK, Why.NO_SLOT


def advise(db: Database, request: Request) -> Decision:
    """Decide how to run a job."""
    name = executions.cluster_name(request.job)
    request = replace(request, cluster=workers.recalled(db, name, request.cluster))
    team = shared.of_team(request.policy.shared_db)
    known = recall(db, request, team)
    known = replace(known, calibration=calibration.recalled(db, team, name, request.cluster.java_release))
    profile, probe = profiles.obtain(db, request, known)
    own_name = reference.learned_name(request.fingerprint)
    others = [other for other in references.in_use(db, team) if other.name != own_name] if profile else []
    matched = match(profile, others, is_local=request.cluster.is_local) if profile else Match()
    situation = replace(known, profile=profile, match=matched)
    if not profile and probe.skipped:
        is_put_off = probe.skipped.why in PUT_OFF or probe.skipped is engines.of(request.job).unprobed
        situation = replace(situation, is_probe_put_off=is_put_off)
        if probe.skipped.why is Why.NO_CONTAINMENT:
            situation = replace(situation, likely=likely_measures(request.job, references.in_use(db, team)))
    situation = regrouping.added(disks.added(db, team, situation), request.driver)
    return Decision(
        fingerprint=request.fingerprint,
        cluster=situation.cluster,
        proof=request.proof,
        probe=probe,
        match=matched,
        plan=survey.added(situation, request.settle(decide, situation)),
    )
