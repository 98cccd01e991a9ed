"""Decodes the events of a history file.

The format is EventWriter's: a line that names the encoding, a line with the Avro schema, then bare events.
"""

import functools
import io
from collections.abc import Container, Iterator
from typing import Any

import msgspec

from mradvisor.hadoop import avro, describe
from mradvisor.model.errors import AdvisorError

MAX_LINE_BYTES, WINDOW_BYTES = 64 << 20, 1 << 20
Event = dict[str, Any]
type File = io.BufferedReader[Any]


class _Line(msgspec.Struct):
    type: str = ""
    event: msgspec.Raw = msgspec.Raw()


def read(file: File, name: str, unwanted: Container[str] = ()) -> Iterator[tuple[str, Event]]:
    """Give each event with its kind. A file that was cut short, as a running job's is, is read as far as it goes."""
    encoding = file.readline(100).decode("utf-8-sig", "replace").strip()
    if encoding not in ("Avro-Binary", "Avro-Json"):
        raise AdvisorError(f"{name} is not a .jhist file: its first line is not Avro-Binary or Avro-Json")
    schema = file.readline(MAX_LINE_BYTES)
    return _of_json(file, unwanted) if encoding == "Avro-Json" else _of_binary(file, _reader(schema), unwanted)


def _of_json(file: File, unwanted: Container[str]) -> Iterator[tuple[str, Event]]:
    decoder = msgspec.json.Decoder(_Line)
    for text in iter(lambda: file.readline(MAX_LINE_BYTES), b""):
        if text.isspace() or not (text.endswith(b"\n") or text.rstrip().endswith(b"}}}")):
            continue
        line = decoder.decode(text)
        # Blank lines may have come between the first line and the schema, which has no event.
        if line.event and line.type not in unwanted:
            event = _without_union(msgspec.json.decode(line.event))
            yield line.type, {field: _without_union(value) for field, value in event.items()}


def _without_union(value: Any) -> Any:
    """Unwrap a union's value, which Avro's JSON puts under its type's name: {"string": "x"}."""
    if isinstance(value, dict) and len(value) == 1:
        [name] = value
        if name == "string" or name.startswith("org.apache."):
            return value[name]
    return value


@functools.lru_cache(maxsize=4)
def _reader(schema: bytes) -> avro.Reader:
    return avro.reader_of(msgspec.json.decode(schema))


def _of_binary(file: File, reader: avro.Reader, unwanted: Container[str]) -> Iterator[tuple[str, Event]]:
    window, at = b"", 0
    while True:
        try:
            record, at = reader(window, at)
        except IndexError:  # The event goes on past the window.
            rest = window[at:]
            if len(rest) > MAX_LINE_BYTES:
                raise ValueError("an event is too long") from None
            if not (more := file.read(max(WINDOW_BYTES, len(rest)))):
                return
            window, at = rest + more, 0
        else:
            if record["type"] not in unwanted:
                yield record["type"], record["event"]


def counters_of(counters: Event | None) -> dict[str, int]:
    """Give Hadoop's own. A binary file's come as a dictionary for each group, and a JSON file's as a list."""
    found: dict[str, int] = {}
    for group in (counters or {}).get("groups", ()):
        if describe.is_hadoop_counter(group["name"]):
            counts = group["counts"]
            found |= counts if isinstance(counts, dict) else {count["name"]: count["value"] for count in counts}
    return found
