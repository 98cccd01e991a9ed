"""Writables and the bytes that they travel as. A record is a row of parts, so that its fields can be told apart."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mradvisor.proof import contents, library
from mradvisor.proof.classfile import class_of
from mradvisor.proof.effect import Call, Effect
from mradvisor.proof.graph import NOTHING, Node, bare, whole_number
from mradvisor.proof.heap import in_order
from mradvisor.proof.objects import (
    BACKING,
    CONTENT,
    MAYBE_NULL,
    NO_REFS,
    OBJECT,
    READ,
    RESIDUE,
    SCRATCH,
    STRING,
    Sort,
)
from mradvisor.proof.plays.reflection import class_node, instantiate
from mradvisor.proof.plays.registry import play
from mradvisor.proof.plays.scalars import has_true_order, ordering_of
from mradvisor.proof.table import (
    IO,
    PURE,
    SIMPLE_WRITABLES,
)

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


WRITABLE, COMPARABLE = f"{IO}/Writable", f"{IO}/WritableComparable"
INPUT, OUTPUT = "java/io/DataInput", "java/io/DataOutput"
RAW_COMPARE = "([BII[BII)I"


def serialize(machine: Machine, value: Node) -> Node:
    """Give the bytes that a Writable writes: a chain of `put` nodes, if it writes the same parts each time."""
    if not all(machine.classes.is_a(obj.cls, WRITABLE) or not obj.is_exact for obj in value.refs - MAYBE_NULL):
        return machine.unknown("emits an object that is not a Writable", [value], "I")
    stream, reference = machine.allocate(Sort.LIBRARY, OUTPUT, is_exact=False)
    machine.send(value, WRITABLE, "write", f"(L{OUTPUT};)V", reference)
    return machine.held(stream, CONTENT)


def deserialize(machine: Machine, target: Node, data: Node) -> tuple[str, ...] | None:
    """Fill a Writable from the bytes. Give the kinds of its parts, if it reads the same ones each time."""
    stream, reference = machine.allocate(Sort.LIBRARY, INPUT, is_exact=False)
    machine.state.slots[stream, CONTENT] = machine.graph.make("cursor", [data], ())
    machine.send(target, WRITABLE, "readFields", f"(L{INPUT};)V", reference)
    cursor = machine.held(stream, CONTENT)
    return cursor.detail if cursor.op == "cursor" else None


def parts_written(data: Node) -> list[tuple[str, Node]] | None:
    """Give the kind and the value of each part that `serialize` saw, or None if they can vary."""
    parts = []
    while data.op == "put":
        parts.append((data.detail, bare(data.inputs[1])))
        data = data.inputs[0]
    return parts[::-1] if data is NOTHING else None


def copy_of(machine: Machine, value: Node) -> Node:
    classes = {obj.cls for obj in value.refs - MAYBE_NULL}
    if len(classes) != 1:
        return machine.unknown("copies an object whose class is not known", [value], f"L{WRITABLE};")
    copied = instantiate(machine, classes.pop(), None)
    deserialize(machine, copied, serialize(machine, value))
    return copied


def _take(machine: Machine, stream: Node, kind: str) -> Node:
    graph, objects = machine.graph, machine.targets(stream, INPUT)
    cursor = machine.get(stream, objects, CONTENT)
    if cursor.op == "cursor":
        machine.put(stream, objects, CONTENT, graph.make("cursor", cursor.inputs, (*cursor.detail, kind)))
        return graph.make("part", cursor.inputs, (len(cursor.detail), kind))
    value = graph.make("call", contents.read(machine, stream, objects), kind)
    contents.change(machine, stream, objects, "change", [value])
    machine.may_throw(value)
    return value


def _put(machine: Machine, stream: Node, kind: str, value: Node) -> Node:
    machine.check_not_null(value)
    contents.change(machine, stream, machine.targets(stream, OUTPUT), "put", [bare(value)], detail=kind)
    return NOTHING


@play
def read_part(machine: Machine, call: Call, effect: Effect) -> Node | None:
    part = _take(machine, call.this, effect.detail)
    return machine.graph.retyped(part, STRING) if class_of(call.returns) else part


@play
def write_part(machine: Machine, call: Call, effect: Effect) -> Node | None:
    _put(machine, call.this, effect.detail, call.operands[1])
    return machine.graph.make("size", [call.operands[1]])


@play
def read_held(machine: Machine, call: Call, effect: Effect) -> Node | None:
    contents.reset(machine, call.this, call.objects, _take(machine, call.arguments[0], effect.detail))
    return NOTHING


@play
def write_held(machine: Machine, call: Call, effect: Effect) -> Node | None:
    held = machine.graph.retyped(contents.value(machine, call.this, call.objects), NO_REFS)
    return _put(machine, call.arguments[0], effect.detail, held)


@play
def hold(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make or set a Writable. Its content is then the very value that it was given."""
    if effect.detail == "Bytes" and call.name == "<init>" and call.arguments:
        return library.apply(machine, PURE, call)  # It keeps the array, and is a view of it.
    if len(call.arguments) > 1 or call.kinds == ("[B",):
        return None
    value = (
        call.arguments[0]
        if call.arguments
        else NOTHING
        if effect.detail in ("Text", "Bytes")
        else machine.graph.constant(0)
    )
    machine.check_not_null(value)
    if call.kinds and class_of(call.kinds[0]).startswith(IO):
        value = contents.value(machine, value, machine.targets(value, class_of(call.kinds[0])))
    if call.name == "<init>":
        machine.put(call.this, call.objects, CONTENT, machine.graph.retyped(value, NO_REFS))
    else:
        contents.reset(machine, call.this, call.objects, machine.graph.retyped(value, NO_REFS))
    return NOTHING


@play
def give(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return machine.graph.retyped(contents.value(machine, call.this, call.objects), NO_REFS)


@play
def decode(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Give a Text as a String. That loses bytes which are not UTF-8."""
    return machine.graph.make("decoded", [bare(contents.value(machine, call.this, call.objects))], None, STRING)


@play
def all_bytes(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Give a Text's own array, whose end holds what earlier content left there."""
    held = [machine.get(call.this, call.objects, name) for name in (CONTENT, RESIDUE)]
    array, _ = machine.allocate(Sort.LIBRARY, "[B")
    machine.state.slots[array, CONTENT] = content = machine.graph.make("all bytes", held)
    machine.state.slots[array, BACKING] = call.this
    return machine.reference(array, content)


@play
def clone(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return copy_of(machine, call.this)


@play
def copy(machine: Machine, call: Call, effect: Effect) -> Node | None:
    deserialize(machine, call.arguments[2], serialize(machine, call.arguments[1]))
    return call.arguments[2]


@play
def write_members(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Write a MapWritable. Members of the job's own classes would be written by code that is not followed."""
    members = contents.behind(machine, call.objects, deep=True)
    if any(obj.sort is Sort.INSTANCE and obj not in call.objects for obj in members):
        return call.unknown(machine)
    return None


@play
def read_members(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Read a MapWritable. Its members are of any class that the bytes name, so each use of one is judged then."""
    data = _take(machine, call.arguments[0], "Map")
    content = machine.graph.make("call", [data], None, frozenset([READ]))
    contents.reset(machine, call.this, call.objects, content, leaves_residue=True)
    return NOTHING


def raw_key(machine: Machine, data: Node) -> list[Node]:
    """Give a key's bytes as a raw comparator gets them: an array, a start and a length."""
    array, _ = machine.allocate(Sort.LIBRARY, "[B")
    machine.state.slots[array, CONTENT] = data
    reference = machine.reference(array, data)
    return [reference, machine.graph.make("start", [data]), machine.graph.make("extent", [data])]


def _whole_key(machine: Machine, array: Node, start: Node, length: Node) -> Node | None:
    data = machine.get(array, in_order(array.refs), CONTENT)
    is_whole = (start.op, length.op) == ("start", "extent") and start.inputs == length.inputs == (data,)
    return data if is_whole else None


@play
def comparator(machine: Machine, call: Call, effect: Effect) -> Node | None:
    machine.put(call.this, call.objects, BACKING, call.arguments[0] if call.arguments else NOTHING)
    return NOTHING


@play
def define_comparator(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Register a comparator, as a key's class does for itself. Anywhere else it matters who runs first."""
    cls = bare(call.arguments[0])
    if cls.op != "class" or not machine.statics.is_initializing(cls.detail):
        return machine.unknown("registers a comparator outside its key's initializer", call.operands)
    machine.comparators[cls.detail] = call.arguments[1]
    return NOTHING


@play
def compare_keys(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play WritableComparator's three `compare` methods, of which each calls the next."""
    if call.member.type != RAW_COMPARE:
        if class_of(call.kinds[0]) == OBJECT:
            return _compare_objects(machine, call.this, call.arguments)
        return machine.send(call.arguments[0], "java/lang/Comparable", "compareTo", f"(L{OBJECT};)I", call.arguments[1])
    keys = [_whole_key(machine, *call.arguments[first : first + 3]) for first in (0, 3)]
    cls = class_node(machine, effect.detail) if effect.detail else bare(machine.get(call.this, call.objects, BACKING))
    if not keys[0] or not keys[1] or cls.op != "class":
        return None if effect.detail else call.unknown(machine)
    if effect.detail and not has_true_order(machine, effect.detail):
        return None
    if effect.detail:
        parts = [machine.graph.make("part", [key], (0, SIMPLE_WRITABLES[effect.detail])) for key in keys if key]
        return machine.graph.make("compare", parts, ordering_of(effect.detail))
    for obj in call.objects:  # It reads the keys into two objects that it keeps.
        machine.touch(obj, SCRATCH)
    return _compare_objects(machine, call.this, [key_object(machine, cls.detail, key) for key in keys if key])


def key_object(machine: Machine, cls: str, data: Node) -> Node:
    """Give a key that a comparator has read. The same object has held other keys before."""
    key = instantiate(machine, cls, None)
    graph = machine.graph
    machine.repeat(
        lambda: graph.holds(graph.source("earlier key")),
        lambda: deserialize(machine, key, graph.source("key")),
    )
    deserialize(machine, key, data)
    return key


def _compare_objects(machine: Machine, comparing: Node, keys: list[Node]) -> Node:
    return machine.send(comparing, f"{IO}/WritableComparator", "compare", f"(L{COMPARABLE};L{COMPARABLE};)I", *keys)


@play
def compare_bytes(machine: Machine, call: Call, effect: Effect) -> Node | None:
    left, right = (_whole_key(machine, *call.arguments[first : first + 3]) for first in (0, 3))
    return machine.graph.make("compare", (left, right), "bytes") if left and right else None


@play
def raw_part(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Read a number at a fixed offset in a key's bytes."""
    array, position = call.arguments
    start, offset = position.inputs if position.op == "iadd" else (position, machine.graph.constant(0))
    data = machine.get(array, in_order(array.refs), CONTENT)
    if start.op != "start" or start.inputs != (data,) or whole_number(offset) is None:
        return None
    return machine.graph.make("raw part", [data], (whole_number(offset), call.name.removeprefix("read")))
