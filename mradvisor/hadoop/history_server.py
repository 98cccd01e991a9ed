"""Asks the history server, for whoever may not read its folders. The trusted JVM has the address and credentials."""

import re
from typing import NamedTuple

import msgspec

from mradvisor.hadoop import ending, jhist, job_conf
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
    finish_time: int
    queue: str | None = None


class _Jobs(msgspec.Struct):
    job: list[Listed] | Listed = []
    """Hadoop 3.5 gives a single one without its list."""


class _Answer(msgspec.Struct):
    jobs: _Jobs | str | None = None


class Served(NamedTuple):
    events: jhist.Events
    conf: job_conf.Conf | None


def jobs(trusted: Server, since_ms: int) -> list[Listed]:
    page = _page(trusted, f"{JOBS}?finishedTimeBegin={since_ms}", "application/json")
    try:
        found = msgspec.json.decode(page, type=_Answer).jobs
    except msgspec.DecodeError as error:
        raise AdvisorError(f"the history server's list of jobs cannot be read: {error}") from None
    if not isinstance(found, _Jobs):
        return []
    listed = found.job if isinstance(found.job, list) else [found.job]
    return [job for job in listed if JOB_ID.fullmatch(job.id)]


def served(trusted: Server, job: Listed) -> Served:
    found = events(past_job(trusted, job.id))
    account = found.account._replace(
        queue=job.queue,
        seconds=max(0, job.finish_time - job.submit_time) / 1000,
        master_seconds=found.account.seconds,
    )
    return Served(found._replace(submitted_ms=job.submit_time, account=account), conf(trusted, job.id))


def past_job(trusted: Server, job_id: str) -> PastJob:
    try:
        return trusted.ask(AskHistory(job_id=job_id, max_tasks=ending.MAX_TASKS), PastJob)
    except FailedError as failed:
        said = failed.root_message.partition("\n")[0]
        raise AdvisorError(f"no history of {job_id}: {said}; check the id, or give its .jhist file") from None


def events(past: PastJob) -> jhist.Events:
    kinds = [task.kind for task in past.end.tasks]
    account = ending.from_shim(past.end, max(0, past.finish_ms - past.start_ms) / 1000)
    return jhist.Events(
        name=past.name,
        user=past.user,
        submitted_ms=past.start_ms,
        maps=kinds.count(TaskKind.MAP) or account.counters.get("TOTAL_LAUNCHED_MAPS", 0),
        reducers=kinds.count(TaskKind.REDUCE) or account.counters.get("TOTAL_LAUNCHED_REDUCES", 0),
        account=account,
    )


def conf(trusted: Server, job_id: str) -> job_conf.Conf:
    return job_conf.read(_page(trusted, f"{JOBS}/{job_id}/conf", "application/xml"), f"the settings of {job_id}")


def _page(trusted: Server, path: str, media_type: str) -> bytes:
    try:
        return trusted.ask(AskWeb(path=path, media_type=media_type, max_bytes=job_conf.MAX_BYTES), WebPage).content
    except FailedError as failed:
        raise AdvisorError(f"the history server did not answer: {failed.root_message.partition('\n')[0]}") from None
