"""A job and a time budget in, a reference with the best settings that full runs found out.

This is the first paper's profiling phase. The driver runs once, as in a dry run, so it changes nothing. Each trial is
the job that it submitted, run for real, but into a temporary folder.
"""

import dataclasses
import time
from collections.abc import Iterator

from msgspec.structs import replace

from mradvisor import dry_run
from mradvisor.curate import add, trial
from mradvisor.decide.plan import decide
from mradvisor.decide.rules.sort_buffer import SIZES_MB
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.advice import Match, Pin
from mradvisor.model.errors import AdvisorError, say
from mradvisor.model.policy import Probing
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.reference import Reference, Trial
from mradvisor.model.shape import UNTUNED, Shape
from mradvisor.report.listings import scaled
from mradvisor.session import Options

# Single runs differ by about this much, so a smaller gain is not followed.
NOISE = 0.03


def tuned(name: str, hadoop: list[str], arguments: list[str], options: Options, budget_seconds: float) -> Reference:
    with dry_run.halted(hadoop, arguments, replace(options, probing=Probing.ALWAYS)) as halted:
        situation = situation_of(halted)
        deadline = time.monotonic() + budget_seconds
        best = decide(situation).shape or UNTUNED
        tried: dict[Shape, Trial] = {}
        pending, longest = [best], 0.0
        while pending and time.monotonic() + longest < deadline:
            pinned = dataclasses.replace(situation, pin=Pin(run="a trial", shape=pending.pop(0)))
            plan = decide(pinned)
            shape = plan.shape or UNTUNED
            if any(each.settings == plan.scaled for each in tried.values()):
                continue
            began = time.monotonic()
            try:
                tried[shape] = Trial(settings=plan.scaled, seconds=trial.seconds(hadoop, halted, pinned, deadline))
            except TimeoutError:
                break
            longest = max(longest, time.monotonic() - began)
            say(f"{tried[shape].seconds:.1f} s with {scaled(plan.scaled)}")
            if shape == best or tried[shape].seconds < tried[best].seconds * (1 - NOISE):
                best, pending = shape, list(_neighbours(situation, shape))
    if not tried:
        raise AdvisorError("one full run takes longer than the budget; give more --minutes, or less input")
    return replace(add.reference(name, halted.advice, tried[best].settings), trials=tuple(tried.values()))


def situation_of(halted: dry_run.Halted) -> Situation:
    """With no match and no past, so that a reference owes nothing to the others."""
    profile = add.profile(halted.advice)
    assert halted.advice.cluster and halted.advice.proof
    if effect := profile.effect or _effect_in_code(halted, halted.advice.proof):
        raise AdvisorError(f"trials could repeat the job's side effects: {effect.detail}; use `db promote` on a run")
    if not halted.job.text(settings.OUTPUT):
        raise AdvisorError("the job has no output folder that a trial could replace; use `db promote` on a run")
    return Situation(halted.job, halted.advice.cluster, halted.advice.proof, profile, Match(), halted.policy)


def _effect_in_code(halted: dry_run.Halted, proof: Proof) -> Objection | None:
    """Java code that the proof could not follow may do anything. Scripts are judged by their sample alone."""
    if effect := proof.objection("rerun", halted.policy.words):
        return effect
    objections = () if halted.job.runs_children else (refusal.objection for refusal in proof.refusals.get("uber", ()))
    return next((objection for objection in objections if objection.why is Why.OPAQUE), None)


def _neighbours(situation: Situation, shape: Shape) -> Iterator[Shape]:
    for factor in 1 / 4, 4:
        wanted_mb = situation.sort_mb(shape) * factor
        yield replace(
            shape, sort_mb=min(SIZES_MB, key=lambda size: abs(size - wanted_mb)), spill_share=None, wide_merge=True
        )
    maps, cores = situation.maps(shape), situation.cluster.cores
    for count in 2 * max(maps, cores), max(cores, maps // 2):
        yield replace(shape, maps=count)
