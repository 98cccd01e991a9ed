"""Situation in, plan out: which rules may act, the best shape among them, and a reason for everything."""

import dataclasses
import math
import statistics

from msgspec.structs import replace

from mradvisor.decide import jvm_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules import RULES
from mradvisor.decide.search import UNTUNED, Search, acts, without
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Change, LeftAlone, Plan, Reach
from mradvisor.model.policy import Mode
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.reference import ScaledSettings
from mradvisor.model.settings import Kind
from mradvisor.spill import markov

CORRECTING_RUNS = 5
MIN_ADVISED_GAIN = 0.03


def decide(situation: Situation) -> Plan:
    reach, limit = _reach(situation)
    objections = {
        rule: _fixed(situation, rule) or (limit if rule.reach > reach else rule.objection(situation))
        for rule in RULES
        if rule.options(situation)
    }
    search = Search(situation, [rule for rule, objection in objections.items() if not objection])
    shape = search.best()
    changes = _changes(situation, search, shape)
    plan = Plan(
        maps=len(situation.job.splits),
        left_alone=tuple(
            LeftAlone(name=rule.names[0], objection=objection)
            for rule, objection in objections.items()
            if objection and objection is not limit
        ),
        untuned=limit,
    )
    if situation.policy.mode is Mode.OBSERVE:
        observing = Objection(why=Why.OBSERVING, detail="the config sets mode = observe")
        return _predicted(situation, search, UNTUNED, replace(plan, advised=changes, untuned=observing))
    groups = situation.groups(shape.splits_per_map)[0]
    plan = replace(
        plan,
        maps=len(groups),
        settings=changes,
        groups=tuple(map(tuple, groups)) if shape.splits_per_map > 1 else (),
        advised=_layout_advice(situation, objections, search.forecast(shape).seconds),
        reach=max((rule.reach for rule in RULES if acts(rule, shape)), default=Reach.NOTHING),
    )
    return _predicted(situation, search, shape, plan)


def _reach(situation: Situation) -> tuple[Reach, Objection | None]:
    """How far the plan may go, and why no further."""
    ended = [past for past in situation.past if past.state in ("SUCCEEDED", "FAILED")]
    # Polling happens in the client, and cannot be what failed a job.
    failed = [past.reach for past in ended if past.state == "FAILED" and past.reach > Reach.POLLING]
    if failed and ended[0].state == "FAILED":
        return Reach.NOTHING, Objection(
            why=Why.LAST_RUN_FAILED, detail="this job has not succeeded since a tuned run failed"
        )
    limits = [
        (Reach(worst - 1), Objection(why=Why.FAILED_BEFORE, detail="a plan that went further failed"))
        for worst in failed
    ]
    if not situation.profile:
        reach = Reach.NEUTRAL if any(past.state == "SUCCEEDED" for past in ended) else Reach.POLLING
        limits.append((reach, Objection(why=Why.NO_PROFILE, detail="without a probe, only waits are shortened")))
    return min(limits, key=lambda limit: limit[0], default=(Reach.JVM, None))


def _fixed(situation: Situation, rule: Rule) -> Objection | None:
    job = situation.job
    for name in rule.names:
        if name in job.final:
            return Objection(why=Why.FINAL, detail=f"the site marks {name} final")
        if name in job.chosen:
            return Objection(why=Why.USER_SET, detail=f"the job sets {name} itself")
        if name in job.items("mapreduce.job.redacted-properties"):  # Our copy of its earlier value would not be.
            return Objection(why=Why.FORBIDDEN, detail=f"the site has {name} redacted in job history")
        if name in situation.policy.forbid:
            return Objection(why=Why.FORBIDDEN, detail=f"the config forbids changing {name}")
    return None


def _changes(situation: Situation, search: Search, shape: Shape) -> tuple[Change, ...]:
    changes: dict[str, Change] = {}
    seconds = search.forecast(shape).seconds
    gains = {rule: search.forecast(without(rule, shape)).seconds - seconds for rule in RULES if acts(rule, shape)}
    for rule, gain in gains.items():
        reason = rule.reason(situation, shape) + (
            f"; saves about {gain * _correction(situation):.1f} s" if situation.profile else ""
        )
        for name, value in rule.settings(situation, shape).items():
            before, kind = situation.job.values.get(name), settings.TUNABLE[name]
            if before != str(value):
                shown = jvm_options.shown(before) if before and kind is Kind.WORKER_DEPENDENT else before
                changes[name] = Change(name=name, before=shown, after=str(value), reason=reason, kind=kind)
    order = {name: -gain for rule, gain in gains.items() for name in rule.names}
    return tuple(sorted(changes.values(), key=lambda change: order[change.name]))


def _layout_advice(
    situation: Situation, objections: dict[Rule, Objection | None], seconds: float
) -> tuple[Change, ...]:
    """What would be changed too, if the output's files were allowed to."""
    allowed = dataclasses.replace(situation, policy=replace(situation.policy, allow_layout=True))
    waiting = [
        rule
        for rule, objection in objections.items()
        if objection and objection.why is Why.LAYOUT and not rule.objection(allowed)
    ]
    if not waiting:
        return ()
    search = Search(allowed, [rule for rule, objection in objections.items() if not objection or rule in waiting])
    shape = search.best()
    if search.forecast(shape).seconds > seconds * (1 - MIN_ADVISED_GAIN):
        return ()
    names = {name for rule in waiting for name in rule.names}
    return tuple(
        replace(change, kind=Kind.LAYOUT) for change in _changes(allowed, search, shape) if change.name in names
    )


def _correction(situation: Situation) -> float:
    """How this job's latest full runs compared with the model."""
    ratios = [
        past.seconds / past.model_seconds
        for past in situation.past
        if past.state == "SUCCEEDED" and past.seconds and past.model_seconds
    ]
    return statistics.median(ratios[:CORRECTING_RUNS]) if ratios else 1.0


def _predicted(situation: Situation, search: Search, shape: Shape, plan: Plan) -> Plan:
    if not (profile := situation.profile):
        last = next((past.seconds for past in situation.past if past.state == "SUCCEEDED"), None)
        return replace(plan, predicted_seconds=last)
    tuned, untuned, work = search.forecast(shape), search.forecast(UNTUNED), Work(situation, shape)
    in_probe = markov.interfered_share(profile.trace.tasks, profile.trace.sizes) if profile.trace.tasks else None
    each = work.largest_map
    return replace(
        plan,
        spill=replace(
            tuned.spill, interfered_share_before=untuned.spill.interfered_share, interfered_share_in_probe=in_probe
        ),
        scaled=ScaledSettings(
            records_per_spill=round(each.spill_records) if each.spills > 1 and each.spill_records >= 1000 else None,
            waves=min(1000, math.ceil(work.maps / situation.cluster.cores)) or None,
        ),
        model_seconds=tuned.seconds,
        predicted_seconds=round(tuned.seconds * _correction(situation), 1),
        predicted_seconds_untuned=round(untuned.seconds * _correction(situation), 1),
    )
