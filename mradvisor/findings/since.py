"""Finds how a job differs from its last good run."""

from collections.abc import Callable, Iterator

from mradvisor.model import collectors
from mradvisor.model.outcome import Outcome
from mradvisor.model.plan import Plan
from mradvisor.model.report import Difference, JobReport
from mradvisor.model.run import AdvisedJob
from mradvisor.model.units import duration, size

COUNTED = {
    "MAP_INPUT_RECORDS": "input records",
    "MAP_OUTPUT_RECORDS": "map output records",
    "REDUCE_OUTPUT_RECORDS": "output records",
    "SPILLED_RECORDS": "spilled records",
}
# Figures that differ by less than this factor are the same, and so are waits that differ by less than these seconds.
NOISE, WAIT_NOISE_SECONDS = 1.2, 10


def differences(good: AdvisedJob, job: JobReport) -> Iterator[Difference]:
    then, now = good.execution, job.execution
    if job.decision and job.decision.fingerprint != good.decision.fingerprint:
        yield Difference(what="code or own settings", before=good.decision.fingerprint, after=job.decision.fingerprint)
    last = now.outcome and (now.outcome.rescue or now.outcome)
    if then.outcome and last and last.state != then.outcome.state:
        yield Difference(what="state", before=then.outcome.state, after=last.state)
    if job.decision or now.input_bytes:  # A failed job's history does not give its input's size.
        yield from _figure("input", then.input_bytes, now.input_bytes, size)
    yield from _figure("maps", good.decision.plan.maps, job.plan.maps)
    yield from _figure("reducers", then.reducers, now.reducers)
    if then.outcome and last:
        yield from _of_outcomes(then.outcome, last)
    if then.setup.values and now.setup.values:
        yield from _of_settings(good, job)


def _figure(
    what: str, before: float | None, after: float | None, shown: Callable[[float], str] = "{:,}".format
) -> Iterator[Difference]:
    if before is not None and after is not None and max(before, after) > NOISE * min(before, after):
        yield Difference(what=what, before=shown(before), after=shown(after))


def _of_outcomes(then: Outcome, now: Outcome) -> Iterator[Difference]:
    yield from _figure("time", then.seconds, now.seconds, duration)
    if abs(then.waited_seconds - now.waited_seconds) > WAIT_NOISE_SECONDS:
        yield from _figure("wait in the queue", then.waited_seconds, now.waited_seconds, duration)
    if now.state == "SUCCEEDED":
        for counter, what in COUNTED.items():
            yield from _figure(what, then.counters.get(counter), now.counters.get(counter))


def _tuned(plan: Plan) -> dict[str, str]:
    """Leave out the survey of the workers, which comes and goes."""
    values = {name: value.removeprefix(f"{collectors.SURVEY},") for name, value in plan.values.items()}
    return {name: value for name, value in values.items() if value != collectors.STOCK}


def _of_settings(good: AdvisedJob, job: JobReport) -> Iterator[Difference]:
    """Compare them with our changes in. A dry run's are those that it would make."""
    then, now = good.execution.setup, job.execution.setup
    changed_then, changed_now = _tuned(good.decision.plan), _tuned(job.plan)
    before, after = then.values | changed_then, now.values | changed_now
    for name in sorted(then.shared_names(now).union(changed_then, changed_now)):
        if before.get(name) != after.get(name):
            yield Difference(what=name, before=before.get(name, "unset"), after=after.get(name, "unset"))
