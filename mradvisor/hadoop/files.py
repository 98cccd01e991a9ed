"""Files on any of Hadoop's file systems, as a JVM with the shim in it reads them."""

import base64
import io
from collections.abc import Sequence
from typing import Any, BinaryIO
from urllib.parse import quote

from mradvisor.hadoop.channel import Message, Server
from mradvisor.model.errors import AdvisorError
from mradvisor.model.record import MB


def length(server: Server, uri: str) -> int | None:
    """None if it is not there, or may not be read."""
    return next(iter(server.ask(Message.of("status", {"path": uri})).numbers("length")), None)


def read(server: Server, uri: str, offset: int = 0, count: int = MB) -> bytes:
    return server.ask(Message.of("read", {"path": uri, "offset": offset, "length": count})).data("data") or b""


def classes(server: Server, names: Sequence[str]) -> list[bytes]:
    """Read class files as the job's own loader finds them. One that it does not find is empty."""
    reply = server.ask(Message.of("classes", {"name": list(names)}))
    return [base64.urlsafe_b64decode(data) for data in reply.all("data")]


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


def opened(server: Server, name: str, limit_bytes: int) -> BinaryIO:
    """By its name as `hadoop fs` takes it, with nothing escaped."""
    uri = quote(name, safe="/:@")
    if (found := length(server, uri)) is None:
        raise AdvisorError(f"{name} is not there, or you may not read it")
    if found > limit_bytes:
        raise AdvisorError(f"{name} is larger than the limit of {limit_bytes >> 20:,} MB")
    return io.BufferedReader(_Remote(server, uri), MB)
