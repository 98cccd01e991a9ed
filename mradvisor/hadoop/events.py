"""Decodes the events of a history file.

The format is EventWriter's: a line that names the encoding, a line with the Avro schema, then bare events.
"""

import contextlib
import functools
import io
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

import fastavro
import msgspec
from fastavro.types import Schema

from mradvisor.model.errors import AdvisorError

MAX_LINE_BYTES = 64 << 20
Event = dict[str, Any]
type File = io.BufferedReader[Any]


class _Line(msgspec.Struct):
    type: str = ""
    event: msgspec.Raw = msgspec.Raw()


class _Schemas(NamedTuple):
    whole: Schema
    type_only: Schema
    kinds: list[str]


def read(file: File, name: str, unwanted: Container[str] = ()) -> Iterator[tuple[str, Event]]:
    """Give each event with its kind. A file that was cut short, as a running job's is, is read as far as it goes."""
    encoding = file.readline(100).decode("utf-8-sig", "replace").strip()
    if encoding not in ("Avro-Binary", "Avro-Json"):
        raise AdvisorError(f"{name} is not a .jhist file: its first line is not Avro-Binary or Avro-Json")
    schema = file.readline(MAX_LINE_BYTES)
    return _of_json(file, unwanted) if encoding == "Avro-Json" else _of_binary(file, _parsed(schema), unwanted)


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
def _parsed(text: bytes) -> _Schemas:
    schema = msgspec.json.decode(text)
    type_field = schema["fields"][0]
    return _Schemas(
        whole=fastavro.parse_schema(schema),
        type_only=fastavro.parse_schema(schema | {"fields": [type_field]}),
        kinds=type_field["type"]["symbols"],
    )


def _of_binary(file: File, schemas: _Schemas, unwanted: Container[str]) -> Iterator[tuple[str, Event]]:
    with contextlib.suppress(EOFError):
        while ahead := file.peek(1):
            # An event begins with its kind's number, doubled. Passing over one takes a third of the time to decode it.
            if schemas.kinds[ahead[0] // 2] in unwanted:
                fastavro.schemaless_reader(file, schemas.whole, schemas.type_only)
            else:
                record: Any = fastavro.schemaless_reader(file, schemas.whole, None)
                yield record["type"], record["event"]
