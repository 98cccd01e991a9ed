"""Library objects that are reused: what a call resets in each, and what it leaves."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from mradvisor.proof import contents, library
from mradvisor.proof.classfile import class_of
from mradvisor.proof.effect import Call, Does, Effect, Source
from mradvisor.proof.graph import NOTHING, NULL_VALUE, Node, bare
from mradvisor.proof.heap import in_order
from mradvisor.proof.kinds import is_library
from mradvisor.proof.objects import (
    CONTENT,
    DATE,
    MAYBE_NULL,
    NO_REFS,
    OBJECT,
    RESIDUE,
    STRING,
    Obj,
    Sort,
    value_of,
)
from mradvisor.proof.plays.registry import play
from mradvisor.proof.table import (
    CHANCE,
    CHANGES,
    IO,
    PURE,
    SIDE_EFFECT,
    TOTAL,
)

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


# The `about` of a date format whose pattern has no name of a time zone.
NO_ZONE = "no zone"
# These are the same in every JVM of a cluster.
SAME_EVERYWHERE = "line.separator", "file.separator", "path.separator"


def _new_objects(call: Call, result: Node) -> list[Obj]:
    return call.objects if call.name == "<init>" else in_order(result.refs - MAYBE_NULL)


@play
def matcher(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make a Matcher, which keeps its pattern through a reset."""
    result = library.apply(machine, replace(effect, fails_by=0), call)
    machine.check_not_null(call.arguments[0])
    machine.put(result, _new_objects(call, result), RESIDUE, call.this)
    return result


@play
def rematch(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if not call.arguments:
        return None
    if not library.are_plain(call.arguments[0].refs):
        return call.unknown(machine)
    machine.may_throw(*call.arguments)
    contents.reset(machine, call.this, call.objects, machine.graph.retyped(call.arguments[0], NO_REFS))
    return call.this


@play
def calendar(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make a Calendar, which begins at the present time and keeps its zone through a reset."""
    is_now = "I" not in call.kinds
    result = library.apply(machine, replace(effect, source=Source.CHANCE if is_now else "", fails_by=0), call)
    zone = [node for argument in call.arguments for node in contents.read(machine, argument, in_order(argument.refs))]
    machine.put(result, _new_objects(call, result), RESIDUE, machine.graph.make("call", zone if is_now else []))
    return result


class DateChangesError(Exception):
    """The code sets a Date that was taken for a number, so the proof must begin again."""


@play
def date(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if call.makes_value and call.kinds == ("J",):
        return machine.graph.retyped(call.arguments[0], value_of(DATE))
    return library.apply(machine, (TOTAL if call.kinds == ("J",) else PURE) if call.arguments else CHANCE, call)


@play
def set_date(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if any(obj.sort is Sort.VALUE for obj in call.objects):
        raise DateChangesError
    return None


@play
def random(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return library.apply(machine, TOTAL if call.arguments else CHANCE, call)


@play
def draw(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Draw a random number. With no seed, what was drawn before says nothing of it."""
    content = bare(machine.get(call.this, call.objects, CONTENT))
    if content.op != "call" or [node.op for node in content.inputs] != [Source.CHANCE]:
        return None
    return library.apply(machine, Effect(source=Source.CHANCE), replace(call, receiver=None, objects=[]))


@play
def date_format(machine: Machine, call: Call, effect: Effect) -> Node | None:
    result = library.apply(machine, effect, call)
    if call.arguments and _has_no_zone(call.arguments[0]):
        call.objects[0].about = NO_ZONE
    return result


@play
def apply_pattern(machine: Machine, call: Call, effect: Effect) -> Node | None:
    return None if _has_no_zone(call.arguments[0]) else call.unknown(machine)


def _has_no_zone(pattern: Node) -> bool:
    pattern = bare(pattern)
    return (
        pattern.refs == STRING and pattern.op == "constant" and "z" not in re.sub("'.*?'", "", pattern.detail).lower()
    )


@play
def parse_date(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Parse a date. A zone's name in the text becomes the format's own zone, as `DateFormat.parse` documents."""
    keeps_zone = all(obj.about == NO_ZONE for obj in call.objects)
    return None if keeps_zone else library.apply(machine, replace(effect, does=Does.CHANGES), call)


@play
def digest(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Finish a digest, which leaves it as new. One that was new before has then only been scribbled in."""
    if len(call.arguments) > 1:
        return call.unknown(machine)
    before = machine.get(call.this, call.objects, CONTENT)
    result = library.apply(machine, effect, call)
    while before.op == "change" and before.detail == "update":
        before = before.inputs[0]
    machine.put(call.this, call.objects, CONTENT, before)
    return result


@play
def jvm_property(machine: Machine, call: Call, effect: Effect) -> Node | None:
    is_same = bool(call.arguments) and bare(call.this).op == "constant" and bare(call.this).detail in SAME_EVERYWHERE
    return library.apply(machine, PURE, call) if is_same else None


@play
def per_thread(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make a ThreadLocal with its first value. Each thread has its own of all that is made for it."""
    began = machine.graph.tick()
    if call.receiver:
        holder, reference = call.objects[0], call.receiver
        is_extended = holder.sort is Sort.INSTANCE and not is_library(_initial_owner(machine, holder))
        first = machine.send(reference, holder.cls, "initialValue", f"()L{OBJECT};") if is_extended else NULL_VALUE
    else:
        holder, reference = machine.allocate(Sort.LIBRARY, call.member.owner)
        first = machine.send(call.this, "java/util/function/Supplier", "get", f"()L{OBJECT};")
    machine.state.slots[holder, CONTENT] = first
    for obj, _ in machine.reachable([reference]):
        obj.is_per_thread |= obj is holder or (obj.born > began and not obj.is_shared)
    return reference


def _initial_owner(machine: Machine, holder: Obj) -> str:
    method = machine.classes.method(holder.cls, "initialValue", f"()L{OBJECT};")
    return method.owner if method else OBJECT


@play
def printer(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make a PrintStream or a PrintWriter, which opens a file if it is given a name."""
    opens_file = class_of(call.kinds[0]) in ("java/lang/String", "java/io/File")
    return library.apply(machine, SIDE_EFFECT, call) if opens_file else None


@play
def close_all(machine: Machine, call: Call, effect: Effect) -> Node | None:
    streams = call.arguments[-1]
    if call.kinds[-1].startswith("["):
        streams = machine.graph.retyped(streams, contents.members(machine, in_order(streams.refs)))
    if objects := streams.refs - MAYBE_NULL:
        stream = machine.graph.retyped(streams, objects)
        machine.cases(streams, [lambda: machine.send(stream, "java/io/Closeable", "close", "()V"), lambda: NOTHING])
    return NOTHING


@play
def read_at(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Read into a buffer, which comes second if a position is given."""
    return library.apply(machine, replace(effect, fills=1), call) if call.kinds[:1] == ("J",) else None


@play
def read_line(machine: Machine, call: Call, effect: Effect) -> Node | None:
    count = library.apply(machine, CHANGES, replace(call, member=call.member._replace(type="()I"), arguments=[]))
    line = machine.graph.make("call", [count, *call.arguments[1:]])
    contents.reset(machine, call.arguments[0], machine.targets(call.arguments[0], f"{IO}/Text"), line)
    return line
