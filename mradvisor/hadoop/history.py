"""A history file's name, or a job's id, in; that job as a run with no advice out."""

import contextlib
import datetime
import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from mradvisor.hadoop import ending, files, host, jhist, setup, shim
from mradvisor.hadoop.channel import Message
from mradvisor.model import settings
from mradvisor.model.advice import Advice, Run
from mradvisor.model.errors import AdvisorError
from mradvisor.model.job import Job
from mradvisor.model.outcome import Setup

NOTE = "mradvisor did not launch this job. `mradvisor advise` with its command gives tuned settings too."
NO_CONF = " Its _conf.xml was not found, so the findings take Hadoop's defaults for its settings."
# The input format's own count. The file systems' counts include the job's other reads.
INPUT_BYTES = "BYTES_READ"


def of_file(hadoop: Callable[[], list[str]], name: str) -> Run:
    """The job's configuration is looked for beside it."""
    if re.match(r"\w+://", name):
        with host.start(hadoop(), shim.build(hadoop())) as trusted:
            history = jhist.read(files.opened(trusted, name, jhist.MAX_BYTES), name)
            return _run(history, _remote_conf(trusted, f"{name.rpartition('/')[0]}/{history.outcome.job_id}_conf.xml"))
    with _checked(Path(name), jhist.MAX_BYTES).open("rb") as file:
        history = jhist.read(file, name)
    # While its master runs, a job's files have the attempt's number in their names.
    beside = (
        each for each in Path(name).parent.glob("job_*_conf.xml") if each.name.startswith(history.outcome.job_id + "_")
    )
    confs = (jhist.configuration(_checked(each, jhist.MAX_CONF_BYTES).read_bytes(), str(each)) for each in beside)
    return _run(history, next(confs, None))


def _checked(file: Path, limit: int) -> Path:
    if not file.is_file():
        raise AdvisorError(f"there is no file {file}; for one on HDFS, begin its name with hdfs://")
    if file.stat().st_size > limit:
        raise AdvisorError(f"{file} is larger than the limit of {limit >> 20:,} MB")
    return file


def of_job(hadoop: list[str], job_id: str) -> Run:
    with host.start(hadoop, shim.build(hadoop)) as trusted:
        report = trusted.ask(Message.of("history", {"id": job_id}))
        if report.op == "failed":
            said = report.all("message")[-1].partition("\n")[0]
            raise AdvisorError(f"no history of {job_id}: {said}; check the id, or give its .jhist file")
        conf = _remote_conf(trusted, report.text("conf_file"))
        # The file has more, but on most clusters only the history server may read it.
        with contextlib.suppress(AdvisorError):
            return _run(jhist.read(files.opened(trusted, report.text("history_file"), jhist.MAX_BYTES), job_id), conf)
    outcome = ending.from_shim(report, max(0, report.number("finish") - report.number("start")) / 1000)
    kinds = report.all("task.type")
    return _run(
        jhist.History(report.text("name"), report.number("start"), kinds.count("MAP"), kinds.count("REDUCE"), outcome),
        conf,
    )


def _remote_conf(trusted: host.Host, uri: str) -> Job | None:
    with contextlib.suppress(AdvisorError):
        return jhist.configuration(files.opened(trusted, uri, jhist.MAX_CONF_BYTES).read(), uri)
    return None


def _run(history: jhist.History, conf: Job | None) -> Run:
    kept = Setup(values={"mapreduce.framework.name": "yarn"})
    if conf:
        sizes = (size for kind in ("files", "archives") for size in conf.items(f"mapreduce.job.cache.{kind}.filesizes"))
        kept = setup.of(conf, (), sum(int(size) for size in sizes if size.isdecimal()))
        count = conf.text("mapreduce.input.fileinputformat.numinputfiles")
        kept = replace(kept, files=int(count) if count.isdecimal() else 0)
    input_bytes = history.outcome.counters.get(INPUT_BYTES, 0)
    # No file was split, and nobody asked for that. The largest is at least the mean.
    if kept.files == history.maps > 0 and settings.MIN_SPLIT not in kept.chosen:
        kept = replace(kept, unsplittable_bytes=input_bytes // kept.files)
    advice = Advice(
        name=history.name,
        fingerprint="",
        input_bytes=input_bytes,
        maps_before=history.maps,
        maps=history.maps,
        reducers=history.reducers,
        setup=kept,
        outcome=history.outcome,
    )
    started = datetime.datetime.fromtimestamp(history.submitted_ms / 1000).astimezone().isoformat(timespec="seconds")
    return Run(id=None, started_at=started, jobs=(advice,), note=NOTE + ("" if conf else NO_CONF))
