"""Has a job's first maps say what their workers have, while that is not known."""

from msgspec.structs import replace

from mradvisor.decide import containers, shipping
from mradvisor.decide.rule import fixed
from mradvisor.decide.situation import Situation
from mradvisor.model import collectors, settings
from mradvisor.model.plan import Change, Plan

# As many as look in one job (Survey.MAPS_THAT_LOOK).
ENOUGH_LOOKS = 8
REASON = "its first maps report the workers' cores, codecs and libraries, for later plans"
# With one of its own, a job may find other libraries than the next, or run on other nodes.
SURROUNDINGS = (
    *("mapreduce.admin.user.env", "mapreduce.map.env", "mapreduce.reduce.env", "mapred.child.env"),
    *("mapreduce.application.classpath", "mapreduce.application.framework.path", "yarn.application.classpath"),
    *("mapreduce.job.classloader", "mapreduce.job.user.classpath.first"),
    *(f"mapreduce.{whose}.node-label-expression" for whose in ("job", "map", "reduce")),
)
# Hadoop's defaults (MRJobConfig). The survey takes one counter and one group, and its name must not be cut.
COUNTER_LIMITS = {
    "mapreduce.job.counters.max": 120,
    "mapreduce.job.counters.groups.max": 50,
    "mapreduce.job.counters.counter.name.max": 64,
    "mapreduce.job.counters.group.name.max": 128,
}


def has_usual_surroundings(situation: Situation) -> bool:
    """Say whether the job's tasks find on a worker what other jobs' tasks do."""
    job = situation.job
    if any(name.startswith(SURROUNDINGS) for name in job.chosen):
        return False
    return not any(job.options_key(task) in job.chosen and "-D" in job.options(task) for task in situation.tasks)


def added(situation: Situation, plan: Plan) -> Plan:
    """Put the survey first among the plan's collectors, if it is due and the job can carry it."""
    if not (_is_due(situation, plan) and _can_carry(situation, plan)):
        return plan
    risk = settings.TUNABLE[settings.COLLECTOR]
    if planned := next((change for change in plan.settings if change.name == settings.COLLECTOR), None):
        change = replace(planned, after=f"{collectors.SURVEY},{planned.after}", reason=f"{planned.reason}; {REASON}")
    else:
        before, after = situation.job.shown(settings.COLLECTOR), f"{collectors.SURVEY},{collectors.STOCK}"
        change = Change(name=settings.COLLECTOR, before=before, after=after, reason=REASON, kind=risk.kind)
    others = [other for other in plan.settings if other is not planned]
    return replace(plan, settings=(*others, change), reach=max(plan.reach, risk.reach))


def _is_due(situation: Situation, plan: Plan) -> bool:
    cluster = situation.cluster
    too_few = cluster.workers.looks < min(cluster.nodes, ENOUGH_LOOKS)
    is_archive_new = bool(plan.shape and plan.shape.class_archive) and cluster.workers.takes_class_archive is None
    return not cluster.is_local and (too_few or is_archive_new or cluster.workers.is_stale)


def _can_carry(situation: Situation, plan: Plan) -> bool:
    job = situation.job
    if plan.untuned or plan.no_rescue or any(past.state == "FAILED" for past in situation.past):
        return False
    # A job with no reducers has no collector. In uber mode that is not ours, the master may have other libraries.
    if not job.reducers or not job.splits or situation.may_be_uber_already:
        return False
    if fixed(situation, settings.COLLECTOR) or shipping.objection(situation) or not collectors.is_stock(job):
        return False
    # Code that the proof could not follow may list its archives or its counters, and no word covers that.
    return containers.is_understood(situation) and has_usual_surroundings(situation) and _has_usual_limits(situation)


def _has_usual_limits(situation: Situation) -> bool:
    limits = {name: situation.job.text(name) or str(usual) for name, usual in COUNTER_LIMITS.items()}
    return all(limit.isdecimal() and int(limit) >= COUNTER_LIMITS[name] for name, limit in limits.items())
