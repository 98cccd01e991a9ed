"""Says whether a job that fails under our plan can be submitted again as its driver made it, and whether it is."""

from mradvisor import engines
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.model.outcome import Cause, Outcome
from mradvisor.model.reasons import Objection, Why

NOTIFICATION = "mapreduce.job.end-notification.url"
OUTPUT_FORMATS = "mapreduce.job.outputformat.class", "mapred.output.format.class"
LAZY_FORMAT = "mapreduce.output.lazyoutputformat.outputformat"
# These put a task's number in the name of each file, as does MultipleOutputs.
NUMBERING_FORMATS = {
    f"org.apache.hadoop.{package}.{kind}OutputFormat"
    for package in ("mapreduce.lib.output", "mapred", "mapred.lib")
    for kind in ("Text", "SequenceFile", "SequenceFileAsBinary", "MapFile", "Lazy")
}
# part-r-00000, part-00000, errors/day-m-00012.gz, _logs/skip/attempt_1_0001_m_000000_2
NUMBERED_FILE = r"[-_][mr][-_]\d{5}|(^|/)part-\d{5}"


def obstacle(situation: Situation) -> Objection | None:
    """Give the reason that the job could not be submitted again, if there is one."""
    if detail := _of_submission(situation.job):
        return Objection(why=Why.NO_RESCUE, detail=detail)
    effect = situation.proof.objection("rerun", situation.policy.words)
    if not effect and situation.profile:
        effect = situation.profile.objection("rerun")
    return effect and Objection(why=Why.NO_RESCUE, detail=f"its tasks must not run twice: {effect.detail}")


def _of_submission(job: Job) -> str | None:
    if not job.driver_waits:
        return "the driver is not seen to wait for the job"
    if job.text(NOTIFICATION):
        return f"{NOTIFICATION} would be told of the first failure"
    if not job.writes_files:
        return "the job's output is not a folder of files"
    if job.ends_on_full_heap:
        return "the driver's JVM runs the tasks, and is told to end if its heap fills"
    if job.has_exposed_neighbour:
        return "the job shares the driver's heap with one that could not be submitted again"
    return None


def task_files(job: Job) -> str:
    """Give a pattern for the new files in the output folder that are the tasks'. The empty one finds them all."""
    formats = {job.text(name) for name in (*OUTPUT_FORMATS, LAZY_FORMAT)} - {""}
    are_numbered = formats <= NUMBERING_FORMATS and not engines.of(job).runs_children(job)
    return NUMBERED_FILE if are_numbered else ""


def attempts(job: Job) -> dict[str, int]:
    """Give how often Hadoop tries a task of each kind before it fails the job."""
    return {task: int(job.number(name)) for task, name in settings.ATTEMPTS.items()}


def is_due(outcome: Outcome, *, threw_every_time: bool, cut_on_trust: bool) -> bool:
    """Say whether a tuned job that has ended like this is submitted again. In doubt it is.

    `threw_every_time` is for a task whose own code threw the same exception in all the attempts that it was allowed.
    `cut_on_trust` is for new splits or key ranges that rest on the owner's word, which may be mistaken.
    """
    cause = outcome.failure and outcome.failure.cause
    if outcome.state != "FAILED":
        return outcome.state == "KILLED" and cause is Cause.ABOVE_MAXIMUM  # The master kills such a job itself.
    is_its_own = cause is Cause.EXCEPTION and threw_every_time and not outcome.uber and not cut_on_trust
    return not is_its_own
