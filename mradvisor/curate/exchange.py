"""References to and from a JSON file. An import is someone else's data, so all of it is checked before any is kept."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import astuple, replace
from sqlite_utils import Database

from mradvisor.model.errors import AdvisorError
from mradvisor.model.profile import COUNTERS, MAX_POINTS
from mradvisor.model.record import Record
from mradvisor.model.reference import MAX_NOTE_LENGTH, Reference
from mradvisor.store import references

MAX_BYTES, MAX_SETS, MAX_NUMBER = 256 << 20, 16, 1e15


class Export(Record, frozen=True, kw_only=True):
    about: str = ""
    format: Literal[1]
    references: tuple[Reference, ...]


def document(found: Sequence[Reference]) -> str:
    export = Export(about="Written by mradvisor", format=1, references=tuple(map(_as_anyones, found)))
    return msgspec.json.encode(export).decode().replace('{"name":', '\n{"name":') + "\n"


def _as_anyones(reference: Reference) -> Reference:
    return replace(reference, shipped=False, shared=False)


def read(file: Path) -> tuple[Reference, ...]:
    def refusal(problem: object) -> AdvisorError:
        return AdvisorError(f"nothing was imported from {file}: {problem}")

    if file.stat().st_size > MAX_BYTES:
        raise refusal(f"it is larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        found = msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Export).references
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise refusal(f"{error}; it must be UTF-8 JSON as `mradvisor db export` writes it") from None
    for name, times in Counter(each.name for each in found).items():
        if times > 1:
            raise refusal(f"it has {times} references named {name!r}")
    for each in found:
        if key := fault(each):
            raise refusal(f"{key} of {each.name!r} is out of bounds")
    return tuple(map(_as_anyones, found))


def fault(reference: Reference) -> str | None:
    """The key whose value matching could not work with. The settings' bounds are in their type."""
    profile = reference.profile
    numbers: dict[str, Sequence[float]] = {
        "profile.flow": astuple(profile.flow),
        "profile.costs": astuple(profile.costs),
        "profile.yardstick_seconds": [1 / profile.yardstick_seconds if profile.yardstick_seconds else math.inf],
    }
    for number, each in enumerate(profile.sets):
        at = f"profile.sets[{number}]"
        if not 0 < len(each.series.mean) == len(each.series.deviation) <= MAX_POINTS:
            return f"{at}.series"
        numbers[f"{at}.series"] = each.series.mean + each.series.deviation
        numbers[at] = [each.cpu_seconds, each.record_bytes]
        numbers |= {f"{at}.counters.{name}": [each.counters.get(name, -1)] for name in COUNTERS}
    if not 0 < len(profile.sets) == len({each.config for each in profile.sets}) <= MAX_SETS:
        return "profile.sets"
    for key in "note", "measured_on", "recorded_at", "hadoop_version":
        if len(getattr(reference, key)) > MAX_NOTE_LENGTH:
            return key
    return next((key for key, values in numbers.items() if not all(0 <= each <= MAX_NUMBER for each in values)), None)


def merge(db: Database, found: Sequence[Reference], *, overwrite: bool) -> int:
    """Returns how many were new or different."""
    new = 0
    for each in found:
        here = references.find(db, each.name)
        if here and _as_anyones(replace(here, retired=each.retired)) == each:
            references.retire(db, each.name, retired=each.retired)
            continue
        # One that we shipped is nobody's work, and gives way.
        references.check_name(db, each.name, overwrite=overwrite or bool(here and here.shipped))
        references.put(db, each)
        new += 1
    return new
