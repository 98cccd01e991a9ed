"""Reads the shim's report of how a job ended."""

import re
from collections import Counter
from collections.abc import Mapping

from mradvisor.hadoop import describe
from mradvisor.hadoop.executions import Account, FinishedTask
from mradvisor.hadoop.messages.hook import JobEnd, TaskEnd, TaskState
from mradvisor.hadoop.messages.times import JobTimes
from mradvisor.model import classes

# Beyond this many, the tasks' reports would hold the driver up and load the master.
MAX_TASKS = 5000
# A job's second master numbers its attempts from here (TaskImpl.nextAttemptNumber).
FIRST_ATTEMPT_AFTER_RESTART = 1000
# Failed to run job : Application application_1_0001 was killed by user bob at 10.0.0.1
KILLED_AS_SUBMITTED = re.compile(r"Failed to run job : .*killed by (user|client)", re.IGNORECASE)
# Error: java.lang.NumberFormatException: For input string: "x"\n\tat java.lang.Long.parseLong(Long.java:7)\n\tat ...
TRACE = re.compile(r"Error: ([\w.$]+Exception)\b.*((?:\n\s+at .*)+)(\n(?:\s+\.\.\. .*\n)?Caused by)?")
FRAME = re.compile(r"at (?:[\w.@]*/)*(\S+)")
# What these throw follows from their arguments, and not from the state of the machine.
COMPUTING = re.compile(r"(java\.(lang|math|text|time|util)|jdk\.internal\.(util|math))\.(?!Process|Thread|concurrent)")


def from_shim(end: JobEnd, seconds: float | None) -> Account:
    def said(*, by_failed: bool) -> list[tuple[str, str]]:
        tasks = (task for task in end.tasks if (task.state is TaskState.FAILED) == by_failed)
        return [(task.kind.value, text) for task in tasks for text in task.diagnostics]

    was_killed = end.was_refused and KILLED_AS_SUBMITTED.search(end.diagnostics)
    return Account(
        job_id=end.job_id,
        state="KILLED" if was_killed else end.state.value,
        seconds=seconds and round(seconds, 2),
        queue=end.queue,
        uber=end.is_uber,
        counters=describe.counters(end.counters),
        tasks=[_finished(task, end.times) for task in end.tasks if task.state is TaskState.COMPLETE],
        diagnostics=[*said(by_failed=True), ("master", "" if was_killed else end.diagnostics)],
        survived=said(by_failed=False),
        running_seconds=_running_seconds(end.times),
        restarted=bool(end.times and end.times.highest_attempt >= FIRST_ATTEMPT_AFTER_RESTART),
    )


def _running_seconds(times: JobTimes | None) -> float | None:
    """Both times are by the master's clock, so the gateway's need not agree with it."""
    return (times.finish_ms - times.start_ms) / 1000 if times and 0 < times.start_ms <= times.finish_ms else None


def _finished(task: TaskEnd, times: JobTimes | None) -> FinishedTask:
    measured = {name: value for name, value in task.counters.items() if value >= 0}  # Hadoop gives -1 for "unknown".
    shuffle = times.shuffle if times else None
    shuffled_ms = None
    if shuffle and shuffle.fetched_bytes == measured.get("REDUCE_SHUFFLE_BYTES"):
        shuffled_ms = shuffle.finish_ms if task.start_ms < shuffle.finish_ms <= task.finish_ms else None
    return FinishedTask(task.kind.value, task.start_ms, task.finish_ms, measured, shuffled_ms)


def threw_every_time(end: JobEnd, attempts: Mapping[str, int]) -> bool:
    """Say whether some task failed as often as its kind may, with one exception from one line of the job's code."""
    failed = (task for task in end.tasks if task.state is TaskState.FAILED)
    return any(times >= attempts[task.kind] for task in failed for times in _own_exceptions(task).values())


def _own_exceptions(task: TaskEnd) -> Counter[tuple[str, str]]:
    """Count the exceptions that the job's own code threw, by their class and place."""
    thrown: Counter[tuple[str, str]] = Counter()
    for exception, frames, has_cause in TRACE.findall("\n".join(task.diagnostics)):
        thrower = next((frame for frame in FRAME.findall(frames) if not COMPUTING.match(frame)), None)
        if thrower and not has_cause and not thrower.startswith(classes.THROWS_FOR_OTHERS):
            thrown[exception, thrower] += 1
    return thrown
