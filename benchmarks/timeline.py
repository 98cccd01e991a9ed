"""When each step of a job happened, from its history file or from local mode's log."""

import io
import re
from datetime import datetime
from typing import BinaryIO

from msgspec import Struct

from mradvisor.hadoop import events, jhist

# 2027-01-06 06:14:39,809 INFO mapred.LocalJobRunner: Starting task: attempt_local1846_0001_m_000000_0
LOCAL_STEP = re.compile(
    r"^(?P<time>\S+ \S+) INFO \S+ (?P<step>Submitting tokens for job:|Starting task:|Finishing task:)"
    r" (job|attempt)_(?P<job>local\d+_\d+)(_(?P<attempt>[mr]_\d+_\d+))?",
    re.MULTILINE,
)


class Attempt(Struct, omit_defaults=True):
    """Here and below, times are seconds since the command began."""

    name: str
    """As in m_000003_0."""
    start: float
    end: float | None = None
    state: str = "RUNNING"
    host: str = ""
    locality: str = ""
    shuffled: float | None = None
    counters: dict[str, int] = {}

    @property
    def is_map(self) -> bool:
        return self.name.startswith("m")


class Timeline(Struct, omit_defaults=True):
    job_id: str
    submitted: float
    finished: float
    name: str = ""
    state: str = ""
    master_started: float | None = None
    """Its JVM has booted..."""
    master_up: float | None = None
    """...and it has begun the job."""
    master_host: str = ""
    uber: bool = False
    attempts: list[Attempt] = []

    @property
    def map_seconds(self) -> float:
        """From the first map's start to the last one's end."""
        maps = [attempt for attempt in self.attempts if attempt.is_map and attempt.end is not None]
        return max(attempt.end for attempt in maps) - min(attempt.start for attempt in maps) if maps else 0.0


def from_history(file: BinaryIO, began: float) -> Timeline:
    def since(milliseconds: int | None) -> float | None:
        return round(milliseconds / 1000 - began, 2) if milliseconds else None

    job, master, attempts, state = {}, {}, {}, "RUNNING"
    for kind, event in events.read(io.BufferedReader(file), "the history"):
        if kind.startswith("JOB_"):
            job |= event
            state = jhist.ENDS.get(kind, state)
        elif kind == "AM_STARTED":
            master = event
        elif kind.endswith("_ATTEMPT_STARTED"):
            name = event["attemptId"].split("_", 3)[3]
            place = {"host": event["trackerName"], "locality": event["locality"] or ""}
            attempts[event["attemptId"]] = Attempt(name, since(event["startTime"]), **place)
        elif "_ATTEMPT_" in kind and (attempt := attempts.get(event["attemptId"])):
            attempt.end, attempt.state = since(event["finishTime"]), kind.rpartition("_")[2]
            attempt.shuffled = since(event.get("shuffleFinishTime"))
            attempt.counters = events.counters_of(event["counters"])
    return Timeline(
        job_id=job["jobid"],
        name=job["jobName"],
        state=state,
        submitted=since(job["submitTime"]),
        master_started=since(master.get("startTime")),
        master_up=since(job.get("launchTime")),
        master_host=master.get("nodeManagerHost", ""),
        finished=since(job["finishTime"]),
        uber=job.get("uberized", False),
        attempts=list(attempts.values()),
    )


def from_local_log(log: str, began: float) -> list[Timeline]:
    """A job is taken to finish with its last task: the log has no line for its commit."""
    jobs, attempts = {}, {}
    for line in LOCAL_STEP.finditer(log):
        seconds = round(datetime.fromisoformat(line["time"]).timestamp() - began, 2)
        job = jobs.setdefault(line["job"], Timeline(f"job_{line['job']}", submitted=seconds, finished=seconds))
        job.finished = seconds
        key = line["job"], line["attempt"]
        if line["step"] == "Starting task:":
            attempts[key] = Attempt(line["attempt"], seconds)
            job.attempts.append(attempts[key])
        elif key in attempts:
            attempts[key].end, attempts[key].state = seconds, "FINISHED"
    return list(jobs.values())
