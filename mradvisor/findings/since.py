"""Finds what someone has changed in a job since its last good run. Our own tuning, and its effects, are left out."""

from collections.abc import Iterator

from mradvisor.model.execution import Setup
from mradvisor.model.report import Difference, JobReport
from mradvisor.model.run import AdvisedJob
from mradvisor.model.units import size

# Inputs that differ by less than this factor are the same.
NOISE = 1.2


def differences(good: AdvisedJob, job: JobReport) -> Iterator[Difference]:
    then, now = good.execution, job.execution
    if job.decision and job.decision.fingerprint != good.decision.fingerprint:
        yield Difference(what="code or own settings", before=good.decision.fingerprint, after=job.decision.fingerprint)
    is_input_known = job.decision or now.input_bytes  # A failed job's history does not give its input's size.
    less, more = sorted([then.input_bytes, now.input_bytes])
    if is_input_known and more > NOISE * less:
        yield Difference(what="input", before=size(then.input_bytes), after=size(now.input_bytes))
    yield from of_settings(then.setup, now.setup)


def of_settings(then: Setup, now: Setup) -> Iterator[Difference]:
    before, after = then.values, now.values
    if not (before and after):
        return
    for name in sorted(then.shared_names(now)):
        if before.get(name) != after.get(name):
            yield Difference(what=name, before=_shown(before.get(name)), after=_shown(after.get(name)))


def _shown(value: str | None) -> str:
    """Hadoop's defaults have -1 for a size that is not set."""
    return "unset" if value in (None, "-1") else str(value)
