"""Two pipes to a JVM that has the shim in it; one URL-encoded line a message. Standard library only."""

import base64
import contextlib
import functools
import os
import select
import time
from collections.abc import Container, Iterable, Iterator
from typing import Protocol
from urllib.parse import parse_qs, urlencode


class ClosedError(Exception):
    """The JVM at the other end has gone."""

    def __init__(self, channel: "Channel") -> None:
        self.channel = channel


class Message:
    """A repeated key is a list, and parallel lists are a table. A message that is only relayed is never parsed."""

    def __init__(self, line: bytes) -> None:
        self.line = line
        self.op = line[3:40].partition(b"&")[0].decode()

    @classmethod
    def of(cls, op: str, fields: dict[str, object] | None = None) -> "Message":
        return cls(urlencode({"op": op, **(fields or {})}, doseq=True, errors="surrogateescape").encode())

    def plus(self, fields: dict[str, object]) -> "Message":
        return Message(self.line + b"&" + urlencode(fields).encode())

    @functools.cached_property
    def fields(self) -> dict[str, list[str]]:
        return parse_qs(self.line.decode(), keep_blank_values=True)

    def all(self, key: str) -> list[str]:
        return self.fields.get(key, [])

    def text(self, key: str) -> str:
        return self.fields[key][0]

    def number(self, key: str) -> int:
        return int(self.text(key))

    def numbers(self, key: str) -> list[int]:
        return [int(value) for value in self.all(key)]

    def data(self, key: str) -> bytes | None:
        return base64.urlsafe_b64decode(self.text(key)) if key in self.fields else None

    def rows(self, *keys: str) -> Iterator[tuple[str, ...]]:
        return zip(*map(self.all, keys), strict=True)


class Server(Protocol):
    def ask(self, message: Message, /) -> Message: ...


class Channel:
    def __init__(self) -> None:
        self._read, jvm_writes = os.pipe()
        jvm_reads, self._write = os.pipe()
        self.jvm_ends = (jvm_reads, jvm_writes)
        self.agent_argument = ",".join(f"{end},{os.fstat(end).st_ino}" for end in self.jvm_ends)
        self._buffer = bytearray()
        self._ended = False

    def fileno(self) -> int:
        return self._read

    def close_jvm_ends(self) -> None:
        """Once the JVM has them, so that its exit reads as the end of the pipe."""
        for end in self.jvm_ends:
            os.close(end)

    def close(self) -> None:
        os.close(self._read)
        os.close(self._write)

    def send(self, message: Message) -> None:
        with contextlib.suppress(BrokenPipeError):  # The next receive reports it.
            rest = memoryview(message.line + b"\n")
            while rest:
                rest = rest[os.write(self._write, rest) :]

    def receive(self, deadline: float | None = None, idle: Iterable["Channel"] = ()) -> Message:
        """Raises TimeoutError at the deadline, and ClosedError if this JVM ends, or one of those that wait for us."""
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            timeout = None if deadline is None else max(0, deadline - time.monotonic())
            ready = select.select([self, *idle], [], [], timeout)[0]
            if not ready or timeout == 0:
                raise TimeoutError
            if ready[-1] is not self:
                raise ClosedError(ready[-1])
            if not (chunk := os.read(self._read, 1 << 20)):
                self._ended = True
                raise ClosedError(self)
            self._buffer += chunk
        message = Message(bytes(memoryview(self._buffer)[:end]))
        self._buffer = self._buffer[end + 1 :]
        if message.op == "parting":
            raise ClosedError(self)
        return message

    def last_reports(self, deadline: float) -> Iterator[Message]:
        """Yields what a JVM wrote as it exited in the middle of a conversation. These need no answer."""
        while True:
            try:
                yield self.receive(deadline)
            except TimeoutError:
                return
            except ClosedError:
                if self._ended:
                    return

    def relay(self, ops: Container[str], server: "Server", deadline: float | None, *idle: "Channel") -> Message:
        """The next message that is for us. The server answers those with one of these ops."""
        while (message := self.receive(deadline, idle)).op in ops:
            self.send(server.ask(message))
        return message

    def ask(self, message: Message) -> Message:
        self.send(message)
        return self.receive()
