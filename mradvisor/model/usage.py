"""Works out how much of a cluster a job held: its containers' memory and cores, times their seconds."""

import math
from typing import NamedTuple

from mradvisor.model import settings
from mradvisor.model.execution import LOCAL, Execution
from mradvisor.model.job import Job, Jvm, Task
from mradvisor.model.outcome import Outcome

# As counters name them.
KINDS: dict[Task, str] = {"map": "MAPS", "reduce": "REDUCES"}


class Usage(NamedTuple):
    memory_mb_seconds: float
    core_seconds: float


def of(execution: Execution) -> Usage | None:
    """Add up the job and its rescue. Give None in local mode, and for a job whose end was not seen."""
    outcome = execution.outcome
    if not outcome or outcome.seconds is None or execution.cluster == LOCAL:
        return None
    parts = [of_submission(outcome, execution.as_job(tuned=True))]
    if outcome.rescue:
        parts.append(of_submission(outcome.rescue, execution.as_job(tuned=False)))
    return Usage(
        memory_mb_seconds=round(sum(part.memory_mb_seconds for part in parts), 1),
        core_seconds=round(sum(part.core_seconds for part in parts), 1),
    )


def of_submission(outcome: Outcome, job: Job) -> Usage:
    """Hadoop counts the tasks' containers. The master is taken to run all the time that the job is not waiting."""
    master_seconds = outcome.master_seconds
    if master_seconds is None:
        master_seconds = max(0.0, (outcome.seconds or 0) - outcome.waited_seconds)
    memory_mb_seconds = granted_mb(outcome, job, "master") * master_seconds
    core_seconds = job.number(settings.MASTER_CORES) * master_seconds
    if outcome.uber:  # The tasks' counters then count the master's own container once more.
        return Usage(memory_mb_seconds, core_seconds)
    for task, kind in KINDS.items():
        tasks = outcome.map_tasks if task == "map" else outcome.reduce_tasks
        held_ms = outcome.counters.get(f"MILLIS_{kind}") or 1000 * (tasks.total_seconds if tasks else 0)
        mb_ms = outcome.counters.get(f"MB_MILLIS_{kind}") or held_ms * granted_mb(outcome, job, task)
        core_ms = outcome.counters.get(f"VCORES_MILLIS_{kind}") or held_ms * job.number(settings.CORES[task])
        memory_mb_seconds += mb_ms / 1000
        core_seconds += core_ms / 1000
    return Usage(memory_mb_seconds, core_seconds)


def granted_mb(outcome: Outcome, job: Job, jvm: Jvm) -> int:
    """Give the size that YARN granted: as it said or counted (TaskAttemptImpl.updateMillisCounters), or rounded up."""
    failure = outcome.failure
    if failure and failure.granted_mb and jvm == ("master" if outcome.uber else failure.task):
        return failure.granted_mb
    if jvm != "master":
        mb_ms, held_ms = (outcome.counters.get(f"{name}_{KINDS[jvm]}", 0) for name in ("MB_MILLIS", "MILLIS"))
        if mb_ms >= held_ms > 0:
            return round(mb_ms / held_ms)
    step_mb = max(1, int(job.number(settings.SMALLEST_CONTAINER_MB)))
    return max(1, math.ceil(job.container_mb(jvm) / step_mb)) * step_mb


def gb_hours(mb_seconds: float) -> float:
    return round(mb_seconds / 1024 / 3600, 6)
