"""A job with no profile in, whether a probe would pay for itself out."""

from mradvisor.decide.cost import JVM_SECONDS
from mradvisor.model import settings
from mradvisor.model.advice import Past
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job
from mradvisor.model.reasons import Objection, Why

PROBE_SECONDS = 7.0
# Before any run, the job is taken to be as quick as a sort or a join, and to gain this share from tuning. A word count
# is three times slower, but to assume that would make most small jobs' first run slower than plain Hadoop's.
SECONDS_PER_BYTE, GAIN = 5e-8, 0.4
# Scripts are started for each of the probe's tasks, and while they count as stateful it can show little to be safe.
SCRIPTS_PROBE_SECONDS, OPAQUE_GAIN = 11.0, 0.1


def too_quick(job: Job, cluster: Cluster, past: tuple[Past, ...]) -> Objection | None:
    """A job that has run n times is expected to run n more, so a small nightly job is probed in the end."""
    times = [each.seconds for each in past if each.state == "SUCCEEDED" and each.seconds]
    tasks = len(job.splits) + job.reducers
    work_seconds = job.input_bytes * SECONDS_PER_BYTE
    if cluster.is_local:
        guess = 1 + work_seconds + 0.1 * tasks
    else:
        guess = 12 + (work_seconds + JVM_SECONDS * tasks) / min(cluster.cores, max(1, len(job.splits)))
    seconds = max(guess, times[0]) if times else guess
    gain = OPAQUE_GAIN if job.runs_children and not job.flag(settings.STATELESS) else GAIN
    probe_seconds = SCRIPTS_PROBE_SECONDS if job.runs_children else PROBE_SECONDS
    if seconds * gain * (1 + len(times)) >= probe_seconds:
        return None
    detail = (
        f"a job of about {seconds:.0f} s cannot repay a probe of about {probe_seconds:.0f} s; --probe always forces one"
    )
    return Objection(why=Why.TOO_QUICK, detail=detail)
