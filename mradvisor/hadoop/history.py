"""Reads the execution of a job that has left a history, from its file or by its id."""

import contextlib
import datetime
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor.hadoop import ending, executions, files, host, jhist, shim
from mradvisor.hadoop.frames import FailedError
from mradvisor.hadoop.messages.hook import TaskKind
from mradvisor.hadoop.messages.host import AskHistory, PastJob
from mradvisor.model import settings
from mradvisor.model.errors import AdvisorError
from mradvisor.model.execution import Execution, Setup
from mradvisor.model.job import Job

# The input format's own count. The file systems' counts include the job's other reads.
INPUT_BYTES = "BYTES_READ"
CACHED_SIZES = "mapreduce.job.cache.files.filesizes", "mapreduce.job.cache.archives.filesizes"
INPUT_FILES = "mapreduce.input.fileinputformat.numinputfiles"
# All that is known of a job's settings without its _conf.xml.
ON_YARN = Job(values={settings.FRAMEWORK: "yarn"}, chosen=frozenset(), final=frozenset(), splits=(), block_bytes=0)


class History(NamedTuple):
    execution: Execution
    submitted_at: str
    has_settings: bool
    """Whether the job's _conf.xml was found."""


def of_file(hadoop: Callable[[], list[str]], name: str) -> History:
    """Read a .jhist file, and the job's configuration if that lies beside it."""
    if re.match(r"\w+://", name):
        with host.start(hadoop(), shim.build(hadoop())) as trusted:
            events = jhist.read(files.opened(trusted, name, jhist.MAX_BYTES), name)
            folder = name.rpartition("/")[0]
            return _history(events, _remote_conf(trusted, f"{folder}/{events.account.job_id}_conf.xml"))
    with _checked(Path(name), jhist.MAX_BYTES).open("rb") as file:
        events = jhist.read(file, name)
    return _history(events, _local_conf(Path(name).parent, events.account.job_id))


def of_job(hadoop: list[str], job_id: str) -> History:
    with host.start(hadoop, shim.build(hadoop)) as trusted:
        try:
            past = trusted.ask(AskHistory(job_id=job_id, max_tasks=ending.MAX_TASKS), PastJob)
        except FailedError as failed:
            said = failed.root_message.partition("\n")[0]
            raise AdvisorError(f"no history of {job_id}: {said}; check the id, or give its .jhist file") from None
        conf = _remote_conf(trusted, past.conf_file) if past.conf_file else None
        if past.history_file:
            # The file has more, but on most clusters only the history server may read it.
            with contextlib.suppress(AdvisorError):
                file = files.opened(trusted, past.history_file, jhist.MAX_BYTES)
                return _history(jhist.read(file, job_id), conf)
    kinds = [task.kind for task in past.end.tasks]
    events = jhist.Events(
        name=past.name,
        user=past.user,
        submitted_ms=past.start_ms,
        maps=kinds.count(TaskKind.MAP),
        reducers=kinds.count(TaskKind.REDUCE),
        account=ending.from_shim(past.end, max(0, past.finish_ms - past.start_ms) / 1000),
    )
    return _history(events, conf)


def _checked(file: Path, limit: int) -> Path:
    if not file.exists():
        raise AdvisorError(f"there is no file {file}; for one on HDFS, begin its name with hdfs://")
    if not file.is_file():
        raise AdvisorError(f"{file} is not a regular file")
    if file.stat().st_size > limit:
        raise AdvisorError(f"{file} is larger than the limit of {limit >> 20:,} MB")
    return file


def _local_conf(folder: Path, job_id: str) -> Job | None:
    # While its master runs, a job's files have the attempt's number in their names.
    for file in folder.glob("job_*_conf.xml"):
        if file.name.startswith(f"{job_id}_"):
            return jhist.configuration(_checked(file, jhist.MAX_CONF_BYTES).read_bytes(), str(file))
    return None


def _remote_conf(trusted: host.Host, uri: str) -> Job | None:
    with contextlib.suppress(AdvisorError):
        return jhist.configuration(files.opened(trusted, uri, jhist.MAX_CONF_BYTES).read(), uri)
    return None


def _history(events: jhist.Events, conf: Job | None) -> History:
    job = conf or ON_YARN
    values = job.values | {"mapreduce.job.name": events.name}
    if not job.text(settings.REDUCERS).isdecimal():  # It may be a ${variable}. The events have the number.
        values.pop(settings.REDUCERS, None)
    job = replace(job, values=values, user=events.user or job.text("mapreduce.job.user.name"))
    cache_bytes = sum(int(size) for name in CACHED_SIZES for size in job.items(name) if size.isdecimal())
    execution = executions.ended(executions.of_job(job, (), cache_bytes), events.account)
    execution = _with_input(replace(execution, reducers=events.reducers), job, events.maps)
    submitted = datetime.datetime.fromtimestamp(events.submitted_ms / 1000).astimezone()
    return History(
        execution=execution if conf else replace(execution, engine=None, setup=Setup(values=ON_YARN.values)),
        submitted_at=submitted.isoformat(timespec="seconds"),
        has_settings=conf is not None,
    )


def _with_input(execution: Execution, job: Job, maps: int) -> Execution:
    """Fill in what a live job's splits would have told."""
    input_bytes = execution.outcome.counters.get(INPUT_BYTES, 0) if execution.outcome else 0
    file_count = int(job.text(INPUT_FILES)) if job.text(INPUT_FILES).isdecimal() else 0
    setup = replace(execution.setup, files=file_count)
    # No file was split, and nobody asked for that. The largest is at least the mean.
    if file_count == maps > 0 and settings.MIN_SPLIT not in setup.chosen:
        setup = replace(setup, unsplittable_bytes=input_bytes // file_count)
    return replace(execution, input_bytes=input_bytes, maps=maps, setup=setup)
