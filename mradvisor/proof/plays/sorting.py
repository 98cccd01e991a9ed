"""Sorting, which leaves no trace of the members' earlier order if only members that are alike can tie."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mradvisor.proof import contents, library
from mradvisor.proof.classfile import STATIC, class_of
from mradvisor.proof.effect import Call, Effect
from mradvisor.proof.events import Act
from mradvisor.proof.graph import NOTHING, NULL_VALUE, Node, bare
from mradvisor.proof.heap import field_cell, in_order
from mradvisor.proof.objects import COMPARATOR, CONTENT, MAYBE_NULL, NO_REFS, OBJECT, Obj, Sort, value_of
from mradvisor.proof.paths import State
from mradvisor.proof.plays.collections import alone
from mradvisor.proof.plays.registry import play
from mradvisor.proof.signs import compared_parts

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

PART = "field"


@play
def sort(machine: Machine, call: Call, effect: Effect) -> Node | None:
    obj = alone(machine, in_order(call.this.refs - MAYBE_NULL))
    if not obj or len(call.operands) > 2:
        return None
    members = machine.held(obj, CONTENT).refs - MAYBE_NULL
    comparator = call.operands[1] if call.operands[1:] else NULL_VALUE
    is_natural = bare(comparator) is NULL_VALUE or bare(comparator).op == "natural order"
    if not (is_natural and library.are_plain(members)):
        kinds = {(member.cls, member.sort) for member in members}
        if len(kinds) != 1 or not _has_no_ties(machine, next(iter(members)), None if is_natural else comparator):
            return None
    held = [node for member in in_order(members) for node in _compared(machine, member)]
    contents.change(machine, call.this, [obj], "sorted", [comparator, *held])
    machine.may_throw(call.this, machine.held(obj, CONTENT))
    return NOTHING


def _compared(machine: Machine, member: Obj) -> list[Node]:
    if member.sort is Sort.INSTANCE:
        return [node for _, nodes in machine.reachable([machine.reference(member)]) for node in nodes]
    return [machine.held(member, CONTENT)]


def _has_no_ties(machine: Machine, like: Obj, comparator: Node | None) -> bool:
    """Compare two objects of the class, aside from the task, and say whether that is an order of all their fields."""
    outer = machine.state, machine.events, machine.raised, machine.is_catching
    machine.state = State(dict(machine.state.slots), machine.state.guard)
    machine.events, machine.raised, machine.is_catching = [], None, False
    pair = machine.graph.source("member"), machine.graph.source("member")
    (left, count), (right, _) = (_sample(machine, like, source) for source in pair)
    before = dict(machine.state.slots)
    if count and comparator:
        result = machine.send(comparator, COMPARATOR, "compare", f"(L{OBJECT};L{OBJECT};)I", left, right)
    else:
        result = machine.send(left, "java/lang/Comparable", "compareTo", f"(L{OBJECT};)I", right) if count else NOTHING
    changed = (slot for slot, _ in machine.state.slots.items() - before.items())
    is_pure = not any(slot in before or machine.initial(slot) for slot in changed)
    is_pure = is_pure and machine.is_live and all(event.act is Act.GROW for event in machine.events)
    machine.state, machine.events, machine.raised, machine.is_catching = outer
    found = compared_parts(result, pair, (PART,) * count) if is_pure else None
    return found is not None and len(found.parts) == count


def _sample(machine: Machine, like: Obj, source: Node) -> tuple[Node, int]:
    """Give an object whose fields are the source's parts, and how many those are: none unless all are plain values."""

    def part(number: int, cls: str) -> Node:
        node = machine.graph.make("part", [source], (number, PART))
        return machine.graph.retyped(node, value_of(cls) if cls else NO_REFS)

    if like.sort is Sort.VALUE and like.cls in library.PLAIN:
        return part(0, like.cls), 1
    if like.sort is not Sort.INSTANCE or like.base != OBJECT:
        return NOTHING, 0
    files = [machine.classes[parent] for parent in machine.classes.parents(like.cls)[:-1]]
    fields = [field for file in files for field in file.fields.values() if not field.access & STATIC]
    if not all(class_of(field.type) in ("", "java/lang/String") for field in fields):
        return NOTHING, 0
    obj, reference = machine.allocate(Sort.INSTANCE, like.cls)
    for number, field in enumerate(fields):
        machine.state.slots[obj, field_cell(field.owner, field.name)] = part(number, class_of(field.type))
    return reference, len(fields)
