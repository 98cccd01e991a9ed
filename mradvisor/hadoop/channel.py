"""The conversation with a JVM that has the shim in it. The JVM always speaks first, and waits for one answer."""

import abc
from collections.abc import Iterator, Sequence

from mradvisor import error_log
from mradvisor.hadoop.frames import Frame, WireError
from mradvisor.hadoop.messages.common import Message, Parting, Pass, Swallowed
from mradvisor.hadoop.wire import ClosedError, Wire


class Server(abc.ABC):
    """A JVM that waits for our requests."""

    @abc.abstractmethod
    def exchange(self, request: Frame) -> Frame:
        """Hand the request over, and give the answer unparsed."""

    def ask[M: Message](self, request: Message, answer: type[M]) -> M:
        """Give the answer. Raise FailedError if the request threw, and WireError if either did not fit the schema."""
        return self.exchange(Frame.of(request)).read(answer)


class Channel(Server):
    def __init__(self, wire: Wire) -> None:
        self.wire = wire

    def send(self, message: Message) -> None:
        self.wire.write(Frame.of(message).data)

    def exchange(self, request: Frame) -> Frame:
        self.wire.write(request.data)
        return self.receive()

    def receive(self, deadline: float | None = None, idle: Sequence[Wire] = ()) -> Frame:
        """Wait for the next message, as Wire.read does. Errors that the shim swallowed go to the log meanwhile."""
        while True:
            frame = Frame(self.wire.read(deadline, idle))
            if frame.holds(Parting):
                raise ClosedError(self.wire)
            # The job's code could write anything in a contained JVM's name, and the log must hold no records.
            if self.wire.is_contained or not frame.holds(Swallowed):
                return frame
            swallowed = frame.read(Swallowed)
            error_log.note(f"shim: {swallowed.where}", " from ".join(swallowed.class_names), swallowed.frames)
            self.send(Pass())

    def relay(
        self, kinds: Sequence[type[Message]], server: Server, deadline: float | None, idle: Sequence[Wire] = ()
    ) -> Frame:
        """Wait for the next message that is for us. The server answers those of these kinds."""
        while (frame := self.receive(deadline, idle)).holds(*kinds):
            self.wire.write(server.exchange(frame).data)
        return frame

    def last_reports(self, deadline: float) -> Iterator[Frame]:
        """Yield what a JVM wrote as it exited in the middle of a conversation. These need no answer."""
        while not self.wire.has_ended:
            try:
                yield self.receive(deadline)
            except TimeoutError, WireError:
                return
            except ClosedError:
                continue
