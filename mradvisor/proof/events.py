"""What a task does that can be seen from outside it, and what each such act depends on."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from mradvisor.proof.classfile import Method
from mradvisor.proof.graph import TRUE, Node
from mradvisor.proof.objects import Cell

Slot = Cell | int
"""A cell of the heap, or a method's variable."""


class Place(NamedTuple):
    method: Method | None
    at: int = 0

    def __str__(self) -> str:
        if not self.method:
            return "Hadoop"
        line = self.method.line(self.at) if self.method.body else None
        return f"{short(self.method.owner)}.{self.method.name}" + (f", line {line}," if line else "")


def short(cls: str) -> str:
    return cls.rpartition("/")[2]


class Act(Enum):
    """Each value completes the sentence "the code ..."."""

    EMIT = "emits a record"
    COUNT = "adds to a counter"
    FAIL = "does something that can throw"
    GROW = "holds on to data"
    PRINT = "prints"
    LOG = "logs"
    EXIT = "ends its JVM"
    READ_AHEAD = "asks for a record itself"
    ASK_SPLIT = "asks for its split or its file"
    TASK_FILE = "writes a file of its task's own"
    SIDE_EFFECT = "writes outside the job's output, or calls a service"
    JVM_WIDE = "acts on the whole JVM"
    DISTURB = "disturbs whatever else runs in its JVM"
    CONFIGURE = "changes its task's settings"
    LEAVE = "sets a static field that others can read"
    FOREIGN_CALL = "calls an object that it found in a static field"
    UNKNOWN = "does something that is not known"
    UNKNOWN_WITH_SETTINGS = "does something that is not known, and may read the settings"


@dataclass(eq=False)
class Loop:
    began: int
    carried: dict[Slot, Node] = field(default_factory=dict)
    """What one round leaves for the next. Each node's inputs are its first value, its next, and `goes_on`."""
    goes_on: Node = TRUE
    """The guard under which a round is followed by another."""
    completes: Node = TRUE
    """The whole guard at the end of a round, which leaves out the paths that have failed."""

    def carries(self, node: Node) -> bool:
        """Say whether the node is a value that one round of this loop leaves for the next."""
        return node.op == "carried" and node.detail[0] is self


@dataclass(eq=False)
class Event:
    act: Act
    inputs: tuple[Node, ...]
    guard: Node
    loops: tuple[Loop, ...]
    place: Place
    text: str = ""
    cell: Cell | None = None
    """The one in which data is left."""

    @property
    def causes(self) -> list[Node]:
        """Give all that decides whether it happens, how often, and with what."""
        return [*self.inputs, self.guard, *(loop.goes_on for loop in self.loops)]

    @property
    def is_unknown(self) -> bool:
        return self.act in (Act.UNKNOWN, Act.UNKNOWN_WITH_SETTINGS)

    def __str__(self) -> str:
        return f"{self.place} {self.text or self.act.value}"
