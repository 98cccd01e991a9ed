"""Gives a job's tuned settings for a plain `hadoop jar`, with whatever would keep them from working there."""

from collections.abc import Iterator, Sequence

from mradvisor import engines
from mradvisor.model import settings
from mradvisor.model.plan import Change, Plan, needs_shim
from mradvisor.model.reasons import Why
from mradvisor.model.report import JobReport


def _all(plan: Plan) -> Sequence[Change]:
    is_observing = plan.untuned and plan.untuned.why is Why.OBSERVING
    return plan.advised if is_observing else plan.settings


def changes(plan: Plan) -> Sequence[Change]:
    """List those that work without us."""
    if plan.portable is not None:
        return plan.portable
    # A run that an earlier release stored has no such list. A rule's settings are given all or not at all.
    left_out = {change.reason for change in _all(plan) if needs_shim(change.after)}
    return [change for change in _all(plan) if change.reason not in left_out]


def flags(job: JobReport) -> str:
    return engines.named(job.execution.engine).advice({change.name: change.after for change in changes(job.plan)})


def warnings(job: JobReport) -> Iterator[str]:
    if not job.decision:
        yield "a job's history gives findings, but no tuned settings; `mradvisor advise` does"
        return
    execution, plan = job.execution, job.plan
    if execution.rescue:
        yield "the job failed with these settings, and had to be submitted again without them"
    if not execution.setup.takes_options:
        yield "this driver ignores -D and -conf, since it does not use ToolRunner; `mradvisor jar` still tunes it"
    for change in _all(plan):
        if settings.BEFORE in change.after:
            yield f"{change.name} and what needs it are left out, since the job's own options there may hold a secret"
    if any(needs_shim(change.after.replace(settings.BEFORE, "")) for change in _all(plan)):
        yield "these settings are for plain Hadoop; `mradvisor jar` gains more, with classes that it sends along"
    is_old_api = execution.setup.values.get(settings.NEW_API) != "true"
    if is_old_api and any(change.name == settings.MAX_SPLIT for change in changes(plan)):
        yield f"this driver's API ignores {settings.MAX_SPLIT}; add -D{settings.MAPS_HINT}={plan.maps}"
