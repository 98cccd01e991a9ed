"""Makes objects, reads and writes their cells, and narrows what a reference may point to."""

from collections.abc import Iterable, Iterator

from mradvisor.proof.classes import Classes
from mradvisor.proof.classfile import STATIC, class_of
from mradvisor.proof.events import Act, Place
from mradvisor.proof.graph import FALSE, NOTHING, NULL_VALUE, TRUE, Node, bare, has_constant_side
from mradvisor.proof.kinds import FUNCTIONS, is_immutable, is_library
from mradvisor.proof.objects import (
    BACKING,
    CONTENT,
    FOREIGN,
    MADE,
    MADE_VALUE,
    MAYBE_NULL,
    NO_REFS,
    NULL,
    OBJECT,
    READ,
    RESIDUE,
    THROWABLE,
    UNKNOWN,
    Cell,
    Obj,
    Refs,
    Sort,
    value_of,
)
from mradvisor.proof.paths import Paths

# The `about` of an object through which code can read the job's settings.
HAS_SETTINGS = "settings"


def in_order(objects: Iterable[Obj]) -> list[Obj]:
    return sorted(objects, key=lambda obj: (obj.cls, obj.site or 0, obj.is_many))


def field_cell(owner: str, name: str) -> str:
    """Name a field's cell. A subclass may have a field of the same name."""
    return f"{owner}.{name}"


class Heap(Paths):
    def __init__(self, classes: Classes) -> None:
        super().__init__()
        self.classes = classes
        self.written: dict[Cell, Place] = {}
        """Where each cell was last written."""
        self.shared_writes: dict[Cell, Place] = {}
        """Those that outlive the task."""
        self.has_met_unknown = False
        self.is_guessing = False
        """While a library calls back with whatever it might pass, some of which will not fit."""
        self._objects: dict[int, Obj] = {}
        self._stand_ins: dict[str, Obj] = {}

    def allocate(self, sort: Sort, cls: str, *, is_exact: bool = True, about: object = None) -> tuple[Obj, Node]:
        site = self.site(cls)
        obj = self._objects.setdefault(site, Obj(sort, cls, site, is_exact=is_exact))
        obj.born, obj.about = self.graph.tick(), about
        slots = self.state.slots
        parents = self.classes.parents(cls) if sort is Sort.INSTANCE else []
        for parent in parents:
            for field in () if is_library(parent) else self.classes[parent].fields.values():
                if not field.access & STATIC:
                    slots[obj, field_cell(parent, field.name)] = self.zero(field.type)
        if sort is Sort.LIBRARY or any(is_library(parent) for parent in parents[:-1]):
            slots[obj, CONTENT] = slots[obj, RESIDUE] = slots[obj, BACKING] = NOTHING
        obj.base = next(filter(is_library, parents), cls)
        return obj, self.reference(obj)

    def reference(self, obj: Obj, *outline: Node, may_be_null: bool = False) -> Node:
        """Give a reference. Its outline is what shows with no look into the object, such as an array's length."""
        return self.graph.source("object", outline, obj, frozenset([obj, NULL] if may_be_null else [obj]))

    def zero(self, kind: str) -> Node:
        return NULL_VALUE if class_of(kind) else self.graph.constant(0)

    def held(self, obj: Obj, name: str) -> Node:
        node = self.state.slots.get((obj, name)) or self.initial((obj, name)) or NOTHING
        return self.graph.under(self.state.guard, node) if node.op == "select" else node

    def get(self, reference: Node, objects: list[Obj], name: str) -> Node:
        values = [self.held(obj, name) for obj in objects]
        if len(objects) == 1 and not objects[0].is_many:
            return values[0]
        return self.graph.make("one of", (reference, *values), None, NO_REFS.union(*(value.refs for value in values)))

    def put(self, reference: Node, objects: list[Obj], name: str, value: Node, *, surely: bool = True) -> None:
        """Write a cell. Unless one object is surely meant, each may keep what it held."""
        for obj in objects:
            stored = value
            if len(objects) > 1 or obj.is_many or not surely:
                before = self.held(obj, name)
                stored = self.graph.make("one of", (reference, before, value), None, before.refs | value.refs)
            self.state.slots[obj, name] = stored
            self.touch(obj, name)

    def touch(self, obj: Obj, name: str) -> None:
        if self.is_live:
            self.written[obj, name] = self.place
            if obj.is_shared:
                self.shared_writes.setdefault((obj, name), self.place)

    def targets(self, reference: Node, cls: str) -> list[Obj]:
        """Give the objects that a use of the reference may reach."""
        objects = in_order(self.narrowed(reference.refs, cls) - MAYBE_NULL)
        self.check_not_null(reference)
        if not objects:
            self.dead_end()
        return objects

    def dead_end(self) -> None:
        """End a path that can only fail. Working code has none, so the proof may have lost sight of an object."""
        if not self.is_guessing:
            self.record(Act.UNKNOWN_WITH_SETTINGS, (), "uses an object that is not seen to be there")
        self.stop()

    def is_null(self, reference: Node) -> Node:
        """Give the guard under which the reference is null."""
        if bare(reference) is NULL_VALUE:
            return TRUE
        if has_constant_side(chosen := bare(reference)):
            return self.graph.choice(chosen.inputs[0], *map(self.is_null, chosen.inputs[1:]))
        return self.graph.holds(self.graph.make("is null", [bare(reference)])) if NULL in reference.refs else FALSE

    def check_not_null(self, reference: Node) -> None:
        is_null = self.is_null(reference)
        if is_null is not FALSE and self.graph.both(self.state.guard, is_null) is not FALSE:
            self.may_throw(is_null)

    def is_instance(self, reference: Node, cls: str) -> Node:
        objects = reference.refs
        if all(obj.is_exact and obj.sort in (Sort.INSTANCE, Sort.LIBRARY) and obj.cls[0] != "[" for obj in objects):
            answers = {self.classes.is_a(obj.cls, cls) for obj in objects}
            if len(answers) == 1 and not any(obj.is_shared for obj in objects):
                return self.graph.constant(int(answers.pop()))
        return self.graph.make("is instance", [reference], cls)

    def narrowed(self, refs: Refs, cls: str) -> Refs:
        """Give those of the objects that may be of the class."""
        if cls == OBJECT:
            return refs
        return NO_REFS.union(*(self._as(obj, cls) for obj in refs))

    def _as(self, obj: Obj, cls: str) -> Iterable[Obj]:
        if obj is NULL or obj is UNKNOWN:
            return [obj]
        if obj.sort is Sort.OPEN:
            if is_immutable(cls):
                return value_of(cls)
            if cls in ("java/lang/Comparable", "java/lang/CharSequence", "java/io/Serializable"):
                return [obj]
            if obj is FOREIGN and cls.startswith(FUNCTIONS):
                return [obj]
            if obj is MADE_VALUE:
                return []
            if is_library(cls):
                return [self._stand_in(cls)]
            return [] if obj is MADE else [FOREIGN if obj is FOREIGN else UNKNOWN]
        if self.classes.is_a(obj.cls, cls) or obj.sort is Sort.LAMBDA:
            return [obj]
        if obj.is_exact or not self.classes.is_a(cls, obj.cls):
            return []
        if is_library(cls) or obj.sort is Sort.MODEL or obj.cls == THROWABLE:
            return [obj]
        # What Hadoop hands to a task, such as its split, may be of the job's own class.
        return [UNKNOWN] if obj.cls.startswith("org/apache/hadoop/") else []

    def _stand_in(self, cls: str) -> Obj:
        """Give one object for all of a library class that the task did not make itself."""
        if cls not in self._stand_ins:
            obj = self._stand_ins[cls] = Obj(Sort.LIBRARY, cls, is_exact=False, is_many=True, is_shared=True, base=cls)
            self.lasting[obj, CONTENT] = self.graph.make("left", (), (obj, CONTENT), frozenset([READ, NULL]))
        return self._stand_ins[cls]

    def any_of(self, kind: str, other: Obj = MADE) -> Refs:
        """Give what a value of the type may be, where only its type is known."""
        cls = class_of(kind)
        if not cls:
            return NO_REFS
        return MAYBE_NULL | (value_of(cls) if is_immutable(cls) else {other})

    def reachable(self, nodes: Iterable[Node]) -> Iterator[tuple[Obj, list[Node]]]:
        """Yield each object that the values lead to, with all that it holds."""
        cells: dict[Obj, list[Node]] = {}
        for slot, node in (self.lasting | self.state.slots).items():
            if not isinstance(slot, int):
                cells.setdefault(slot[0], []).append(node)
        self.spend(len(cells) // 5)
        seen: set[Obj] = set()
        pending = [obj for node in nodes for obj in node.refs]
        while pending:
            if (obj := pending.pop()) not in seen:
                seen.add(obj)
                yield obj, cells.get(obj, [])
                pending.extend(other for node in cells.get(obj, []) for other in node.refs)

    def unknown(self, text: str, operands: Iterable[Node] = (), returns: str = "V") -> Node:
        """Note something that cannot be followed, and whether it could read the job's settings."""
        self.has_met_unknown |= self.is_live
        handed = [*operands, *(self.held(*cell) for cell in self.shared_writes)]
        reached = (obj for obj, _ in self.reachable(handed))
        has_settings = any(obj.sort is Sort.MODEL or obj.about == HAS_SETTINGS for obj in reached)
        self.record(Act.UNKNOWN_WITH_SETTINGS if has_settings else Act.UNKNOWN, handed, text)
        if self.is_catching:
            self.may_throw()
        return self.graph.source("unknown", (), None, self.any_of(returns, UNKNOWN))
