"""Reads files on any of Hadoop's file systems, through a JVM with the shim in it."""

import io
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from mradvisor.hadoop.channel import Server
from mradvisor.hadoop.frames import FailedError
from mradvisor.hadoop.messages.view import AskBytes, AskClasses, AskListing, AskStatus, ClassFiles, FileBytes, Listing
from mradvisor.model.errors import AdvisorError
from mradvisor.model.record import MB


def is_uri(name: str) -> bool:
    return re.match(r"\w+://", name) is not None


def escaped(name: str) -> str:
    """Escape a name as `hadoop fs` takes it."""
    return quote(name, safe="/:@")


def lengths(server: Server, uri: str, *, of_children: bool = False) -> list[int] | None:
    """Give the length of a file, or of each in a folder. What is not there has none; None if it may not be read."""
    request = AskListing(path=uri) if of_children else AskStatus(path=uri)
    try:
        return [entry.length for entry in server.ask(request, Listing).entries]
    except FailedError:
        return None


def length(server: Server, uri: str) -> int | None:
    """Give None if the file is not there, or may not be read."""
    found = lengths(server, uri)
    return found[0] if found else None


def read(server: Server, uri: str, offset: int = 0, count: int = MB) -> bytes:
    """Give no bytes if the file is not there, or may not be read."""
    try:
        return server.ask(AskBytes(path=uri, offset=offset, length=count), FileBytes).data or b""
    except FailedError:
        return b""


def classes(server: Server, names: Sequence[str]) -> list[bytes]:
    """Read class files as the job's own loader finds them. One that it does not find is empty."""
    return server.ask(AskClasses(names=list(names)), ClassFiles).files


class _Remote(io.RawIOBase):
    def __init__(self, server: Server, uri: str) -> None:
        self._server, self._uri, self._offset = server, uri, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = read(self._server, self._uri, self._offset, min(MB, len(buffer)))
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)


def opened(server: Server, name: str, limit_bytes: int) -> io.BufferedReader[Any]:
    """Open a file by its name as `hadoop fs` takes it, with nothing escaped."""
    uri = escaped(name)
    if (found := length(server, uri)) is None:
        raise AdvisorError(f"{name} is not there, or you may not read it")
    if found > limit_bytes:
        raise AdvisorError(f"{name} is larger than the limit of {limit_bytes >> 20:,} MB")
    return io.BufferedReader(_Remote(server, uri), MB)
