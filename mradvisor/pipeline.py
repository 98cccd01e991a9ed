"""The stages in order: known job or probe, match, decide (with the spill model). Job in, advice and plan out."""

import dataclasses
import functools
from collections.abc import Callable

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.decide import experience, worth
from mradvisor.decide.plan import decide
from mradvisor.decide.situation import Situation
from mradvisor.hadoop.channel import Server
from mradvisor.match.vote import match
from mradvisor.model.advice import Advice, Decision, Match, Plan, ProbeSummary, Reach
from mradvisor.model.cluster import THIS_MACHINE, Cluster
from mradvisor.model.job import Job
from mradvisor.model.outcome import Outcome
from mradvisor.model.policy import Mode, Policy, Probing
from mradvisor.model.profile import Profile
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import NoProbeError, Objection, Why
from mradvisor.probe import side_data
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
    driver: Server | None = None,
) -> tuple[Advice, Plan]:
    """`driver` gives the sizes of side files that are not on this machine. Without it they count as unknown."""
    stored = probes.find(db, identity)
    profile = side_data.heeded(stored, job, cache_bytes, driver) if stored else None
    situation = Situation(
        job, cluster, proof, profile, Match(), policy, runs.past(db, identity), runs.pin(db, identity)
    )
    failure, skipped, ran = probes.failure(db, identity), None, False
    outgrown = profile is None or profile.input_bytes < min(SMALL_INPUT_BYTES, job.input_bytes / GROWTH)
    wanted = outgrown or probing is Probing.ALWAYS
    if wanted:
        skipped = _reason_not_to_probe(situation, probing, failure)
    may_renew = (skipped or not wanted) and not failure and not _bar_to_probing(situation, probing)
    if stored and may_renew and worth.probing_again(situation, stored, eager=probing is Probing.NEW):
        wanted, skipped = True, None
    if wanted and not skipped:
        try:
            profile, ran = probe(), True
            profile = replace(profile, side_data=replace(profile.side_data, cache_bytes=cache_bytes))
            probes.put(db, identity, profile)
            _learn_writes(db, profile)
        except NoProbeError as failed:
            skipped = failed.objection
            if skipped.why not in PASSING:
                if outgrown or skipped.why is not Why.DEADLINE:  # A profile from a dry run had more time.
                    probes.forget(db, identity)
                    profile = None
                probes.put_failure(db, identity, skipped)
    team = shared.of_team(policy.shared_db)
    matched = match(profile, references.in_use(db, team)) if profile else Match()
    knowing = [each for each in (team, db) if each]
    if policy.seek_ms is None and cluster.cores_from == THIS_MACHINE:
        cluster = replace(cluster, seek_ms=next((ms for ms in map(spills.seek_ms, knowing) if ms is not None), 0.0))
    devices = functools.reduce(markov.merged, (spills.chain(each, "devices") for each in knowing))
    situation = dataclasses.replace(situation, cluster=cluster, profile=profile, match=matched)
    plan = decide(dataclasses.replace(situation, probes_chain=spills.chain(db, "probes"), devices_chain=devices))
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
    """Compare with the same job untuned. The probe's time counts against us, and a wait in a queue does not count."""
    if outcome.rescue:  # The untuned job then ran in full, so all of the failed attempt was lost.
        return replace(
            outcome, saved_seconds=-round((outcome.seconds or 0) + advice.probe.seconds, 1), saving="measured"
        )
    if outcome.state != "SUCCEEDED" or not outcome.seconds or advice.reach <= Reach.POLLING:
        return outcome
    seconds = outcome.seconds - outcome.waited_seconds
    if untuned := experience.untuned_seconds(runs.past(db, advice.fingerprint), advice.input_bytes):
        saving = "measured"
    elif untuned := _predicted_untuned_seconds(advice, seconds):
        saving = "predicted"
    else:
        return outcome
    return replace(outcome, saved_seconds=round(untuned - seconds - advice.probe.seconds, 1), saving=saving)


def _predicted_untuned_seconds(advice: Advice, seconds: float) -> float | None:
    """Let a quick run lower the prediction, and no slow one raise it: the plan may be what made the run slow."""
    tuned, untuned = advice.predicted_seconds, advice.predicted_seconds_untuned
    if not tuned or not untuned:
        return None
    # Earlier tuned runs have scaled both predictions. What slow ones added is no gain of ours.
    uncorrected = untuned * (advice.model_seconds or tuned) / tuned
    return min(untuned, untuned * seconds / tuned, max(uncorrected, seconds))


def learn(db: Database, advice: Advice) -> None:
    """Forget a profile that the data has drifted from. Call it after the run has been recorded."""
    rates = [
        past.map_records / max(1, past.input_bytes) + 1e-5  # Below ten records a megabyte, counts vary by chance.
        for past in runs.past(db, advice.fingerprint)
        if past.state == "SUCCEEDED" and past.map_records is not None
    ]
    succeeded = advice.outcome and advice.outcome.state == "SUCCEEDED"
    if succeeded and not advice.probe.ran and len(rates) > 1 and not 1 / DRIFT < rates[0] / rates[1] < DRIFT:
        probes.forget(db, advice.fingerprint)


def _reason_not_to_probe(situation: Situation, probing: Probing, failure: Objection | None) -> Objection | None:
    if (bar := _bar_to_probing(situation, probing)) or probing is not Probing.AUTO:
        return bar
    return failure or worth.too_quick(situation.job, situation.cluster, situation.past, worth.open_aspects(situation))


def _bar_to_probing(situation: Situation, probing: Probing) -> Objection | None:
    policy = situation.policy
    if policy.mode is not Mode.TUNE:
        return Objection(why=Why.OBSERVING, detail=f"the config sets mode = {policy.mode}")
    if not policy.sample:
        return Objection(why=Why.NOT_SAMPLED, detail="the config keeps this job or its input from being sampled")
    if probing is Probing.NEVER:
        return Objection(why=Why.PROBE_OFF, detail="--probe never was given")
    if not situation.job.splits:
        return Objection(why=Why.NO_INPUT, detail="the job has no input to sample")
    return None
