"""Reads the shim's report of how a job ended."""

import re
from collections import Counter
from collections.abc import Mapping

from mradvisor.hadoop import describe
from mradvisor.hadoop.channel import Message
from mradvisor.hadoop.executions import Account, FinishedTask

# Failed to run job : Application application_1_0001 was killed by user bob at 10.0.0.1
KILLED_AS_SUBMITTED = re.compile(r"Failed to run job : .*killed by (user|client)", re.IGNORECASE)
# Error: java.lang.NumberFormatException: For input string: "x"\n\tat java.lang.Long.parseLong(Long.java:7)\n\tat ...
TRACE = re.compile(r"Error: ([\w.$]+Exception)\b.*((?:\n\s+at .*)+)(\n(?:\s+\.\.\. .*\n)?Caused by)?")
FRAME = re.compile(r"at (?:[\w.@]*/)*(\S+)")
# What these throw follows from their arguments, and not from the state of the machine.
COMPUTING = re.compile(r"(java\.(lang|math|text|time|util)|jdk\.internal\.(util|math))\.(?!Process|Thread|concurrent)")
NOT_THE_JOBS = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.apache.hadoop.")


def from_shim(report: Message, seconds: float | None) -> Account:
    columns = (f"task.{name}" for name in ("type", "state", "start", "finish", "counters", "diagnostics"))
    rows = list(report.rows(*columns))
    tasks = [
        FinishedTask(
            kind.lower(), int(start), int(end), {name: int(n) for name, n in re.findall(r"(\w+)\.(\d+)", counts)}
        )
        for kind, state, start, end, counts, _ in rows
        if state == "COMPLETE"
    ]
    said = [(row[0].lower(), row[-1]) for row in rows] + [("master", text) for text in report.all("diagnostics")]
    is_killed = report.all("refused") and KILLED_AS_SUBMITTED.search(report.text("diagnostics"))
    return Account(
        job_id=report.text("id"),
        state="KILLED" if is_killed else report.text("state"),
        seconds=seconds and round(seconds, 2),
        uber=report.all("uber") == ["true"],
        counters=describe.counters(report),
        tasks=tasks,
        diagnostics=said,
    )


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
