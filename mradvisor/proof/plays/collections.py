"""Collections: the changes that give the same members in any order, and those that leave nothing behind."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from mradvisor.proof import arrays, contents, library
from mradvisor.proof.effect import Call, Effect
from mradvisor.proof.events import Act
from mradvisor.proof.graph import NOTHING, Node, bare, whole_number
from mradvisor.proof.heap import in_order
from mradvisor.proof.objects import (
    BACKING,
    COMPARATOR,
    CONTENT,
    MADE,
    MADE_VALUE,
    MAYBE_NULL,
    Obj,
    Sort,
    value_of,
)
from mradvisor.proof.plays.registry import play
from mradvisor.proof.table import (
    CLEARS,
    SAME_MEMBERS,
)

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


LISTS = {f"java/util/{name}" for name in ("ArrayList", "LinkedList", "ArrayDeque", "Vector", "Stack")}
SETS = {"java/util/HashSet": "append", "java/util/LinkedHashSet": "append", "java/util/TreeSet": "insert"}
MAPS = {"java/util/HashMap": "append", "java/util/LinkedHashMap": "append", "java/util/TreeMap": "insert"}
COMMUTING = re.compile(r"java/lang/(Integer|Long|Math)(sum|min|max)(\(II\)I|\(JJ\)J)")


def alone(machine: Machine, objects: list[Obj]) -> Obj | None:
    """Give the library object, if there is just one, and it is no view and has no comparator."""
    if len(objects) != 1 or not contents.with_content(machine, objects):
        return None
    return objects[0] if machine.held(objects[0], BACKING) is NOTHING else None


def _stays(machine: Machine, member: Node) -> bool:
    """Say whether a set's new member is a value or this round's own, and not one that later rounds refill."""
    began = machine.loops[-1].began if machine.loops else 0
    return all(obj.sort is Sort.VALUE or obj.born > began for obj in member.refs)


@play
def add(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Add a member. With `append` only the members' order can depend on the order of adding; with `insert` nothing."""
    obj, member = alone(machine, call.objects), call.arguments[-1]
    if not obj or len(call.arguments) != 1:
        return None
    before = machine.held(obj, CONTENT)
    if obj.base in LISTS:
        op, inputs, result = "append", [member], machine.graph.constant(1)
    elif obj.base in SETS and library.are_plain(before.refs | member.refs) and _stays(machine, member):
        op, inputs = SETS[obj.base], contents.read(machine, member, in_order(member.refs))
        result = machine.graph.make(
            "call", [*contents.read(machine, call.this, [obj], deep=True, residue=False), *inputs]
        )
    else:
        return None
    machine.check_not_null(member)
    contents.change(machine, call.this, [obj], op, inputs, member.refs)
    machine.record(Act.GROW, [library.oldest(before)])
    return result


@play
def merge(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play `merge(key, number, Long::sum)` and its like, after which a map has the same entries in any order."""
    obj, (key, value, function) = alone(machine, call.objects), call.arguments
    targets = {other.about.target if other.sort is Sort.LAMBDA else None for other in function.refs}
    target = targets.pop() if len(targets) == 1 else None
    if not obj or obj.base not in MAPS or not target or not COMMUTING.fullmatch("".join(target)):
        return None
    before = machine.held(obj, CONTENT)
    if not library.are_plain(before.refs | key.refs | value.refs) or not _stays(machine, key):
        return None
    machine.check_not_null(key)
    machine.check_not_null(value)
    inputs = [*contents.read(machine, key, in_order(key.refs)), value]
    contents.change(machine, call.this, [obj], MAPS[obj.base], inputs, key.refs | value.refs, target)
    machine.record(Act.GROW, [library.oldest(before)])
    return machine.graph.make("call", contents.read(machine, call.this, [obj], deep=True), None, value.refs)


@play
def natural_order(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if call.arguments:
        return None
    return machine.graph.make("natural order", (), call.name, value_of(COMPARATOR))


@play
def collect(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Collect a stream. The container may be one that a function of the job's supplies."""
    result = library.apply(machine, effect, call)
    obj = in_order(result.refs - MAYBE_NULL)[0]
    content = machine.held(obj, CONTENT)
    supplied = in_order(content.refs - contents.members(machine, call.objects))
    contents.change(machine, result, supplied, "change", [content], contents.members(machine, call.objects))
    # It also stands for the containers inside it, such as each group's list.
    obj.is_many = True
    members = (content.refs | contents.members(machine, [obj])) - {MADE} | {MADE_VALUE, obj}
    machine.state.slots[obj, CONTENT] = machine.graph.retyped(content, members)
    machine.state.slots[obj, BACKING] = NOTHING
    return machine.graph.make("call", [result, content], None, result.refs | members)


@play
def to_array(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Copy a collection into a new array. One that is passed in may be used, unless it is empty."""
    if not all(map(arrays.is_empty, call.arguments)):
        return None
    member = call.member._replace(type=f"(){call.returns}")
    return library.apply(machine, SAME_MEMBERS, replace(call, member=member, arguments=[]))


@play
def copy_members(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play `System.arraycopy`, whose arrays are declared as Objects."""
    member = call.member._replace(type=f"({arrays.ARRAY}I{arrays.ARRAY}II)V")
    return library.apply(machine, effect, replace(call, member=member))


@play
def in_insertion_order(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Refuse a LinkedHashMap that may be in access order, which even `get` changes."""
    return call.unknown(machine) if "Z" in call.kinds else None


@play
def no_arguments(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return call.unknown(machine) if call.arguments else None


@play
def fill(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if len(call.arguments) != 2:
        return None
    array, value = call.arguments
    contents.reset(machine, array, machine.targets(array, arrays.ARRAY), value)
    return NOTHING


@play
def set_bit(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if call.kinds != ("I",):
        return None
    machine.may_throw(*call.arguments)
    contents.change(machine, call.this, call.objects, "insert", call.arguments)
    return NOTHING


@play
def clear_bits(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play `clear`, which clears all only when it is given nothing."""
    return None if call.arguments else library.apply(machine, CLEARS, call)


@play
def size(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return machine.graph.make("size", [machine.get(call.this, call.objects, CONTENT)])


@play
def truncate(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play `setLength(0)` and `delete(0, length())`, which empty a builder."""
    start, *end = map(bare, call.arguments)
    if whole_number(start) != 0 or (end and end[0] is not size(machine, call, effect)):
        return None
    contents.reset(machine, call.this, call.objects, NOTHING)
    return call.this
