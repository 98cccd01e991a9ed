"""Works out the time that tuning saved a job. The probe's time counts against us, and a wait in a queue does not."""

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.decide import experience
from mradvisor.model.note import Note
from mradvisor.model.outcome import Outcome
from mradvisor.model.plan import Plan
from mradvisor.model.risk import Reach
from mradvisor.model.run import AdvisedJob
from mradvisor.store import runs


def added(db: Database, job: AdvisedJob) -> AdvisedJob:
    """Add the saving to the outcome of a job that has ended, if there is anything to compare it with."""
    outcome = job.execution.outcome
    if not outcome or not (found := _saving(db, job, outcome)):
        return job
    seconds, how = found
    return job.with_outcome(replace(outcome, saved_seconds=round(seconds - job.decision.probe.seconds, 1), saving=how))


def _saving(db: Database, job: AdvisedJob, outcome: Outcome) -> tuple[float, str] | None:
    if outcome.rescue:  # The untuned job then ran in full, so all of the failed attempt was lost.
        return -(outcome.seconds or 0), "measured"
    plan = job.decision.plan
    if outcome.state != "SUCCEEDED" or not outcome.seconds:
        return None
    if plan.reach <= Reach.POLLING:  # It ran as if untuned, so a probe was all loss.
        return (0.0, "measured") if job.decision.probe.seconds else None
    seconds = outcome.seconds - outcome.waited_seconds
    past = runs.past(db, job.decision.fingerprint)
    if untuned := experience.untuned_seconds(past, job.execution.input_bytes):
        return untuned - seconds, "measured"
    saved_seconds = predicted(plan, seconds)
    return None if saved_seconds is None else (saved_seconds, "predicted")


def predicted(plan: Plan | Note, seconds: float) -> float | None:
    """Let a quick run lower the untuned prediction, and no slow one raise it: the plan may be what made it slow."""
    tuned, untuned = plan.predicted_seconds, plan.predicted_seconds_untuned
    if not tuned or not untuned:
        return None
    # Earlier tuned runs have scaled both predictions. What slow ones added is no gain of ours.
    uncorrected = untuned * (plan.model_seconds or tuned) / tuned
    return min(untuned, untuned * seconds / tuned, max(uncorrected, seconds)) - seconds
