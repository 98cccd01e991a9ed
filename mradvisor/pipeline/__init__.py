"""Takes a job through the stages in order: recall, probe, match, spill model, decide."""

from dataclasses import replace

from sqlite_utils import Database

from mradvisor.decide import survey
from mradvisor.decide.plan import decide
from mradvisor.match.vote import match
from mradvisor.model.decision import Decision
from mradvisor.model.match import Match
from mradvisor.model.reasons import Why
from mradvisor.pipeline import disks, profiles, workers
from mradvisor.pipeline.memory import recall
from mradvisor.pipeline.request import Request
from mradvisor.store import references, shared


def advise(db: Database, request: Request) -> Decision:
    """Decide how to run a job."""
    request = replace(request, cluster=workers.recalled(db, request.job, request.cluster))
    known = recall(db, request)
    profile, probe = profiles.obtain(db, request, known)
    team = shared.of_team(request.policy.shared_db)
    matched = match(profile, references.in_use(db, team)) if profile else Match()
    is_put_off = not profile and probe.skipped is not None and probe.skipped.why in (Why.TOO_QUICK, Why.NO_SLOT)
    situation = disks.added(db, team, replace(known, profile=profile, match=matched, is_probe_put_off=is_put_off))
    return Decision(
        fingerprint=request.fingerprint,
        cluster=situation.cluster,
        proof=request.proof,
        probe=probe,
        match=matched,
        plan=survey.added(situation, request.settle(decide, situation)),
    )
