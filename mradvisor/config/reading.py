"""Reads one config file, and names the line and the key of a mistake in it."""

import io
import math
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

import msgspec

from mradvisor import bounded
from mradvisor.config import limits
from mradvisor.config.file import SEEK_MS, File
from mradvisor.model import settings
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Mode
from mradvisor.model.risk import Risk

WORDS_BY_KEY = {"mode": [mode.value for mode in Mode], "disks": list(SEEK_MS)}


class Mistake(NamedTuple):
    key: str
    problem: str
    rule_index: int | None = None


def read(path: Path) -> File:
    try:
        text = _text(path)
        limits.check_text(text)
        file = msgspec.convert(tomllib.loads(text), File)
        limits.check_patterns(file)
    except msgspec.ValidationError as error:
        raise _invalid(path, text, _mistake_in_types(error)) from None
    except (OSError, ValueError) as error:
        raise AdvisorError(f"{path} cannot be read, so mode is off: {bounded.shortened(str(error))}") from None
    if mistake := _mistake_in_settings(file):
        raise _invalid(path, text, mistake)
    return file


def _text(path: Path) -> str:
    content = bounded.read(path, limits.MAX_BYTES, limits.MAX_SECONDS)
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"it is not UTF-8 (at line {line}); save it in that encoding") from None


def _mistake_in_types(error: msgspec.ValidationError) -> Mistake:
    # "Invalid enum value 'on' - at `$.rule[1].mode`", "Object contains unknown field `mod` - at `$.rule[0]`"
    problem, where = str(error), ""
    if located := re.fullmatch(r"(.*) - at (?:`key` in )?`\$(.*)`", problem, re.DOTALL):
        problem, where = located.groups()
    unknown = re.match(r"Object contains unknown field `(.*)`", problem, re.DOTALL)
    key = unknown[1] if unknown else re.findall(r"[a-z_]+", where)[-1]
    if problem.startswith("Invalid enum value"):
        allowed = WORDS_BY_KEY[key]
        problem += f" (it takes {', '.join(allowed)})"
    rule = re.search(r"rule\[(\d+)\]", where)
    return Mistake(key, problem, int(rule[1]) if rule else None)


def _mistake_in_settings(file: File) -> Mistake | None:
    """Hold the names in `forbid` and `bounds` against the table of settings."""
    forbidden = [name for name in file.forbid if name != settings.DRIVER_OPTIONS]
    for name in (*forbidden, *file.bounds):
        if name not in settings.TUNABLE:
            return Mistake(name, "mradvisor changes no setting of that name")
    for name, (least, most) in file.bounds.items():
        is_number = name != settings.UBER and settings.TUNABLE[name] is not Risk.JVM_OPTIONS
        holds_a_number = least <= most and least != math.inf and most != -math.inf
        if not (is_number and holds_a_number):
            return Mistake(name, "bounds are [least, most], for a setting that is a number")
    return None


def _invalid(path: Path, text: str, mistake: Mistake) -> AdvisorError:
    key, problem = bounded.shortened(mistake.key), bounded.shortened(mistake.problem)
    line = _line_of(text, key, mistake.rule_index)
    return AdvisorError(f"{path}, line {line}, key {key}: {problem}; mode is off until it is fixed")


def _line_of(text: str, key: str, rule_index: int | None) -> int:
    """Find the key's first line, from its rule's header on. tomllib keeps no positions."""
    rule_starts = [header.start() for header in re.finditer(r"(?m)^[ \t]*\[\[[ \t]*rule", text)]
    start = 0
    if rule_index is not None and rule_index < len(rule_starts):
        start = rule_starts[rule_index]
    key_before_comment = re.compile(rf"(?m)^[^#\n]*?(?<![\w.]){re.escape(key)}\b")
    found = key_before_comment.search(text, start)
    return text.count("\n", 0, found.start()) + 1 if found else 1
