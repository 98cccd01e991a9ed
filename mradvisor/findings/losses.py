"""Estimates what a fault costs a run, and says whether that is enough to be worth a finding."""

import math

from mradvisor.findings.seen import Loss, Seen
from mradvisor.model import settings
from mradvisor.model.job import Task
from mradvisor.model.outcome import Tasks

# Of the run's time, or of the memory that it held. The least seconds and megabyte-seconds keep out noise.
SHARE = 0.05
LEAST_SECONDS, LEAST_LOCAL_SECONDS, LEAST_MB_SECONDS = 2.0, 0.5, 5 * 1024
# A task's JVM takes about this much CPU to start, which Hadoop's counter leaves out. A task in the master's or the
# driver's JVM has only its files to open.
START_SECONDS, SHARED_START_SECONDS = 2.5, 0.1
# Rules of thumb for one core: sorting, spilling, merging and reading a record, and moving a byte.
RECORD_SECONDS, BYTE_SECONDS = 1e-6, 2e-8
GOOD_TASK_SECONDS = 60


def is_notable(seen: Seen, loss: Loss) -> bool:
    least_seconds = LEAST_LOCAL_SECONDS if seen.job.is_local else LEAST_SECONDS
    if loss.seconds >= max(least_seconds, SHARE * seen.seconds):
        return True
    return loss.mb_seconds >= max(LEAST_MB_SECONDS, SHARE * seen.used.memory_mb_seconds)


def of_wait(seen: Seen, seconds: float) -> Loss:
    """Price time by which the job ends later. Its master is held that much longer."""
    seconds = min(seconds, seen.seconds or seconds)
    if seen.job.is_local:
        return Loss(seconds)
    return Loss(seconds, seconds * seen.granted_mb("master"), seconds * seen.job.number(settings.MASTER_CORES))


def of_holding(seen: Seen, task: Task, task_seconds: float) -> Loss:
    """Price time for which containers are held, and the job does not wait."""
    if not seen.in_containers:
        return Loss()
    return Loss(0, task_seconds * seen.granted_mb(task), task_seconds * seen.job.number(settings.CORES[task]))


def of_work(seen: Seen, task: Task, task_seconds: float) -> Loss:
    """Price needless work that is spread over the tasks. The job's time follows theirs in proportion."""
    total_seconds = sum(tasks.total_seconds for _, tasks in seen.tasks()) or seen.counters["MILLIS_MAPS"] / 1000
    task_seconds = min(task_seconds, total_seconds or task_seconds)
    at_once = max(1.0, total_seconds / seen.seconds) if seen.seconds else 1.0
    waiting, holding = of_wait(seen, task_seconds / at_once), of_holding(seen, task, task_seconds)
    return Loss(*map(math.fsum, zip(waiting, holding, strict=True)))


def _crowding(seen: Seen, tasks: Tasks) -> float:
    """Give how many times slower the tasks ran for sharing cores, as far as their low use of CPU shows.

    A task that waits for a service uses little CPU too, so the figure is at most the tasks at once on a node.
    """
    if not (tasks.cpu_seconds and seen.in_containers and seen.seconds):
        return 1.0
    nodes = tasks.nodes or min(tasks.count, seen.cluster.nodes if seen.cluster else tasks.count)
    by_cpu = tasks.total_seconds / (tasks.count * START_SECONDS + tasks.cpu_seconds)
    return max(1.0, min(by_cpu, 2 * tasks.total_seconds / seen.seconds / nodes - 1))


def start_seconds(seen: Seen, task: Task) -> float:
    """Give what each task spends before its work begins."""
    usual_seconds = START_SECONDS if seen.in_containers else SHARED_START_SECONDS
    if not (tasks := seen.of_kind(task)):
        return usual_seconds
    return min(usual_seconds * _crowding(seen, tasks), tasks.total_seconds / tasks.count)


def enough_tasks(seen: Seen, task: Task) -> int:
    """Count the tasks of a good length that the work would fill."""
    if not (tasks := seen.of_kind(task)):
        return 1
    work_seconds = (tasks.total_seconds - tasks.count * start_seconds(seen, task)) / _crowding(seen, tasks)
    return max(1, math.ceil(work_seconds / GOOD_TASK_SECONDS))
