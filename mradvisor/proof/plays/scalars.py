"""Numbers, strings and comparisons, in the forms in which folds and comparators are recognised."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from mradvisor.proof import contents, library
from mradvisor.proof.classfile import ClassName, Member
from mradvisor.proof.effect import Call, Effect, Source
from mradvisor.proof.events import short
from mradvisor.proof.graph import FALSE, Node, bare
from mradvisor.proof.heap import in_order
from mradvisor.proof.kinds import BOXES
from mradvisor.proof.objects import (
    DATE,
    MAYBE_NULL,
    NO_REFS,
    NULL,
    OBJECT,
    STRING,
    Sort,
    value_of,
)
from mradvisor.proof.plays.registry import play
from mradvisor.proof.table import (
    IO,
    TEXT,
    TOTAL,
)

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


PRIMITIVES = {box: kind for kind, box in BOXES.items()} | {DATE: "J"}
NULL_WRITABLE = f"{IO}/NullWritable"


def held_value(machine: Machine, reference: Node) -> tuple[str, Node] | None:
    """Give the class and the value of a string, a box or a simple Writable."""
    objects = in_order(reference.refs - MAYBE_NULL)
    if not library.are_plain(reference.refs) or len({obj.cls for obj in objects}) != 1:
        return None
    if objects[0].sort is Sort.VALUE:
        return objects[0].cls, bare(reference)
    return objects[0].cls, bare(contents.value(machine, reference, objects))


def ordering_of(cls: str) -> str:
    """Name the order of a class's values. Whole numbers have the one that the JVM's branches use."""
    return "" if re.fullmatch(r"V?(Int|Integer|Long|Short|Byte|Character|Date)(Writable)?", short(cls)) else short(cls)


def has_true_order(machine: Machine, cls: str) -> bool:
    """Say whether values tie only when alike. Older Hadoops compare floats by `<`, under which 0.0 and -0.0 tie."""
    number = short(cls).removesuffix("Writable")
    if number not in ("Float", "Double") or number == short(cls):
        return True
    return machine.classes[cls].refers_to(Member(f"java/lang/{number}", "compare", f"({number[0] * 2})I"))


@play
def compare(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if call.receiver is None:
        return machine.graph.make("compare", map(bare, call.arguments), ordering_of(call.member.owner))
    left, right = (held_value(machine, operand) for operand in call.operands)
    if not left or not right or left[0] != right[0] or not has_true_order(machine, left[0]):
        return None
    machine.check_not_null(call.arguments[0])
    return machine.graph.make("compare", (left[1], right[1]), ordering_of(left[0]))


@play
def are_equal(machine: Machine, call: Call, effect: Effect) -> Node | None:
    is_by_sign = call.member.owner.endswith(("FloatWritable", "DoubleWritable"))
    return (
        None if is_by_sign or NULL in call.arguments[0].refs else _answer(machine, "eq", compare(machine, call, effect))
    )


@play
def is_before_or_after(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return _answer(machine, "lt" if call.name == "before" else "gt", compare(machine, call, effect))


def _answer(machine: Machine, relation: str, order: Node | None) -> Node | None:
    graph = machine.graph
    return order and graph.select(graph.test(relation, order, graph.constant(0)), graph.constant(1), graph.constant(0))


@play
def always_equal(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return machine.graph.constant(0)


@play
def no_value(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return machine.graph.constant(NULL_WRITABLE, value_of(NULL_WRITABLE))


@play
def box(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if call.kinds != (PRIMITIVES[call.member.owner],):
        return None
    return machine.graph.retyped(call.arguments[0], value_of(call.member.owner))


@play
def unbox(machine: Machine, call: Call, effect: Effect) -> Node | None:
    is_same_type = all(obj.sort is Sort.VALUE and PRIMITIVES.get(obj.cls) == call.returns for obj in call.objects)
    return machine.graph.retyped(call.this, NO_REFS) if is_same_type else None


@play
def combine_numbers(machine: Machine, call: Call, effect: Effect) -> Node | None:
    graph, operands = machine.graph, [bare(operand) for operand in call.operands]
    if len(operands) != 2:
        return None
    if call.name == "add":
        machine.check_not_null(call.arguments[0])
        return graph.make("exact add", operands, None, value_of(call.member.owner))
    if call.name == "sum":
        return graph.make({"I": "iadd", "J": "ladd", "F": "fadd", "D": "dadd"}[call.returns], operands)
    return graph.make(call.name, operands, "" if call.returns in "IJ" else call.returns)


@play
def concatenate(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Keep the recipe, from which the name of a setting may be worked out."""
    joined = library.apply(machine, effect, call)
    return machine.graph.make("joined", [joined, *call.arguments], tuple(call.details), STRING)


@play
def describe(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play `toString`. That of a string is itself, and Object's calls `hashCode`."""
    if any(obj.sort is Sort.INSTANCE for obj in call.objects):
        hashed = machine.send(call.this, OBJECT, "hashCode", "()I")
        return machine.graph.make("call", [hashed, library.apply(machine, effect, call)], None, STRING)
    return None


@play
def identity(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play Object's own `hashCode`. It follows from what the JVM and the thread have done before."""
    if not any(obj.sort is Sort.INSTANCE and obj.base in (OBJECT, library.ENUM) for obj in call.objects):
        return None
    return library.apply(machine, replace(effect, source=Source.JVM), call)


@play
def of_record(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play a record's `toString`, `hashCode` or `equals`, which do the same to each field."""
    getters = [member for _, member in call.details[2:]]
    fields = []
    for argument in call.arguments:
        refs = machine.narrowed(argument.refs, call.details[0]) - MAYBE_NULL
        fields += [machine.get_field(machine.graph.retyped(argument, refs), getter) for getter in getters if refs]
    operands = [*call.arguments, *fields]
    member = Member(OBJECT, call.name, f"({f'L{OBJECT};' * len(operands)}){call.returns}")
    return library.apply(machine, TEXT if call.name == "toString" else TOTAL, Call(member, None, [], operands))


@play
def first_case(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play a switch on patterns: give the number of the first label that fits, from a given one on, or -1 for null."""
    graph, (subject, start) = machine.graph, call.arguments
    if not subject.refs:  # A switch on a primitive's type is a preview feature.
        return call.unknown(machine)
    chosen = graph.constant(len(call.details))
    for number, label in reversed(list(enumerate(call.details))):
        is_tried = graph.test("le", start, graph.constant(number))
        chosen = graph.select(graph.both(is_tried, _fits(machine, subject, label)), graph.constant(number), chosen)
    return graph.select(machine.is_null(subject), graph.constant(-1), chosen)


def _fits(machine: Machine, subject: Node, label: object) -> Node:
    graph, refs = machine.graph, subject.refs - MAYBE_NULL
    if not isinstance(label, ClassName):
        return graph.holds(graph.make("call", [subject], ("is label", label)))
    if not machine.narrowed(refs, label):
        return FALSE
    return graph.test("ne", machine.is_instance(graph.retyped(subject, refs), label), graph.constant(0))


@play
def not_null(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if len(call.arguments) > 1 and call.kinds[1] != "Ljava/lang/String;":
        return call.unknown(machine)
    return machine.graph.retyped(call.this, frozenset(machine.targets(call.this, OBJECT)))


@play
def unknown(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return call.unknown(machine)
