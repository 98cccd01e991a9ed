"""A job's history file and its configuration in, the job and its outcome out.

The format is EventWriter's: a line that names the encoding, a line with the Avro schema, then bare events.
"""

import contextlib
import io
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple
from xml.etree import ElementTree

import fastavro

from mradvisor.hadoop import describe, ending
from mradvisor.model.errors import AdvisorError
from mradvisor.model.job import Job
from mradvisor.model.outcome import Outcome

MAX_BYTES, MAX_CONF_BYTES, MAX_LINE_BYTES = 2 << 30, 64 << 20, 64 << 20
ENDS = {"JOB_FINISHED": "SUCCEEDED", "JOB_FAILED": "FAILED", "JOB_KILLED": "KILLED", "JOB_ERROR": "FAILED"}
Event = dict[str, Any]


class History(NamedTuple):
    name: str
    submitted_ms: int
    maps: int
    reducers: int
    outcome: Outcome


def read(file: BinaryIO, name: str) -> History:
    """A file that was cut short, as a running job's is, reads as far as it goes."""
    try:
        return _summarize(_events(file, name))
    except AdvisorError:
        raise
    except Exception as error:  # Damaged bytes can make the decoder, or our reading of its events, raise anything.
        raise AdvisorError(f"{name} is damaged, or not a job's history: {type(error).__name__}: {error}") from None


def _events(file: BinaryIO, name: str) -> Iterator[tuple[str, Event]]:
    encoding = file.readline(100).decode("utf-8-sig", "replace").strip()
    if encoding not in ("Avro-Binary", "Avro-Json"):
        raise AdvisorError(f"{name} is not a .jhist file: its first line is not Avro-Binary or Avro-Json")
    schema = file.readline(MAX_LINE_BYTES)
    if encoding == "Avro-Json":
        for line in iter(lambda: file.readline(MAX_LINE_BYTES), b""):
            if line.strip() and (line.endswith(b"\n") or line.rstrip().endswith(b"}}}")):
                event = json.loads(line, object_hook=_without_union)
                if "event" in event:  # Blank lines may have come between the first line and the schema.
                    yield event["type"], event["event"]
        return
    parsed = fastavro.parse_schema(json.loads(schema))
    with contextlib.suppress(EOFError):
        while True:
            record: Any = fastavro.schemaless_reader(file, parsed, None)
            yield record["type"], record["event"]


def _without_union(value: Event) -> Any:
    """Avro's JSON wraps a union's value in its type's name: {"string": "x"}."""
    name = next(iter(value), "")
    return value[name] if len(value) == 1 and (name == "string" or name.startswith("org.apache.")) else value


def _counters(counters: Event | None) -> dict[str, int]:
    groups = (group for group in (counters or {}).get("groups", ()) if describe.is_hadoop_counter(group["name"]))
    return {count["name"]: count["value"] for group in groups for count in group["counts"]}


def _summarize(events: Iterator[tuple[str, Event]]) -> History:
    job: Event = {}
    starts: dict[str, Any] = {}
    state, tasks, diagnostics = "RUNNING", {}, set()
    for kind, event in events:
        if kind.startswith("JOB_"):
            job |= event
            state = ENDS.get(kind, state)
        elif kind.endswith("_ATTEMPT_STARTED"):
            starts[event["attemptId"]] = event["startTime"]
        elif kind in ("MAP_ATTEMPT_FINISHED", "REDUCE_ATTEMPT_FINISHED"):
            tasks[event["taskid"]] = ending.TaskRun(
                event["taskType"].lower(),
                starts.get(event["attemptId"]) or event["finishTime"],
                event["finishTime"],
                _counters(event["counters"]),
                event.get("shuffleFinishTime"),
            )
        elif kind.endswith(("_ATTEMPT_FAILED", "_ATTEMPT_KILLED")):
            diagnostics.add((event["taskType"].lower(), event["error"]))
    if "jobName" not in job:
        raise ValueError("it has no JOB_SUBMITTED event")
    totals: Counter[str] = Counter()
    for task in () if "totalCounters" in job else tasks.values():  # Only a job that succeeded has totals.
        totals.update(task.counters)
    found = Outcome(
        state=state,
        job_id=job["jobid"],
        seconds=(job["finishTime"] - job["submitTime"]) / 1000 if "finishTime" in job else None,
        maps=job.get("totalMaps"),
        uber=job.get("uberized", False),
        counters=_counters(job.get("totalCounters")) or dict(totals),
    )
    outcome = ending.with_tasks(
        found, list(tasks.values()), [*sorted(diagnostics), ("master", job.get("diagnostics") or "")]
    )
    return History(job["jobName"], job["submitTime"], job.get("totalMaps", 0), job.get("totalReduces", 0), outcome)


def configuration(xml: bytes, name: str) -> Job:
    """From the job's _conf.xml, which Hadoop wrote: flat, and with each value's sources, the latest last."""
    try:
        properties = ElementTree.parse(io.BytesIO(xml)).findall("property")
    except ElementTree.ParseError as error:
        raise AdvisorError(f"{name} is damaged: {error}; move it away to read the history without it") from None
    named = {each.findtext("name", "").strip(): each for each in properties}

    def is_chosen(each: ElementTree.Element) -> bool:
        sources = [
            source.text or "" for source in each.findall("source") if not (source.text or "").endswith("job.xml")
        ]
        return bool(sources) and not describe.SITE_FILE.fullmatch(sources[-1])

    return Job(
        values={key: each.findtext("value", "") for key, each in named.items()},
        chosen=frozenset(key for key, each in named.items() if is_chosen(each)),
        final=frozenset(key for key, each in named.items() if each.findtext("final") == "true"),
        splits=(),
        block_bytes=0,
    )
