"""Works out a job's Outcome from its tasks and diagnostics. The shim and a history file both give them."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor.hadoop import describe
from mradvisor.hadoop.channel import Message
from mradvisor.model.outcome import Cause, Failure, Outcome, Tasks
from mradvisor.model.record import MB

# With no task running: the master's start, the gap before reducers, and the commit. About 8 s on an idle cluster.
USUAL_IDLE_SECONDS = 15
# The first that matches is the cause.
CAUSES = {
    # MAP capability required is more than the supported max container capability in the cluster. Killing the Job.
    Cause.ABOVE_MAXIMUM: r"more than the supported max container|Invalid resource request",
    # Container [pid=1,containerID=c] is running 5B beyond the 'PHYSICAL' memory limit. Current usage: 1.0 GB of 1 GB
    Cause.CONTAINER: r"(?i)beyond (the ')?physical'? memory limit",
    Cause.VIRTUAL: r"(?i)beyond (the ')?virtual'? memory limit",
    # Error: Java heap space
    Cause.HEAP: r"Java heap space|GC overhead limit exceeded",
    # AttemptID:attempt_1_0001_m_000000_0 Timed out after 600 secs
    Cause.TIMEOUT: r"Timed out after \d+ secs",
    # Error: java.lang.NumberFormatException: For input string: "x"
    Cause.EXCEPTION: r"Error: ([\w.$]+(?:Exception|Error))\b",
    Cause.CLUSTER: r"Container preempted by scheduler|on a \*lost\* node|ran on unusable node",
}
# maxContainerCapability:<memory:8192, vCores:4>; maximum allowed allocation=<memory:8192, vCores:4>; maxMemory=8192
MAXIMUM = re.compile(r"(?:maxContainerCapability:<memory:|maximum allowed allocation=<memory:|maxMemory=)(\d+)")

# Failed to run job : Application application_1_0001 was killed by user bob at 10.0.0.1
KILLED_AS_SUBMITTED = re.compile(r"Failed to run job : .*killed by (user|client)", re.IGNORECASE)
# Error: java.lang.NumberFormatException: For input string: "x"\n\tat java.lang.Long.parseLong(Long.java:7)\n\tat ...
TRACE = re.compile(r"Error: ([\w.$]+Exception)\b.*((?:\n\s+at .*)+)(\n(?:\s+\.\.\. .*\n)?Caused by)?")
FRAME = re.compile(r"at (?:[\w.@]*/)*(\S+)")
# What these throw follows from their arguments, and not from the state of the machine.
COMPUTING = re.compile(r"(java\.(lang|math|text|time|util)|jdk\.internal\.(util|math))\.(?!Process|Thread|concurrent)")
NOT_THE_JOBS = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.apache.hadoop.")


class TaskRun(NamedTuple):
    """A task's successful attempt. Times are in milliseconds."""

    kind: str
    start: int
    finish: int
    counters: dict[str, int]
    shuffled: int | None = None


def from_shim(report: Message, seconds: float | None) -> Outcome:
    columns = (f"task.{name}" for name in ("type", "state", "start", "finish", "counters", "diagnostics"))
    rows = list(report.rows(*columns))
    tasks = [
        TaskRun(kind.lower(), int(start), int(end), {name: int(n) for name, n in re.findall(r"(\w+)\.(\d+)", counts)})
        for kind, state, start, end, counts, _ in rows
        if state == "COMPLETE"
    ]
    said = [(row[0].lower(), row[-1]) for row in rows] + [("master", text) for text in report.all("diagnostics")]
    is_killed = report.all("refused") and KILLED_AS_SUBMITTED.search(report.text("diagnostics"))
    found = Outcome(
        state="KILLED" if is_killed else report.text("state"),
        job_id=report.text("id"),
        seconds=seconds and round(seconds, 2),
        counters=describe.counters(report),
        uber=report.all("uber") == ["true"],
    )
    return with_tasks(found, tasks, said)


def threw_every_time(report: Message, attempts: Mapping[str, int]) -> bool:
    """Say whether some task failed as often as its kind may, with one exception from one line of the job's code."""
    for kind, state, diagnostics in report.rows("task.type", "task.state", "task.diagnostics"):
        thrown: Counter[tuple[str, str]] = Counter()
        for exception, frames, has_cause in TRACE.findall(diagnostics if state == "FAILED" else ""):
            thrower = next((frame for frame in FRAME.findall(frames) if not COMPUTING.match(frame)), "java.")
            if not has_cause and not thrower.startswith(NOT_THE_JOBS):
                thrown[exception, thrower] += 1
        if thrown and max(thrown.values()) >= attempts[kind.lower()]:
            return True
    return False


def with_tasks(found: Outcome, tasks: Sequence[TaskRun], diagnostics: Iterable[tuple[str, str]]) -> Outcome:
    """Each of the diagnostics comes with whose it is: map, reduce or master."""
    maps, reducers = ([task for task in tasks if task.kind == kind] for kind in ("map", "reduce"))
    maps_ended = max((task.finish for task in maps), default=0)
    idle_seconds = (found.seconds or 0) - _busy_seconds(tasks) if tasks and found.state == "SUCCEEDED" else 0
    return replace(
        found,
        map_tasks=_summary(maps, "MAP_INPUT_RECORDS", maps_ended),
        reduce_tasks=_summary(reducers, "REDUCE_INPUT_RECORDS", maps_ended),
        failure=_failure(list(diagnostics)),
        waited_seconds=round(max(0.0, idle_seconds - USUAL_IDLE_SECONDS), 1),
    )


def _busy_seconds(tasks: Sequence[TaskRun]) -> float:
    busy = until = 0
    for task in sorted(tasks, key=lambda task: task.start):
        busy += max(0, task.finish - max(until, task.start))
        until = max(until, task.finish)
    return busy / 1000


def _summary(tasks: Sequence[TaskRun], records: str, maps_ended: int) -> Tasks | None:
    if not tasks:
        return None

    def each(*counters: str) -> list[int]:
        return [max(task.counters.get(name, 0) for name in counters) for task in tasks]

    kind = tasks[0].kind
    # A reducer that started early was only waiting until the maps ended.
    starts = [max(task.start, maps_ended if kind == "reduce" else 0) for task in tasks]
    seconds = [max(0, task.finish - start) / 1000 for task, start in zip(tasks, starts, strict=True)]
    fetching = [(task.shuffled - start) / 1000 for task, start in zip(tasks, starts, strict=True) if task.shuffled]
    most_records, keys = max(zip(each(records), each("REDUCE_INPUT_GROUPS"), strict=True))
    return Tasks(
        count=len(tasks),
        median_seconds=round(statistics.median_low(seconds), 2),
        longest_seconds=max(seconds),
        total_seconds=round(sum(seconds), 2),
        median_records=statistics.median_low(each(records)),
        most_records=most_records,
        keys_beside_most_records=keys,
        median_keys=statistics.median_low(each("REDUCE_INPUT_GROUPS")),
        gc_seconds=sum(each("GC_TIME_MILLIS")) / 1000,
        peak_mb=max(each("PHYSICAL_MEMORY_BYTES", f"{kind.upper()}_PHYSICAL_MEMORY_BYTES_MAX")) // MB,
        peak_virtual_mb=max(each("VIRTUAL_MEMORY_BYTES", f"{kind.upper()}_VIRTUAL_MEMORY_BYTES_MAX")) // MB,
        shuffle_seconds=max(0.0, *fetching) if fetching else None,
    )


def _failure(diagnostics: list[tuple[str, str]]) -> Failure | None:
    for cause, pattern in CAUSES.items():
        for task, text in diagnostics:
            if found := re.search(pattern, text):
                named, limit = re.search(r"(MAP|REDUCE) capability", text), MAXIMUM.search(text)
                return Failure(
                    cause=cause,
                    task=named[1].lower() if named else task,
                    exception=found[1] if cause is Cause.EXCEPTION else None,
                    limit_mb=int(limit[1]) if limit else None,
                )
    return None
