"""Works out how much of a cluster a job held: its containers' memory and cores, times their seconds."""

import math
from typing import NamedTuple

from mradvisor.model import settings
from mradvisor.model.execution import LOCAL, Execution
from mradvisor.model.job import Job
from mradvisor.model.outcome import Outcome


class Usage(NamedTuple):
    memory_mb_seconds: float
    core_seconds: float


def of(execution: Execution) -> Usage | None:
    """Add up the job and its rescue. Give None in local mode, and for a job whose end was not seen."""
    outcome = execution.outcome
    if not outcome or outcome.seconds is None or execution.cluster == LOCAL:
        return None
    parts = [_of_submission(outcome, execution.as_job(tuned=True))]
    if outcome.rescue:
        parts.append(_of_submission(outcome.rescue, execution.as_job(tuned=False)))
    return Usage(
        memory_mb_seconds=round(sum(part.memory_mb_seconds for part in parts), 1),
        core_seconds=round(sum(part.core_seconds for part in parts), 1),
    )


def _of_submission(outcome: Outcome, job: Job) -> Usage:
    """Hadoop counts the tasks' containers. The master is taken to run all the time that the job is not waiting."""
    step_mb = max(1, job.number(settings.SMALLEST_CONTAINER_MB))
    master_mb = math.ceil(job.container_mb("master") / step_mb) * step_mb
    master_seconds = max(0.0, (outcome.seconds or 0) - outcome.waited_seconds)
    return Usage(
        memory_mb_seconds=master_mb * master_seconds + _of_tasks(outcome, "MB"),
        core_seconds=job.number(settings.MASTER_CORES) * master_seconds + _of_tasks(outcome, "VCORES"),
    )


def _of_tasks(outcome: Outcome, resource: str) -> float:
    """Read TaskAttemptImpl.updateMillisCounters. In uber mode those count the master's own container once more."""
    if outcome.uber:
        return 0.0
    counters = outcome.counters
    return (counters.get(f"{resource}_MILLIS_MAPS", 0) + counters.get(f"{resource}_MILLIS_REDUCES", 0)) / 1000
