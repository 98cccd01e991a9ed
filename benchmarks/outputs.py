"""Sums up a job's output folder, so that it can be compared with another's after both are gone."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from msgspec import Struct

CHUNK_BYTES = 1 << 22
Files = Iterable[tuple[str, BinaryIO]]


class Output(Struct, frozen=True):
    files: dict[str, str]
    """Each file's digest, by its path in the folder."""
    lines: int
    records: int
    """A digest of the parts' lines that neither their order nor the number of parts changes."""


def of(files: Files) -> Output:
    """Read the files, which come in the order of their names."""
    digests, lines, records, unfinished = {}, 0, 0, b""
    for name, file in files:
        digest = hashlib.sha256()
        with file:
            while chunk := file.read(CHUNK_BYTES):
                digest.update(chunk)
                if PurePosixPath(name).name.startswith("part-"):
                    # TeraSort's parts are not text, and a "line" of theirs goes on in the next part.
                    *whole, unfinished = (unfinished + chunk).split(b"\n")
                    lines += len(whole)
                    records += sum(map(zlib.crc32, whole))
        digests[name] = digest.hexdigest()[:16]
    return Output(digests, lines, records + zlib.crc32(unfinished))


def on_disk(folder: Path) -> Iterator[tuple[str, BinaryIO]]:
    """Checksum files are left out: they follow from the others."""
    for file in sorted(folder.rglob("*")):
        if file.is_file() and file.suffix != ".crc":
            yield str(file.relative_to(folder)), file.open("rb")
