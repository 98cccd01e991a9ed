"""Asks the history server, for whoever may not read its folders. The trusted JVM has the address and credentials."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence

import msgspec

from mradvisor.hadoop import ending, executions, jhist, job_conf
from mradvisor.hadoop.channel import Server
from mradvisor.hadoop.frames import FailedError
from mradvisor.hadoop.messages.hook import TaskKind
from mradvisor.hadoop.messages.host import AskHistory, AskWeb, PastJob, WebPage
from mradvisor.model.errors import AdvisorError

JOBS = "/ws/v1/history/mapreduce/jobs"
JOB_ID = re.compile(r"job_\d+_\d+")


class Listed(msgspec.Struct, rename="camel"):
    id: str
    submit_time: int
    queue: str | None = None


class _Attempt(msgspec.Struct, rename="camel"):
    start_time: int


def _items[Item](trusted: Server, path: str, names: Sequence[str], kind: type[Item]) -> list[Item]:
    """Read the list under those names. Hadoop 3.5 gives a single item without its list, and none as an empty text."""
    try:
        found = msgspec.json.decode(_page(trusted, path, "application/json"))
        for name in names:
            found = found.get(name) if isinstance(found, dict) else None
        return [msgspec.convert(item, kind) for item in ([found] if isinstance(found, dict) else found or ())]
    except msgspec.DecodeError as error:
        raise AdvisorError(f"the history server's answer cannot be read: {error}") from None


def jobs(trusted: Server, since_ms: int) -> list[Listed]:
    listed = _items(trusted, f"{JOBS}?finishedTimeBegin={since_ms}", ("jobs", "job"), Listed)
    return [job for job in listed if JOB_ID.fullmatch(job.id)]


def past_job(trusted: Server, job_id: str) -> PastJob:
    try:
        return trusted.ask(AskHistory(job_id=job_id, max_tasks=ending.MAX_TASKS), PastJob)
    except FailedError as failed:
        said = failed.root_message.partition("\n")[0]
        raise AdvisorError(f"no history of {job_id}: {said}; check the id, or give its .jhist file") from None


def events(trusted: Server, past: PastJob) -> jhist.Events:
    """Tell the job as its history file would. Only the web pages have its submission and its master's start."""
    has_run = 0 < past.start_ms <= past.finish_ms  # One that failed as its master began has no start.
    submitted_ms = master_ms = past.start_ms if has_run else past.finish_ms
    queue, page = None, f"{JOBS}/{past.end.job_id}"
    with contextlib.suppress(AdvisorError):
        for job in _items(trusted, page, ("job",), Listed):
            submitted_ms, queue = job.submit_time if job.submit_time > 0 else submitted_ms, job.queue
        masters = _items(trusted, f"{page}/jobattempts", ("jobAttempts", "jobAttempt"), _Attempt)
        master_ms = min((master.start_time for master in masters if master.start_time > 0), default=master_ms)
    account = ending.from_shim(past.end, max(0, past.finish_ms - submitted_ms) / 1000)
    held_ms: Counter[str] = Counter()
    for task in past.end.tasks:  # A job that failed has no counters of its own.
        held_ms[f"MILLIS_{task.kind.name}S"] += max(0, task.finish_ms - task.start_ms) if task.start_ms > 0 else 0
    kinds = [task.kind for task in past.end.tasks]
    return jhist.Events(
        name=past.name,
        user=past.user,
        submitted_ms=submitted_ms,
        maps=kinds.count(TaskKind.MAP) or account.counters.get("TOTAL_LAUNCHED_MAPS", 0),
        reducers=kinds.count(TaskKind.REDUCE) or account.counters.get("TOTAL_LAUNCHED_REDUCES", 0),
        account=account._replace(
            queue=queue,
            counters={**held_ms, **(account.counters or executions.totals(account.tasks))},
            master_seconds=max(0, past.finish_ms - master_ms) / 1000,
        ),
    )


def conf(trusted: Server, job_id: str) -> job_conf.Conf:
    return job_conf.read(_page(trusted, f"{JOBS}/{job_id}/conf", "application/xml"), f"the settings of {job_id}")


def _page(trusted: Server, path: str, media_type: str) -> bytes:
    try:
        return trusted.ask(AskWeb(path=path, media_type=media_type, max_bytes=job_conf.MAX_BYTES), WebPage).content
    except FailedError as failed:
        raise AdvisorError(f"the history server did not answer: {failed.root_message.partition('\n')[0]}") from None
