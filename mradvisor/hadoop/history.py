"""Reads the execution of a job that has left a history, from its file or by its id."""

import contextlib
import datetime
import re
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor.hadoop import executions, files, history_server, host, jhist, job_conf, setup, shim
from mradvisor.hadoop.job_conf import Conf
from mradvisor.model import counters, settings
from mradvisor.model.errors import AdvisorError
from mradvisor.model.execution import Execution, Setup
from mradvisor.model.job import Job
from mradvisor.model.record import MB
from mradvisor.model.setting import SIZE

INPUT_FILES = "mapreduce.input.fileinputformat.numinputfiles"
INPUT_PATHS = "mapreduce.input.fileinputformat.inputdir"
PLAIN_FILE = re.compile(r"\.(txt|csv|tsv|log|json|seq|avro|parquet|orc|bz2)$")
# FileInputFormat lets a file's last split be this much larger.
SPLIT_SLOP = 1.1
# All that is known of a job's settings without its _conf.xml.
ON_YARN = Job(values={settings.FRAMEWORK: "yarn"}, chosen=frozenset(), final=frozenset(), splits=(), block_bytes=0)


class History(NamedTuple):
    execution: Execution
    submitted_at: str
    has_settings: bool
    """Whether the job's _conf.xml was found."""
    profile: str = ""
    """The reference that a probed job carries, as it stands there."""


def of_file(hadoop: Callable[[], list[str]], name: str) -> History:
    """Read a .jhist file, and the job's configuration if that lies beside it."""
    if files.is_uri(name):
        with host.start(hadoop(), shim.build(hadoop())) as trusted:
            events = jhist.read(files.opened(trusted, name, jhist.MAX_BYTES), name)
            folder = name.rpartition("/")[0]
            return assembled(events, _remote_conf(trusted, f"{folder}/{events.account.job_id}_conf.xml"))
    with checked(Path(name), jhist.MAX_BYTES).open("rb") as file:
        events = jhist.read(file, name)
    return assembled(events, _local_conf(Path(name).parent, events.account.job_id))


def of_job(hadoop: list[str], job_id: str) -> History:
    with host.start(hadoop, shim.build(hadoop)) as trusted:
        past = history_server.past_job(trusted, job_id)
        conf = _remote_conf(trusted, past.conf_file) if past.conf_file else None
        if not conf:
            with contextlib.suppress(AdvisorError):
                conf = history_server.conf(trusted, job_id)
        if past.history_file:
            # The file has more, but on most clusters only the history server may read it.
            with contextlib.suppress(AdvisorError):
                file = files.opened(trusted, past.history_file, jhist.MAX_BYTES)
                return assembled(jhist.read(file, job_id), conf)
        return assembled(history_server.events(trusted, past), conf)


def checked(file: Path, limit: int) -> Path:
    if not file.exists():
        raise AdvisorError(f"there is no file {file}; for one on HDFS, begin its name with hdfs://")
    if not file.is_file():
        raise AdvisorError(f"{file} is not a regular file")
    if file.stat().st_size > limit:
        raise AdvisorError(f"{file} is larger than the limit of {limit >> 20:,} MB")
    return file


def _local_conf(folder: Path, job_id: str) -> Conf | None:
    # While its master runs, a job's files have the attempt's number in their names.
    for file in folder.glob("job_*_conf.xml"):
        if file.name.startswith(f"{job_id}_"):
            return job_conf.read(checked(file, job_conf.MAX_BYTES).read_bytes(), str(file))
    return None


def _remote_conf(trusted: host.Host, uri: str) -> Conf | None:
    with contextlib.suppress(AdvisorError):
        return job_conf.read(files.opened(trusted, uri, job_conf.MAX_BYTES).read(), uri)
    return None


def assembled(events: jhist.Events, conf: Conf | None) -> History:
    job, changed, note = conf or Conf(ON_YARN)
    # Only YARN leaves histories.
    values = job.values | ON_YARN.values | {"mapreduce.job.name": events.name}
    if not job.text(settings.REDUCERS).isdecimal():  # It may be a ${variable}. The events have the number.
        values.pop(settings.REDUCERS, None)
    job = replace(job, values=values, user=events.user or job.text("mapreduce.job.user.name"))
    cache_bytes = sum(setup.count_in(size) for name in setup.CACHES for size in job.items(f"{name}.filesizes"))
    execution = executions.ended(executions.of_job(job, (), cache_bytes), events.account)
    reducers = execution.reducers if settings.REDUCERS in changed else events.reducers
    execution = _with_input(replace(execution, reducers=reducers, changed=changed, note=note), job, events)
    try:
        submitted = datetime.datetime.fromtimestamp(events.submitted_ms / 1000).astimezone()
    except ValueError, OverflowError, OSError:
        raise AdvisorError(f"the history of {events.account.job_id[:40]} is damaged: its time is no date") from None
    return History(
        execution=execution if conf else replace(execution, engine=None, setup=Setup(values=ON_YARN.values)),
        submitted_at=submitted.isoformat(timespec="seconds"),
        has_settings=conf is not None,
        profile=job.text(settings.PROFILE),
    )


def _with_input(execution: Execution, job: Job, events: jhist.Events) -> Execution:
    """Fill in what a live job's splits would have told."""
    read_bytes = [counters.bytes_read(task.counters) for task in events.account.tasks if task.kind == "map"]
    totals = execution.outcome.counters if execution.outcome else {}
    input_bytes = totals.get("BYTES_READ") or sum(read_bytes) or counters.bytes_read(totals)
    file_count = setup.count_in(job.text(INPUT_FILES))
    execution = replace(
        execution,
        input_bytes=(execution.note and execution.note.input_bytes) or execution.input_bytes or input_bytes,
        maps=events.maps,
        setup=replace(execution.setup, files=file_count),
    )
    splitting = setup.splitting(job, has_files=bool(file_count or totals.get("BYTES_READ")), has_whole=False)
    were_cut_by_us = execution.note and execution.note.shape and execution.note.shape.maps
    if splitting != "sized" or were_cut_by_us or not events.maps:
        return replace(execution, setup=replace(execution.setup, splitting=splitting))
    most_bytes = max(read_bytes, default=0) or input_bytes // events.maps
    return replace(execution, setup=_with_whole_files(execution, job, most_bytes, read_bytes))


def _with_whole_files(execution: Execution, job: Job, most_bytes: int, read_bytes: list[int]) -> Setup:
    """A history names no split. So a file that cannot be cut shows only by a map that read more than a split holds."""
    own, paths = execution.as_job(tuned=False), job.items(INPUT_PATHS)
    split_bytes = max(own.number(settings.MIN_SPLIT), min(own.number_or(settings.MAX_SPLIT, 1e18), _block_bytes(job)))
    is_one_a_file = execution.setup.files == execution.maps
    stands_out = bool(read_bytes) and most_bytes > 2 * statistics.median_low(read_bytes)
    is_too_large = most_bytes > SPLIT_SLOP * split_bytes and (is_one_a_file or (stands_out and execution.setup.files))
    if is_too_large or any(map(setup.COMPRESSED_WHOLE.search, paths)):
        return replace(execution.setup, splitting="whole", unsplittable_bytes=most_bytes)
    is_unsure = is_one_a_file and not (paths and all(map(PLAIN_FILE.search, paths)))
    return replace(execution.setup, splitting="unsure" if is_unsure else "sized")


def _block_bytes(job: Job) -> int:
    text = job.text("dfs.blocksize").lower()
    if size := SIZE.fullmatch(text):
        return setup.count_in(size[1]) << 10 * " kmg".index(size[2])
    return setup.count_in(text) or 128 * MB
