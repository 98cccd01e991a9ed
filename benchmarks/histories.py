"""Makes up the history folder of a cluster, laid out and encoded as Hadoop 3.5 does, for tests and for timing a scan.

The events have the fields and the counters of real ones, so that a file of 50 tasks is as large: about 200 KB.
"""

import datetime
import io
import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote_plus
from xml.sax.saxutils import escape

import fastavro

PACKAGE = "org.apache.hadoop.mapreduce"
MB = 1 << 20
ATTEMPT = "taskid attemptId taskType"
SPLITS = "clockSplits:ints cpuUsages:ints vMemKbytes:ints physMemKbytes:ints"
FINISHED = f"finishTime:long hostname port:int rackname state counters:counters {SPLITS}"
# Each kind of event with its fields. One with no type is a string.
RECORDS = {
    "JobSubmitted": "jobid jobName userName submitTime:long jobConfPath jobQueueName",
    "AMStarted": "applicationAttemptId startTime:long containerId nodeManagerHost",
    "JobInited": "jobid launchTime:long totalMaps:int totalReduces:int jobStatus uberized:boolean",
    "TaskStarted": "taskid taskType startTime:long splitLocations",
    "TaskAttemptStarted": f"{ATTEMPT} startTime:long trackerName httpPort:int shufflePort:int containerId locality",
    "MapAttemptFinished": f"{ATTEMPT} taskStatus mapFinishTime:long {FINISHED}",
    "ReduceAttemptFinished": f"{ATTEMPT} taskStatus shuffleFinishTime:long sortFinishTime:long {FINISHED}",
    "TaskAttemptUnsuccessfulCompletion": f"{ATTEMPT} finishTime:long hostname status error",
    "TaskFinished": "taskid taskType finishTime:long status counters:counters successfulAttemptId",
    "TaskFailed": "taskid taskType finishTime:long error status",
    "JobFinished": "jobid finishTime:long totalCounters:counters mapCounters:counters reduceCounters:counters",
    "JobUnsuccessfulCompletion": "jobid finishTime:long jobStatus diagnostics",
}
KINDS = {
    "JOB_SUBMITTED": "JobSubmitted",
    "AM_STARTED": "AMStarted",
    "JOB_INITED": "JobInited",
    "JOB_FINISHED": "JobFinished",
    "JOB_FAILED": "JobUnsuccessfulCompletion",
    **{f"TASK_{end}": f"Task{end.title()}" for end in ("STARTED", "FINISHED", "FAILED")},
    **{f"{task}_ATTEMPT_STARTED": "TaskAttemptStarted" for task in ("MAP", "REDUCE")},
    **{f"{task}_ATTEMPT_FINISHED": f"{task.title()}AttemptFinished" for task in ("MAP", "REDUCE")},
    **{f"{task}_ATTEMPT_FAILED": "TaskAttemptUnsuccessfulCompletion" for task in ("MAP", "REDUCE")},
}
BLANKS = {"string": "", "long": 0, "int": 0, "boolean": False, "ints": [100_000] * 12}
OTHER_COUNTERS = (
    "FILE_BYTES_READ FILE_BYTES_WRITTEN FILE_READ_OPS FILE_LARGE_READ_OPS FILE_WRITE_OPS HDFS_READ_OPS HDFS_WRITE_OPS "
    "HDFS_LARGE_READ_OPS HDFS_BYTES_READ_EC COMBINE_INPUT_RECORDS FAILED_SHUFFLE MERGED_MAP_OUTPUTS "
    "COMMITTED_HEAP_BYTES VIRTUAL_MEMORY_BYTES MAP_VIRTUAL_MEMORY_BYTES_MAX MAP_OUTPUT_MATERIALIZED_BYTES "
    "BAD_ID CONNECTION IO_ERROR WRONG_LENGTH WRONG_MAP WRONG_REDUCE SHUFFLED_MAPS COMBINE_OUTPUT_RECORDS"
)
SITE = {"mapreduce.framework.name": "yarn", "yarn.resourcemanager.address": "master:8032"}
SITE["yarn.scheduler.minimum-allocation-mb"] = "1024"
DEFAULTS = {f"hadoop.made.up.setting.number.{number}.of.a.long.name": number for number in range(1630)}


def _record(name: str, fields: list[tuple[str, object]]) -> dict:
    listed = [{"name": field_name, "type": kind} for field_name, kind in fields]
    return {"type": "record", "name": f"{PACKAGE}.jobhistory.{name}", "fields": listed}


def _fields(record: str) -> list[tuple[str, str]]:
    return [(name, kind or "string") for name, _, kind in (word.partition(":") for word in RECORDS[record].split())]


def _schema() -> dict:
    labels = [("name", "string"), ("displayName", "string")]
    counter = _record("JhCounter", [*labels, ("value", "long")])
    group = _record("JhCounterGroup", [*labels, ("counts", {"type": "array", "items": counter})])
    undefined = [_record("JhCounters", [("name", "string"), ("groups", {"type": "array", "items": group})])]

    def typed(kind: str) -> object:
        if kind == "counters":
            return undefined.pop() if undefined else f"{PACKAGE}.jobhistory.JhCounters"
        return {"type": "array", "items": "int"} if kind == "ints" else kind

    events = [_record(name, [(key, typed(kind)) for key, kind in _fields(name)]) for name in RECORDS]
    return _record("Event", [("type", {"type": "enum", "name": "EventType", "symbols": [*KINDS]}), ("event", events)])


SCHEMA = _schema()
PARSED = fastavro.parse_schema(SCHEMA)


@dataclass
class Run:
    """A run with nothing wrong, unless a field says so."""

    number: int
    submitted: float
    name: str = "nightly"
    user: str = "etl"
    queue: str = "default"
    maps: int = 8
    reducers: int = 2
    map_seconds: float = 100
    container_mb: int = 1024
    peak_mb: int = 600
    map_bytes: int = 128 * MB
    error: str | None = None
    """What its first map fails with, and the job with it."""
    nodes: int = 4
    slow_node: str | None = None
    failing_node: str | None = None
    chosen: dict = field(default_factory=dict)
    site: dict = field(default_factory=dict)

    @property
    def job_id(self) -> str:
        return f"job_1700000000000_{self.number:06}"


def _counters(counts: dict[str, float]) -> dict:
    listed = [
        {"name": name, "displayName": f"{name.lower()} (so far)", "value": round(count)}
        for name, count in counts.items()
    ]
    return {"name": "COUNTERS", "groups": [{"name": f"{PACKAGE}.TaskCounter", "displayName": "", "counts": listed}]}


class _Events:
    def __init__(self, run: Run) -> None:
        self.run, self.listed, self.totals = run, [], {}
        self.begin = self.end = round(run.submitted * 1000) + 5000
        self._draw = random.Random(run.number)
        job = {"jobName": run.name, "userName": run.user, "jobQueueName": f"root.{run.queue}"}
        self._add("JOB_SUBMITTED", submitTime=self.begin - 5000, **job)
        self._add("AM_STARTED", startTime=self.begin - 3000)
        self._add("JOB_INITED", totalMaps=run.maps, totalReduces=run.reducers)
        for task, count in ("MAP", run.maps), ("REDUCE", run.reducers):
            self.begin = self.end
            for number in range(count):
                self._task(task, number)
                if run.error:
                    self._add("JOB_FAILED", finishTime=self.end)
                    return
        totals = _counters(self.totals)
        self._add("JOB_FINISHED", finishTime=self.end, totalCounters=totals, mapCounters=totals, reduceCounters=totals)

    def _add(self, kind: str, **values: object) -> None:
        values["jobid"] = self.run.job_id
        event = {name: values[name] if name in values else BLANKS[type_] for name, type_ in _fields(KINDS[kind])}
        self.listed.append((kind, event))

    def _task(self, task: str, number: int) -> None:
        run, node = self.run, f"node{(number + self.run.number) % self.run.nodes}"
        task_id = f"task{run.job_id[3:]}_{task[0].lower()}_{number:06}"
        common = {"taskid": task_id, "taskType": task, "startTime": self.begin, "attemptId": f"attempt{task_id[4:]}_0"}
        self._add("TASK_STARTED", **common)
        if run.error or node == run.failing_node:
            failed = {"finishTime": self.begin + 10_000, "hostname": node, "error": run.error or "Container exited"}
            self._add(f"{task}_ATTEMPT_STARTED", **common)
            self._add(f"{task}_ATTEMPT_FAILED", **common, **failed)
            self._count({f"NUM_FAILED_{task}S": 1, **self._held(task, 10_000)})
            self.end, node = max(self.end, self.begin + 10_000), "spare"
            if run.error:
                self._add("TASK_FAILED", **common, **failed, status="FAILED")
                return
        seconds = (run.map_seconds if task == "MAP" else 50) * self._draw.uniform(0.95, 1.05)
        held_ms = round(seconds * (2000 if node == run.slow_node else 1000))
        counts = self._counts(task, held_ms)
        finished = {"finishTime": self.begin + held_ms, "hostname": node, "counters": _counters(counts)}
        self._add(f"{task}_ATTEMPT_STARTED", **common)
        self._add(f"{task}_ATTEMPT_FINISHED", **common, **finished, shuffleFinishTime=self.begin + 2000)
        self._add("TASK_FINISHED", **common, **finished)
        self._count(counts | self._held(task, held_ms))
        self.end = max(self.end, self.begin + held_ms)

    def _counts(self, task: str, held_ms: int) -> dict[str, float]:
        run, records = self.run, self.run.map_bytes // 100
        counts = dict.fromkeys(OTHER_COUNTERS.split(), 0) | {"CPU_MILLISECONDS": 0.9 * held_ms}
        counts |= {"PHYSICAL_MEMORY_BYTES": run.peak_mb * MB, "GC_TIME_MILLIS": 0.01 * held_ms}
        if task == "MAP":
            counts |= dict.fromkeys(("BYTES_READ", "HDFS_BYTES_READ", "MAP_OUTPUT_BYTES"), run.map_bytes)
            return counts | dict.fromkeys(("MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "SPILLED_RECORDS"), records)
        share = run.maps / run.reducers
        counts |= dict.fromkeys(("BYTES_WRITTEN", "REDUCE_SHUFFLE_BYTES"), run.map_bytes * share)
        return counts | dict.fromkeys(("REDUCE_INPUT_RECORDS", "REDUCE_INPUT_GROUPS"), records * share)

    def _held(self, task: str, held_ms: int) -> dict[str, float]:
        held = {f"MILLIS_{task}S": held_ms, f"VCORES_MILLIS_{task}S": held_ms, f"TOTAL_LAUNCHED_{task}S": 1}
        return held | {f"MB_MILLIS_{task}S": held_ms * self.run.container_mb}

    def _count(self, counts: dict[str, float]) -> None:
        for name, count in counts.items():
            self.totals[name] = self.totals.get(name, 0) + count


def encoded(events: list[tuple[str, dict]], *, as_json: bool) -> bytes:
    out = io.BytesIO()
    out.write(f"Avro-{'Json' if as_json else 'Binary'}\n{json.dumps(SCHEMA)}\n".encode())
    for kind, event in events:
        record = f"{PACKAGE}.jobhistory.{KINDS[kind]}"
        if as_json:
            out.write(json.dumps({"type": kind, "event": {record: event}}).encode() + b"\n")
        else:
            fastavro.schemaless_writer(out, PARSED, {"type": kind, "event": (record, event)})
    return out.getvalue()


def _properties(values: dict, source: str) -> str:
    return "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value><final>false</final>"
        f"<source>{source}</source><source>job.xml</source></property>\n"
        for name, value in values.items()
    )


DEFAULT_PROPERTIES = _properties(DEFAULTS, "core-default.xml")


def _conf(run: Run) -> str:
    sizes = {f"mapreduce.{task}.memory.mb": run.container_mb for task in ("map", "reduce")}
    chosen = {"mapreduce.job.map.class": "org.example.Map", "mapreduce.job.reduces": run.reducers} | run.chosen
    chosen |= {f"app.setting.{number}": f"/data/{run.number}/{number}" for number in range(40)}
    of_site = {name: value for name, value in (SITE | sizes | run.site).items() if name not in chosen}
    own = _properties(of_site, "mapred-site.xml") + _properties(chosen, "programmatically")
    return f'<?xml version="1.0" encoding="UTF-8"?><configuration>\n{DEFAULT_PROPERTIES}{own}</configuration>'


def write(top: Path, run: Run, *, as_json: bool = False) -> Path:
    """Write the run's two files under the day that it ended, and give the history's."""
    events = _Events(run)
    day = datetime.date.fromtimestamp(events.end / 1000)
    folder = top / f"{day:%Y/%m/%d}/{run.number // 1000:06}"
    folder.mkdir(parents=True, exist_ok=True)
    user, name, queue = (quote_plus(text).replace("-", "%2D")[:50] for text in (run.user, run.name, run.queue))
    submitted, state = round(run.submitted * 1000), "FAILED" if run.error else "SUCCEEDED"
    fields = run.job_id, submitted, user, name, events.end, run.maps, run.reducers, state, queue, submitted
    file = folder / f"{'-'.join(map(str, fields))}.jhist"
    file.write_bytes(encoded(events.listed, as_json=as_json))
    (folder / f"{run.job_id}_conf.xml").write_text(_conf(run))
    return file


ERRORS = "Error: Java heap space", "Timed out after 600 secs", "Error: java.lang.NullPointerException"
WORDS = "sessions", "orders", "clicks", "billing", "inventory", "search index", "fraud scores", "recommendations"


def mixed(number: int, jobs: int, submitted: float, tasks: int = 50) -> Run:
    """Give a run of one of so many recurring jobs, of which some are wasteful and some fail now and then."""
    of_job, of_run = random.Random(number % jobs), random.Random(-number)
    size_mb = of_job.choice([2048, 2048, 4096, 8192])
    own_size = {f"mapreduce.{task}.memory.mb": size_mb for task in ("map", "reduce")} if size_mb > 2048 else {}
    return Run(
        number=number,
        submitted=submitted,
        name=f"{of_job.choice(WORDS)} {number % jobs} for {datetime.date.fromtimestamp(submitted)}",
        user=f"team{of_job.randrange(12)}",
        queue=of_job.choice(["etl", "reports", "adhoc"]),
        maps=tasks - 2,
        map_seconds=of_job.choice([4, 60, 200, 1200]),
        container_mb=size_mb,
        peak_mb=of_job.choice([350, 400, 500, 1500 if own_size else 450]),
        error=of_run.choice(ERRORS) if of_run.random() < 0.03 else None,
        nodes=100,
        slow_node="node7",
        failing_node="node13",
        chosen=own_size,
    )
