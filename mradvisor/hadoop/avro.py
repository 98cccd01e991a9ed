"""Decodes the Avro of a history file, by functions that are made from its schema.

fastavro takes much longer, since it makes a record with two strings of each counter, and those are nine tenths
of a history. Here a list of counters is one dictionary, and a list of numbers is passed over. A test holds the rest
against fastavro.

Each function takes the bytes and a position, and gives a value and the next position. It raises IndexError if the
bytes end too soon.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

Reader = Callable[[bytes, int], tuple[Any, int]]
COUNTER_FIELDS = [("name", "string"), ("displayName", "string"), ("value", "long")]
# A long has no more bytes than this, of seven bits each.
MOST_BYTES = 10
# A size under 64 is one byte, of twice its value, which has neither of these bits.
NOT_SHORT = 0x81


def _long(data: bytes, at: int) -> tuple[int, int]:
    zigzag = data[at]
    if zigzag < 0x80:
        return (zigzag >> 1) ^ -(zigzag & 1), at + 1
    zigzag = 0
    for index in range(MOST_BYTES):
        byte = data[at + index]
        zigzag |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return (zigzag >> 1) ^ -(zigzag & 1), at + index + 1
    raise ValueError("a number is too long")


def _string(data: bytes, at: int) -> tuple[str, int]:
    size = data[at]
    size, at = _long(data, at) if size & NOT_SHORT else (size >> 1, at + 1)
    if size < 0:
        raise ValueError("a size is negative")
    if (end := at + size) > len(data):
        raise IndexError
    return data[at:end].decode("utf-8", "replace"), end


def _block(data: bytes, at: int) -> tuple[int, int]:
    """Read the count of a list's next items. One that is negative has their length in bytes after it."""
    count, after = _long(data, at)
    if abs(count) > len(data):
        raise IndexError
    return (count, after) if count >= 0 else (-count, _long(data, after)[1])


def _counters(data: bytes, at: int) -> tuple[dict[str, int], int]:
    """This loop is most of a scan's time. So a short name is read without a call."""
    counters = {}
    count, at = _block(data, at)
    while count:
        for _ in range(count):
            if (size := data[at]) & NOT_SHORT:
                name, at = _string(data, at)
            else:
                name = data[at + 1 : (at := at + 1 + (size >> 1))].decode("ascii", "replace")
            size = data[at]
            at = _string(data, at)[1] if size & NOT_SHORT else at + 1 + (size >> 1)
            counters[name], at = _long(data, at) if data[at] else (0, at + 1)
        count, at = _block(data, at)
    return counters, at


@functools.lru_cache(maxsize=16)
def _numbers(count: int) -> re.Pattern[bytes]:
    return re.compile(rb"(?:[\x80-\xff]*+.){%d}+" % count, re.DOTALL)


def _past_numbers(data: bytes, at: int) -> tuple[None, int]:
    count, at = _block(data, at)
    while count:
        if not (found := _numbers(count).match(data, at)):
            raise IndexError
        count, at = _block(data, found.end())
    return None, at


def _list(item: Reader) -> Reader:
    def read(data: bytes, at: int) -> tuple[list[Any], int]:
        items = []
        count, at = _block(data, at)
        while count:
            for _ in range(count):
                value, after = item(data, at)
                if after == at:
                    raise ValueError("a list's items are empty")
                items.append(value)
                at = after
            count, at = _block(data, at)
        return items, at

    return read


def _record(fields: list[tuple[str, Reader]]) -> Reader:
    def read(data: bytes, at: int) -> tuple[dict[str, Any], int]:
        record = {}
        for name, field in fields:
            record[name], at = field(data, at)
        return record, at

    return read


def _choice(choices: list[Reader]) -> Reader:
    def read(data: bytes, at: int) -> tuple[Any, int]:
        index, at = _long(data, at)
        if not 0 <= index < len(choices):
            raise ValueError("a choice is out of range")
        return choices[index](data, at)

    return read


def _constant(value: object) -> Reader:
    return lambda _, at: (value, at)


def _remembering(reader: Reader) -> Reader:
    """Give the last value again if its bytes come again, as a task's counters do after its attempt's."""
    last_bytes, last_value = b"", None

    def read(data: bytes, at: int) -> tuple[Any, int]:
        nonlocal last_bytes, last_value
        if not (last_bytes and data.startswith(last_bytes, at)):
            last_value, end = reader(data, at)
            last_bytes = data[at:end]
        return last_value, at + len(last_bytes)

    return read


def reader_of(schema: Any) -> Reader:
    named: dict[str, Reader] = {"null": _constant(None), "int": _long, "long": _long, "string": _string}
    named["boolean"] = lambda data, at: (bool(data[at]), at + 1)
    return _reader(schema, named)


def _reader(schema: Any, named: dict[str, Reader]) -> Reader:
    """A map is read as a list of its keys with their values."""
    match schema:
        case str():
            return named[schema.rpartition(".")[2]]
        case list():
            return _choice([_reader(choice, named) for choice in schema])
        case {"type": "array", "items": "int"}:
            return _past_numbers
        case {"type": "array", "items": {"fields": fields}} if _are_a_counters(fields):
            return _counters
        case {"type": "array", "items": items}:
            return _list(_reader(items, named))
        case {"type": "map", "values": values}:
            return _list(_record([("key", _string), ("value", _reader(values, named))]))
        case {"type": "enum", "symbols": symbols}:
            return _choice(list(map(_constant, symbols)))
        case {"type": "record", "name": str(full_name), "fields": fields}:
            name = full_name.rpartition(".")[2]
            read = _record([(field["name"], _reader(field["type"], named)) for field in fields])
            named[name] = _remembering(read) if name == "JhCounters" else read
            return named[name]
    return _reader(schema["type"], named)


def _are_a_counters(fields: list[dict[str, Any]]) -> bool:
    return [(field["name"], field["type"]) for field in fields] == COUNTER_FIELDS
