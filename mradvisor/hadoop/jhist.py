"""Adds up the events of a job's history file."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from mradvisor.hadoop import events, executions
from mradvisor.hadoop.events import Event, counters_of
from mradvisor.hadoop.executions import Account, FinishedTask
from mradvisor.model.errors import AdvisorError

MAX_BYTES = 2 << 30
ENDS = {"JOB_FINISHED": "SUCCEEDED", "JOB_FAILED": "FAILED", "JOB_KILLED": "KILLED", "JOB_ERROR": "FAILED"}
# Their attempts' events say it all.
UNWANTED = frozenset({"TASK_STARTED", "TASK_FINISHED"})


class Setback(NamedTuple):
    """An attempt that failed."""

    host: str
    error: str
    was_overcome: bool
    """Whether its task then succeeded on another node."""


class Events(NamedTuple):
    """What a history's events add up to."""

    name: str
    user: str | None
    submitted_ms: int
    maps: int
    reducers: int
    account: Account
    setbacks: list[Setback] = []  # noqa: RUF012 (it is never changed)


def read(file: events.File, name: str) -> Events:
    try:
        return _summarize(events.read(file, name, UNWANTED))
    except AdvisorError, OSError:
        raise
    except Exception as error:  # Damaged bytes can make the decoder, or our reading of its events, raise anything.
        # Its message could quote the file, which may hold an input record.
        raise AdvisorError(f"{name} is damaged, or not a job's history ({type(error).__name__})") from None


class _Attempts:
    def __init__(self) -> None:
        self.finished: dict[str, FinishedTask] = {}
        self.failed_tasks: set[str] = set()
        self.counted: Counter[str] = Counter()
        """What the master would have counted. A history has its counters only for a job that succeeded."""
        self._starts: dict[str, int] = {}
        self._errors: dict[tuple[str, str, str], None] = {}
        self._failures: list[tuple[str, str, str]] = []

    def add(self, kind: str, event: Event) -> None:
        task, _, what = kind.lower().split("_")
        counted_as = f"{task.upper()}S"
        attempt, task_id, host = (event.get(field, "") for field in ("attemptId", "taskid", "hostname"))
        if what == "started":
            self._starts[attempt] = event["startTime"]
            self.counted[f"TOTAL_LAUNCHED_{counted_as}"] += 1
            return
        start = self._starts.pop(attempt, None)
        if start:
            self.counted[f"MILLIS_{counted_as}"] += max(0, event.get("finishTime", start) - start)
        if what == "finished":
            finish, shuffled = event["finishTime"], event.get("shuffleFinishTime")
            counters = counters_of(event["counters"])
            self.finished[task_id] = FinishedTask(task, start or finish, finish, counters, shuffled, host)
            return
        self._errors[task_id, task, event["error"]] = None
        if what == "failed":
            self._failures.append((task_id, host, event["error"]))
            self.counted[f"NUM_FAILED_{counted_as}"] += 1

    def errors(self, *, of_failed_tasks: bool) -> list[tuple[str, str]]:
        found = (error[1:] for error in self._errors if (error[0] in self.failed_tasks) == of_failed_tasks)
        return list(dict.fromkeys(found))

    def setbacks(self) -> list[Setback]:
        return [
            Setback(host, error, was_overcome=task_id in self.finished and self.finished[task_id].host != host)
            for task_id, host, error in self._failures
        ]


def _summarize(found: Iterator[tuple[str, Event]]) -> Events:
    job: Event = {}
    state, masters, attempts = "RUNNING", [], _Attempts()
    for kind, event in found:
        if kind.startswith(("MAP_ATTEMPT_", "REDUCE_ATTEMPT_")):
            attempts.add(kind, event)
        elif kind.startswith("JOB_"):
            job |= event
            state = ENDS.get(kind, state)
        elif kind == "AM_STARTED":
            masters.append(event.get("startTime"))
        elif kind == "TASK_FAILED" and event.get("status") != "KILLED":
            attempts.failed_tasks.add(event["taskid"])
    if "jobName" not in job:
        raise ValueError("it has no JOB_SUBMITTED event")
    tasks, finish = list(attempts.finished.values()), job.get("finishTime")
    account = Account(
        job_id=job["jobid"],
        state=state,
        seconds=None if finish is None else max(0, finish - job["submitTime"]) / 1000,
        queue=job.get("jobQueueName"),
        maps=job.get("totalMaps"),
        uber=job.get("uberized", False),
        counters=dict(attempts.counted) | (counters_of(job.get("totalCounters")) or executions.totals(tasks)),
        tasks=tasks,
        diagnostics=[*attempts.errors(of_failed_tasks=True), ("master", job.get("diagnostics") or "")],
        survived=attempts.errors(of_failed_tasks=False),
        restarted=len(masters) > 1,
        master_seconds=max(0, finish - masters[0]) / 1000 if finish and masters and masters[0] else None,
    )
    summary = Events(
        name=job["jobName"],
        user=job.get("userName"),
        submitted_ms=job["submitTime"],
        maps=job.get("totalMaps", 0),
        reducers=job.get("totalReduces", 0),
        account=account,
        setbacks=attempts.setbacks(),
    )
    return msgspec.convert(summary, Events)  # Damaged events can hold a value of any type.
