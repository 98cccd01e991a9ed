"""Reads the _conf.xml that lies beside a job's history. Hadoop writes it flat, and with each value's sources."""

import contextlib
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

import msgspec
from msgspec.structs import replace

from mradvisor import engines
from mradvisor.hadoop import describe, setup
from mradvisor.model import settings
from mradvisor.model.errors import AdvisorError
from mradvisor.model.job import Job
from mradvisor.model.note import Note
from mradvisor.model.risk import Reach

MAX_BYTES = 64 << 20
OUR_CLASSES = "mradvisor.task."
END = b"</property>"
# A value that is Hadoop's default. What follows its first source is where the configuration has been since.
DEFAULT = re.compile(
    rb"\s*<property>\s*<name>([\w.-]+)</name>\s*<value(?:/>|>[^<]{0,2000}</value>)\s*(?:<final>false</final>\s*)?"
    rb"<source>[\w-]+-default\.xml</source>\s*(?:<source>job\.xml</source>\s*)?"
)
READ_DEFAULTS = re.compile(rb"dfs\.blocksize|mapreduce\.job\.queuename|yarn\.resourcemanager\.(address|hostname)")
# Nine tenths of each file are defaults that nothing here reads. Each is recognised once, and never parsed.
_unread: set[bytes] = set()
MAX_UNREAD = 20_000


class Conf(NamedTuple):
    job: Job
    """As its driver made it."""
    changed: dict[str, str] = {}  # noqa: RUF012 (it is never changed)
    note: Note | None = None
    """What mradvisor did to it, if it was the one to launch it."""


def read(xml: bytes, name: str) -> Conf:
    try:
        elements = ElementTree.parse(io.BytesIO(END.join(_worth_parsing(xml)))).findall("property")
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # The last two are for its encoding.
        problem = re.sub(r": line \d+, column \d+", "", str(error))
        raise AdvisorError(f"{name} is damaged: {problem}; move it away to read the history without it") from None
    properties = {element.findtext("name", "").strip(): element for element in elements}
    sources = {key: _source(element) for key, element in properties.items()}
    chosen = {key: source for key, source in sources.items() if source and not describe.SITE_FILE.fullmatch(source)}
    submitted = Job(
        values={key: element.findtext("value", "") for key, element in properties.items()},
        chosen=frozenset(chosen),
        sources=chosen,
        final=frozenset(key for key, element in properties.items() if element.findtext("final") == "true"),
        splits=(),
        block_bytes=0,
    )
    changed = submitted.items(settings.CHANGED)
    kept = settings.kept(settings.EDITION).intersection(changed) if changed else ()
    return Conf(
        job=engines.interpreted(_before_tuning(submitted, changed)),
        changed={key: setup.kept_value(submitted, key) for key in sorted(kept)},
        note=_note(submitted, changed),
    )


def _worth_parsing(xml: bytes) -> Iterator[bytes]:
    for piece in itertools.filterfalse(_unread.__contains__, xml.split(END)):
        default = DEFAULT.fullmatch(piece)
        if not default or default[1].decode() in settings.TABLE or READ_DEFAULTS.fullmatch(default[1]):
            yield piece
        elif len(_unread) < MAX_UNREAD:
            _unread.add(piece)


def _source(element: ElementTree.Element) -> str:
    """Give the latest from before the submission. The history server adds the file that it has read."""
    for source in reversed(element.findall("source")):
        if source.text and not source.text.endswith("job.xml") and "/job_" not in source.text:
            return source.text
    return ""


def _before_tuning(job: Job, changed: list[str]) -> Job:
    ours = {*changed, *(key for key, value in job.values.items() if value.startswith(OUR_CLASSES))}
    values = {key: value for key, value in job.values.items() if key not in ours}
    values |= {key: job.values[settings.BEFORE + key] for key in ours if settings.BEFORE + key in job.values}
    return replace(job, values=values, chosen=job.chosen - ours)


def _note(job: Job, changed: list[str]) -> Note | None:
    if settings.RUN_ID not in job.values:
        return None
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(job.text(settings.NOTE), type=Note)
    # Releases before 0.7 left only the names.
    reaches = (settings.TUNABLE[name].reach for name in changed if name in settings.TUNABLE)
    return Note(reach=max(reaches, default=Reach.NOTHING))
