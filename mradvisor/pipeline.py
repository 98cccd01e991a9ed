"""The stages in order: known job or probe, match, decide (with the spill model). Job in, advice and plan out."""

import functools
from collections.abc import Callable

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.decide import experience, worth
from mradvisor.decide.plan import decide
from mradvisor.decide.situation import Situation
from mradvisor.match.vote import match
from mradvisor.model.advice import Advice, Decision, Match, Past, Plan, ProbeSummary, Reach
from mradvisor.model.cluster import THIS_MACHINE, Cluster
from mradvisor.model.job import Job
from mradvisor.model.outcome import Outcome
from mradvisor.model.policy import Mode, Policy, Probing
from mradvisor.model.profile import Profile
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import NoProbeError, Objection, Why
from mradvisor.spill import markov
from mradvisor.store import probes, references, runs, shared, spills

# A profile from an input too small to fill the sample says little about one this many times larger.
SMALL_INPUT_BYTES, GROWTH = 4 << 20, 4
# A job that emits this many times more or fewer records for each byte than in its last run is probed again.
DRIFT = 3
# These say nothing about the job, so the next run tries again.
PASSING = {Why.NO_SLOT, Why.NO_CONTAINMENT}


def advise(
    db: Database,
    job: Job,
    identity: str,
    cluster: Cluster,
    policy: Policy,
    probing: Probing,
    probe: Callable[[], Profile],
    proof: Proof,
    cache_bytes: int = 0,
) -> tuple[Advice, Plan]:
    past = runs.past(db, identity)
    known = probes.find(db, identity)
    profile, skipped, ran = known if isinstance(known, Profile) else None, None, False
    if (
        profile is None
        or probing is Probing.ALWAYS
        or profile.input_bytes < min(SMALL_INPUT_BYTES, job.input_bytes / GROWTH)
    ):
        skipped = _reason_not_to_probe(job, cluster, policy, probing, past, known)
        if not skipped:
            try:
                profile, ran = probe(), True
                probes.put(db, identity, profile)
                _learn_writes(db, profile)
            except NoProbeError as failed:
                skipped = failed.objection
                if skipped.why not in PASSING:
                    probes.put(db, identity, skipped)
                    profile = None
    team = shared.of_team(policy.shared_db)
    matched = match(profile, references.in_use(db, team)) if profile else Match()
    knowing = [each for each in (team, db) if each]
    if policy.seek_ms is None and cluster.cores_from == THIS_MACHINE:
        cluster = replace(cluster, seek_ms=next((ms for ms in map(spills.seek_ms, knowing) if ms is not None), 0.0))
    devices = functools.reduce(markov.merged, (spills.chain(each, "devices") for each in knowing))
    chains = spills.chain(db, "probes"), devices
    plan = decide(Situation(job, cluster, proof, profile, matched, policy, past, runs.pin(db, identity), *chains))
    summary = ProbeSummary(
        ran=ran,
        seconds=profile.probe_seconds if profile and ran else 0,
        sets=profile.sets if profile else (),
        skipped=skipped,
    )
    return Advice(
        name=job.name,
        fingerprint=identity,
        input_bytes=job.input_bytes,
        maps_before=len(job.splits),
        reducers=job.reducers,
        cluster=cluster,
        probe=summary,
        match=matched,
        proof=proof,
        **{field: getattr(plan, field) for field in Decision.__struct_fields__},
    ), plan


def _learn_writes(db: Database, profile: Profile) -> None:
    states = markov.of_tasks(profile.trace.tasks, profile.trace.sizes)
    learned = markov.train(states, spills.chain(db, "probes"))
    with db.atomic():
        spills.put_chain(db, "probes", learned)


def with_saving(db: Database, advice: Advice, outcome: Outcome) -> Outcome:
    """Against the same job untuned. The probe's time counts against it, and a wait in a queue does not count."""
    if outcome.state != "SUCCEEDED" or not outcome.seconds or advice.reach <= Reach.POLLING:
        return outcome
    seconds = outcome.seconds - outcome.waited_seconds
    if untuned := experience.untuned_seconds(runs.past(db, advice.fingerprint), advice.input_bytes):
        saving = "measured"
    elif advice.predicted_seconds and advice.predicted_seconds_untuned:
        untuned, saving = seconds * advice.predicted_seconds_untuned / advice.predicted_seconds, "predicted"
    else:
        return outcome
    return replace(outcome, saved_seconds=round(untuned - seconds - advice.probe.seconds, 1), saving=saving)


def learn(db: Database, advice: Advice) -> None:
    """After a run has been recorded: forgets a profile that the data has drifted from, and mends one that it belies."""
    rates = [
        past.map_records / max(1, past.input_bytes) + 1e-5  # Below ten records a megabyte, counts vary by chance.
        for past in runs.past(db, advice.fingerprint)
        if past.state == "SUCCEEDED" and past.map_records is not None
    ]
    succeeded = advice.outcome and advice.outcome.state == "SUCCEEDED"
    if succeeded and not advice.probe.ran and len(rates) > 1 and not 1 / DRIFT < rates[0] / rates[1] < DRIFT:
        probes.forget(db, advice.fingerprint)
    counters, profile = advice.outcome.counters if advice.outcome else {}, probes.find(db, advice.fingerprint)
    repeated = counters.get("REDUCE_INPUT_RECORDS", 0) - counters.get("REDUCE_INPUT_GROUPS", 0)
    if succeeded and repeated and isinstance(profile, Profile) and profile.counts_on_unique_keys:
        seen = Objection(why=Why.ORDER_MATTERS, detail=f"a full run wrote {repeated:,} records under a repeated key")
        objections = profile.objections | {"order": seen, "splits": seen}
        probes.put(db, advice.fingerprint, replace(profile, objections=objections, counts_on_unique_keys=False))


def _reason_not_to_probe(
    job: Job,
    cluster: Cluster,
    policy: Policy,
    probing: Probing,
    past: tuple[Past, ...],
    known: Profile | Objection | None,
) -> Objection | None:
    if policy.mode is not Mode.TUNE:
        return Objection(why=Why.OBSERVING, detail=f"the config sets mode = {policy.mode}")
    if not policy.sample:
        return Objection(why=Why.NOT_SAMPLED, detail="the config keeps this job or its input from being sampled")
    if probing is Probing.NEVER:
        return Objection(why=Why.PROBE_OFF, detail="--probe never was given")
    if not job.splits:
        return Objection(why=Why.NO_INPUT, detail="the job has no input to sample")
    if probing is not Probing.AUTO:
        return None
    return known if isinstance(known, Objection) else worth.too_quick(job, cluster, past)
