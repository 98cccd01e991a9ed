"""What a library's method does, in the terms that the proof needs, and one call of it."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from mradvisor.proof.classfile import Member, signature
from mradvisor.proof.events import Act, short
from mradvisor.proof.graph import Node
from mradvisor.proof.objects import Obj, Sort

if TYPE_CHECKING:
    from mradvisor.proof.heap import Heap


class Does(Enum):
    """What becomes of the receiver."""

    NOTHING = auto()
    CHANGES = auto()
    ADVANCES = auto()
    """It changes, but not what it is a view of."""
    RESETS = auto()
    """Nothing of its content is left."""
    CONFIGURES = auto()
    """It changes in a way that a reset does not undo."""
    SCRIBBLES = auto()
    """It works in fields that the next call overwrites, which only a second thread can notice."""


class Looks(Enum):
    """How far into its operands a method reads."""

    SURFACE = auto()
    """Not into a collection's members."""
    LOOKUP = auto()
    """Into members, by their `equals`, `hashCode` and `compareTo`, but not at the order of a hash table."""
    MEMBERS = auto()
    TEXT = auto()
    """Into members, by their `toString`."""


class Gives(Enum):
    """What a result that can change is."""

    USUAL = auto()
    """The receiver if it is changed and has that type; a member, for a type parameter; or else a view."""
    ARGUMENT = auto()
    """A member, or one of the arguments."""
    VIEW = auto()
    COPY = auto()
    ENTRIES = auto()


@dataclass(frozen=True)
class Effect:
    does: Does = Does.NOTHING
    looks: Looks = Looks.MEMBERS
    gives: Gives = Gives.USUAL
    fills: int | None = None
    """The argument that it writes into."""
    fails_by: int | None = None
    """How many of its first operands decide whether it throws, if not all of them."""
    has_own_members: bool = True
    """Whether the result can hold objects that were not in the operands."""
    adds_values: bool = False
    """The receiver gets strings as members, or the result is padded with nulls."""
    keeps_bag: bool = False
    """The result has the same members in the same order."""
    ignores_order: bool = False
    """The result is the same for any order of members that are equal only if they are alike."""
    source: str = ""
    """Something beside the operands that the result depends on; see `Source`."""
    act: Act | None = None
    """An event that the call is, as is each write to a stream that it opens."""
    play: str = ""
    """A function in `plays/` that takes the call, or leaves it to the fields above."""
    detail: Any = None
    """For that function."""


class Source:
    """The nodes for what comes from outside the code and its records."""

    CHANCE = "chance"
    """A clock, or a random number with no seed."""
    TASK = "task"
    """The task's number, or its host."""
    SPLIT = "bounds"
    """Where its split begins and ends."""
    FILE = "file"
    """The name of the file that a record is in."""
    PROGRESS = "progress"
    """A counter's value, or how far the task has come."""
    JVM = "jvm"
    """A property, the environment, or the heap's size."""
    TUNED = "tuned"
    """A setting that a plan may change."""
    REDUCERS = "number of reducers"
    """Only ranges of keys, and the owner's leave, change it."""
    ARCHIVES = "archives"
    """The job's list of them, to which a plan may add."""
    WORLD = "world"
    """A file."""
    WORK_FOLDER = "work folder"
    """Where a task's own files go, for Hadoop to commit."""


@dataclass
class Call:
    member: Member
    receiver: Node | None
    objects: list[Obj]
    """What the receiver may be."""
    arguments: list[Node]
    details: list[Any] = field(default_factory=list)
    """The constants of an `invokedynamic`."""

    @property
    def name(self) -> str:
        return self.member.name

    @property
    def kinds(self) -> tuple[str, ...]:
        return signature(self.member.type)[0]

    @property
    def makes_value(self) -> bool:
        """Say whether it is the constructor of something that cannot change."""
        return self.name == "<init>" and all(obj.sort is Sort.VALUE for obj in self.objects)

    @property
    def returns(self) -> str:
        return f"L{self.member.owner};" if self.makes_value else signature(self.member.type)[1]

    @property
    def operands(self) -> list[Node]:
        return [self.receiver, *self.arguments] if self.receiver and not self.makes_value else self.arguments

    @property
    def this(self) -> Node:
        return self.operands[0]

    def __str__(self) -> str:
        owner = short(self.member.owner)
        return f"new {owner}" if self.name == "<init>" else f"{owner}.{self.name}"

    def unknown(self, heap: Heap) -> Node:
        return heap.unknown(f"calls {self}, whose effects are not known", self.operands, self.returns)
