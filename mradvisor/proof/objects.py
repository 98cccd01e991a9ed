"""The objects that the proof tells apart: one for each place and chain of calls that makes one."""

import functools
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class Sort(Enum):
    INSTANCE = auto()
    """Of a class whose code is followed, with a cell for each field."""
    LIBRARY = auto()
    """Of a class in the table of effects, or an array."""
    VALUE = auto()
    """One that cannot change, such as a String. A single object stands for all of its class."""
    LAMBDA = auto()
    MODEL = auto()
    """Something of Hadoop's that Python plays: a context, or a key's values."""
    OPEN = auto()
    """Of a class that is not known."""


@dataclass(eq=False, repr=False)
class Obj:
    sort: Sort
    cls: str
    site: object = None
    born: int = 0
    is_exact: bool = True
    """Or else it may be of a subclass."""
    is_many: bool = False
    """It stands for several objects, so that a write to one leaves the others as they were."""
    is_shared: bool = False
    """A static field leads to it, so that it outlives its task."""
    is_per_thread: bool = False
    about: Any = None
    """A lambda's method, a model's player, or the kind of event that a write to a stream is."""
    base: str = ""
    """The library class that it is, or extends."""
    member_cells: tuple[str, ...] = ()
    label: str = ""
    """The field that holds it, for messages."""

    def __repr__(self) -> str:
        return f"<{self.cls} {self.label}>"


Refs = frozenset[Obj]
Cell = tuple[Obj, str]

OBJECT, THROWABLE, DATE = "java/lang/Object", "java/lang/Throwable", "java/util/Date"
COMPARATOR = "java/util/Comparator"
NULL = Obj(Sort.VALUE, "null")
# Made by a library, as the members of a list that it returns are.
MADE = Obj(Sort.OPEN, OBJECT, is_exact=False)
# The same, but one that cannot change.
MADE_VALUE = Obj(Sort.OPEN, OBJECT, is_exact=False)
# Of any class at all, as a member of a MapWritable that has been read is.
READ = Obj(Sort.OPEN, OBJECT, is_exact=False)
# Put in a static field by the driver or by another task.
FOREIGN = Obj(Sort.OPEN, OBJECT, is_exact=False)
# From code that could not be followed.
UNKNOWN = Obj(Sort.OPEN, OBJECT, is_exact=False)
NO_REFS: Refs = frozenset()
MAYBE_NULL: Refs = frozenset([NULL])

# A library object has these cells in place of its fields.
CONTENT = "<content>"
# What a reset leaves behind: a hash table's size, or the bytes past a Text's end.
RESIDUE = "<residue>"
# What a call works in, and the next overwrites.
SCRATCH = "<scratch>"
# The objects that it is a view of, and the functions that it will call.
BACKING = "<backing>"


@functools.cache
def value_of(cls: str) -> Refs:
    return frozenset([Obj(Sort.VALUE, cls, is_exact=False)])


STRING = value_of("java/lang/String")
CLASS = value_of("java/lang/Class")
