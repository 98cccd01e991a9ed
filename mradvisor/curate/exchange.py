"""Writes references as JSON, and reads them back. An import is foreign data, so all of it is checked first."""

import codecs
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import astuple, replace
from sqlite_utils import Database

from mradvisor import bounded
from mradvisor.model.errors import AdvisorError
from mradvisor.model.profile import COUNTERS, MAX_POINTS, Profile
from mradvisor.model.record import Record
from mradvisor.model.reference import MAX_NOTE_LENGTH, Reference
from mradvisor.store import references

MAX_BYTES = 256 << 20
# For a pipe, whose writer may be an export on another host.
MAX_SECONDS = 30
# So much of a file is checked as it arrives, which refuses most endless streams at once, however slow they are.
BEGINNING_BYTES, CHECKED_BYTES = 16 << 10, 8 << 20
MAX_SETS = 16
MAX_NUMBER = 1e15


class Export(Record, frozen=True, kw_only=True):
    about: str = ""
    format: Literal[1]
    references: tuple[Reference, ...]


def document(found: Sequence[Reference]) -> str:
    """Write an export, with each reference on a line of its own."""
    export = Export(about="Written by mradvisor", format=1, references=tuple(map(_as_anyones, found)))
    one_line = msgspec.json.encode(export).decode()
    return one_line.replace('{"name":', '\n{"name":') + "\n"


def _as_anyones(reference: Reference) -> Reference:
    return replace(reference, shipped=False, shared=False, learned=False)


def read(file: Path) -> tuple[Reference, ...]:
    """Read an export from a file or a pipe, and refuse all of it if any part is unsound."""
    try:
        found = msgspec.json.decode(_content(file), type=Export).references
    except bounded.LimitError as error:
        raise _refusal(file, str(error)) from None
    except RecursionError:
        raise _refusal(file, "it is nested too deeply") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise _refusal(file, f"{error}; it must be UTF-8 JSON as `mradvisor db export` writes it") from None
    for name, times in Counter(reference.name for reference in found).items():
        if times > 1:
            raise _refusal(file, f"it has {times} references named {name!r}")
    for reference in found:
        if key := fault(reference):
            raise _refusal(file, f"{key} of {reference.name!r} is out of bounds")
    return tuple(map(_as_anyones, found))


def _refusal(file: Path, problem: str) -> AdvisorError:
    return AdvisorError(f"nothing was imported from {file}: {bounded.shortened(problem)}")


def _content(file: Path) -> bytearray:
    content = bytearray()
    checked_bytes = 0
    for piece in bounded.pieces(file, MAX_BYTES, MAX_SECONDS):
        content += piece
        # Past its first few kilobytes it is checked each time it has doubled, which keeps the work linear.
        if checked_bytes < BEGINNING_BYTES or 2 * checked_bytes <= len(content) <= CHECKED_BYTES:
            _check_beginning(bytes(content))
            checked_bytes = len(content)
    if content.startswith(codecs.BOM_UTF8):
        del content[: len(codecs.BOM_UTF8)]
    if not content:
        raise ValueError("it is empty")
    return content


def _check_beginning(beginning: bytes) -> None:
    """Raise an error if no export can begin like this."""
    if len(beginning) >= BEGINNING_BYTES and beginning.isspace():
        raise ValueError(f"its first {BEGINNING_BYTES >> 10} KB are blank")
    text = codecs.getincrementaldecoder("utf-8-sig")().decode(beginning)
    # A number that is cut short, such as `1.`, would count as malformed.
    text = text.rstrip("0123456789.eE+-")
    try:
        msgspec.json.decode(text, type=Export)
    except msgspec.DecodeError as error:
        if str(error) != "Input data was truncated":
            raise


def fault(reference: Reference) -> str | None:
    """Name a key whose value matching could not work with. The settings' bounds are in their type."""
    sets = reference.profile.sets
    for index, measured in enumerate(sets):
        if not 0 < len(measured.series.mean) == len(measured.series.deviation) <= MAX_POINTS:
            return f"profile.sets[{index}].series"
    distinct_configs = {measured.config for measured in sets}
    if not 0 < len(sets) == len(distinct_configs) <= MAX_SETS:
        return "profile.sets"
    for key in "note", "measured_on", "recorded_at", "hadoop_version":
        if len(getattr(reference, key)) > MAX_NOTE_LENGTH:
            return key
    for key, numbers in _numbers(reference.profile):
        if not all(0 <= number <= MAX_NUMBER for number in numbers):
            return f"profile.{key}"
    return None


def _numbers(profile: Profile) -> Iterator[tuple[str, Sequence[float]]]:
    """Give the numbers that are computed with, by their keys."""
    yield "flow", astuple(profile.flow)
    yield "costs", astuple(profile.costs)
    # Costs are divided by it.
    yield "yardstick_seconds", [1 / profile.yardstick_seconds if profile.yardstick_seconds else math.inf]
    for index, measured in enumerate(profile.sets):
        yield f"sets[{index}].series", measured.series.mean + measured.series.deviation
        yield f"sets[{index}]", [measured.cpu_seconds, measured.record_bytes]
        config = measured.config
        yield f"sets[{index}].config", [config.maps, config.reducers, config.split_kb, config.sort_mb]
        for name in COUNTERS:
            yield f"sets[{index}].counters.{name}", [measured.counters.get(name, -1)]


def merge(db: Database, found: Sequence[Reference], *, overwrite: bool) -> int:
    """Store the references, and count those that were new or different."""
    new = 0
    for reference in found:
        here = references.find(db, reference.name)
        if here and _as_anyones(replace(here, retired=reference.retired)) == reference:
            references.retire(db, reference.name, retired=reference.retired)
            continue
        # One that we shipped is nobody's work, and gives way.
        gives_way = here is not None and here.shipped
        references.check_name(db, reference.name, overwrite=overwrite or gives_way)
        references.put(db, reference)
        new += 1
    return new
