"""Static fields: runs each class's initializer once, and marks all that it leaves as shared between tasks.

A task does not find a shared cell as the initializer left it, since the driver or another task may have come between.
It finds a `left` node, which names the cell.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mradvisor.proof import driver, frames
from mradvisor.proof.classfile import FINAL, STATIC, Field, class_of
from mradvisor.proof.events import Event, Place, Slot, short
from mradvisor.proof.flow import PUTSTATIC
from mradvisor.proof.graph import TRUE, Node
from mradvisor.proof.heap import field_cell
from mradvisor.proof.kinds import is_library
from mradvisor.proof.objects import BACKING, CONTENT, FOREIGN, MAYBE_NULL, RESIDUE, Cell, Obj, Refs, Sort
from mradvisor.proof.paths import State

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


class Statics:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._holders: dict[str, Obj] = {}
        self._events: dict[str, list[Event]] = {}
        self._needs: dict[str, list[str]] = {}
        self._starting: list[str] = []
        self.read_at_start: set[Cell] = set()
        """The shared cells that initializers read. What they find depends on when their class is first used."""
        self.used: dict[str, None] = {}
        """The classes that the current task has caused to be initialized."""

    @property
    def is_starting(self) -> bool:
        return bool(self._starting)

    def is_initializing(self, cls: str) -> bool:
        return self._starting[-1:] == [cls]

    def fields(self) -> Iterator[tuple[Obj, Field]]:
        """Yield each static field of the classes that are initialized, with the object that holds it."""
        for cls, holder in self._holders.items():
            for field in self._static_fields(cls):
                yield holder, field

    def _static_fields(self, cls: str) -> list[Field]:
        return [field for field in self._machine.classes[cls].fields.values() if field.access & STATIC]

    def events(self) -> list[Event]:
        """Give what the initializers do that the current task needs."""
        needed = list(self.used)
        for cls in needed:  # The list grows as it is read.
            needed.extend(other for other in dict.fromkeys(self._needs[cls]) if other not in needed)
        return [event for cls in needed for event in self._events.get(cls, [])]

    def read(self, field: Field) -> Node:
        machine = self._machine
        holder = self.holder(field.owner)
        cell = holder, field_cell(field.owner, field.name)
        value = machine.held(*cell)
        if self._starting and holder.is_shared:
            self.read_at_start.add(cell)
            held = (node for _, nodes in machine.reachable([value]) for node in nodes)
            self.read_at_start.update(node.detail for node in held if node.op == "left")
        return value

    def holder(self, cls: str) -> Obj:
        """Give the object that holds the class's static fields, once the class is initialized."""
        if self._starting:
            self._needs[self._starting[-1]].append(cls)
        else:
            self.used[cls] = None
        if cls not in self._holders:
            self._holders[cls], self._needs[cls] = Obj(Sort.INSTANCE, cls), []
            self._initialize(cls)
        return self._holders[cls]

    def _initialize(self, cls: str) -> None:
        machine = self._machine
        # An initializer that another has set off may read what that one has stored so far.
        inherited = dict(machine.state.slots) if self._starting else {}
        interrupted = machine.state, machine.events, machine.loops, machine.raised, machine.is_catching
        interrupted_site = machine.caller, machine.place, machine.sites_used
        machine.state, machine.events, machine.loops = State(dict(inherited), TRUE), [], ()
        machine.raised, machine.is_catching = None, False
        machine.caller, machine.place, machine.sites_used = cls, Place(None), 0

        self._starting.append(cls)
        self._set_first_values(cls)
        self._run_initializers(cls)
        self._publish(inherited)
        self._starting.pop()
        self._events[cls] = machine.events

        machine.state, machine.events, machine.loops, machine.raised, machine.is_catching = interrupted
        machine.caller, machine.place, machine.sites_used = interrupted_site

    def _set_first_values(self, cls: str) -> None:
        """Give each static field its constant, or else zero, as the JVM does before any code runs."""
        machine = self._machine
        for field in self._static_fields(cls):
            if field.constant:
                first = frames.constant(machine, machine.classes[cls], field.constant)[0]
            else:
                first = machine.zero(field.type)
            machine.state.slots[self._holders[cls], field_cell(cls, field.name)] = first

    def _run_initializers(self, cls: str) -> None:
        """Initialize the class's ancestors, and then run its own initializer."""
        machine = self._machine
        file = machine.classes[cls]
        machine.classes.check_bridges(cls)
        for ancestor in file.parent, *file.interfaces:
            if not is_library(ancestor):
                self.holder(ancestor)
        if initializer := file.methods.get(("<clinit>", "()V")):
            machine.run(initializer, [])
            machine.place = Place(initializer)
            if not machine.is_live:
                machine.state = State({}, TRUE)
                machine.unknown("cannot finish")

    def _publish(self, inherited: dict[Slot, Node]) -> None:
        """Mark all that the initializer has written as shared between tasks."""
        machine = self._machine
        cells = {slot: node for slot, node in machine.state.slots.items() if not isinstance(slot, int)}
        changed = {cell: node for cell, node in cells.items() if inherited.get(cell) is not node}
        if others := [cell[0] for cell in changed if cell in inherited or cell[0].is_shared]:
            machine.unknown(f"changes a {short(others[0].cls)} that another class's initializer made")
        for (obj, name), node in changed.items():
            if obj not in others:
                obj.is_shared = True
                machine.lasting[obj, name] = self._found_later(obj, name, node)
        self._holders[self._starting[-1]].is_shared = True

    def _found_later(self, obj: Obj, name: str, first: Node) -> Node:
        """Give what a task finds in a cell that an initializer left as `first`."""
        machine, refs = self._machine, first.refs
        if name == RESIDUE:
            return machine.graph.make("left", [first], (obj, name))
        if name == BACKING or obj.sort is Sort.LAMBDA:
            return first
        if name == CONTENT or name in obj.member_cells:
            if not obj.is_per_thread and all(member.sort is Sort.VALUE for member in refs):
                refs |= {FOREIGN}
            return machine.graph.make("left", [first], (obj, name), refs | MAYBE_NULL)
        if name.startswith("<"):
            return first
        field = self._field(name)
        if field.access & FINAL:
            return first
        if class_of(field.type):
            is_open = refs <= MAYBE_NULL or self._may_be_replaced(field, refs)
            refs |= machine.any_of(field.type, FOREIGN) if is_open else MAYBE_NULL
        return machine.graph.make("left", [first], (obj, name), refs)

    def _field(self, cell_name: str) -> Field:
        owner, _, name = cell_name.rpartition(".")
        return self._machine.classes[owner].fields[name]

    def _may_be_replaced(self, field: Field, first: Refs) -> bool:
        """Say whether the field may hold an object with other code, because the driver has put it there."""
        machine = self._machine
        has_code = any(obj.sort in (Sort.INSTANCE, Sort.LAMBDA) for obj in first)
        if not has_code or not machine.given.is_local or not field.access & STATIC:
            return False
        return driver.may_use(machine, field, PUTSTATIC)
