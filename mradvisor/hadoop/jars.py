"""Reads a jar list, which has one `sha256 bytes path` line for each jar. Standard library only."""

from pathlib import Path
from typing import NamedTuple


class Jar(NamedTuple):
    sha256: str
    size_bytes: int
    path: str
    """Within a Maven repository."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def listed_in(jar_list: Path) -> list[Jar]:
    rows = (line.split() for line in jar_list.read_text().splitlines())
    return [Jar(sha256, int(size), path) for sha256, size, path in rows]
