"""Keeps the jars of a jar list in the cache. Standard library only, unless a jar is missing."""

import hashlib
from pathlib import Path

from mradvisor import places
from mradvisor.hadoop import jars
lazy from mradvisor.hadoop.download import download


def fetch(jar_list: Path) -> list[Path]:
    """Give the file of each jar, after downloading those that are missing or damaged."""
    folder = places.cache() / "jars"
    listed = jars.listed_in(jar_list)
    missing = [jar for jar in listed if not _has_checksum(folder / jar.name, jar.sha256)]
    if missing:
        download(missing, folder)
    return [folder / jar.name for jar in listed]


def _has_checksum(file: Path, sha256: str) -> bool:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == sha256
    except OSError:
        return False
