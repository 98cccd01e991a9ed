"""Chooses the jars that can go first on a class path, with every name still leading to the same bytes."""

import os
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mradvisor import places

# It does not matter which jar has the first of these.
UNORDERED = re.compile(
    r".*/|META-INF/(?!services/|versions/).*|.*/MANIFEST\.MF|(?i:licen[cs]e|notice|readme|about)[^/]*"
    r"|(.*/)?(module|package)-info\.class|org/jspecify/.*"  # They hold only annotations.
    # Of these services all providers are taken, from every jar.
    r"|META-INF/services/(org\.apache\.hadoop\..*|.*\.ServletContainerInitializer|org\.glassfish\..*Discoverable)"
)


class Jar(NamedTuple):
    path: Path
    checksums: dict[str, int]
    top_names: frozenset[str]
    can_move: bool


def read(path: Path) -> Jar:
    try:
        with zipfile.ZipFile(path) as jar:
            members = jar.infolist()
            manifest = jar.read("META-INF/MANIFEST.MF") if "META-INF/MANIFEST.MF" in jar.namelist() else b""
    except zipfile.BadZipFile:  # A JVM passes over it.
        return Jar(path, {}, frozenset(), can_move=False)
    checksums = {member.filename: member.CRC for member in members if not UNORDERED.fullmatch(member.filename)}
    top_names = frozenset(member.filename.partition("/")[0] for member in members)
    # A manifest's class path would bring other jars along. And a path goes into a shell command as it is.
    can_move = b"Class-Path:" not in manifest and path.is_absolute() and places.is_plain(path)
    return Jar(path, checksums, top_names, can_move)


def movable(paths: Sequence[Path], folders: Iterable[Path]) -> list[Jar]:
    """Keep the jars' order. Those of one folder may come from a wildcard, whose order differs from node to node."""
    jars = [read(path) for path in dict.fromkeys(paths)]
    in_folders = {name for folder in folders for name in os.listdir(folder)}  # noqa: PTH208 (only names are wanted)
    chosen: list[Jar] = []
    passed: list[Jar] = []
    for jar in jars:
        siblings = [other for other in jars if other.path.parent == jar.path.parent and other is not jar]
        hides = any(_differ(jar.checksums, other.checksums) for other in (*passed, *siblings))
        is_safe = jar.can_move and not hides and in_folders.isdisjoint(jar.top_names)
        (chosen if is_safe else passed).append(jar)
    return chosen


def _differ(one: Mapping[str, int], other: Mapping[str, int]) -> bool:
    return any(one[name] != other[name] for name in one.keys() & other.keys())
