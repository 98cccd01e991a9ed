"""Classes that are loaded by name. They are followed if the name is a constant or a setting, and unknown otherwise."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mradvisor.proof import arrays
from mradvisor.proof.classfile import ABSTRACT, INTERFACE, Member, class_of
from mradvisor.proof.effect import Call, Effect
from mradvisor.proof.events import short
from mradvisor.proof.graph import NULL_VALUE, Node, bare
from mradvisor.proof.heap import field_cell
from mradvisor.proof.kinds import is_library
from mradvisor.proof.objects import (
    CLASS,
    CONTENT,
    NO_REFS,
    value_of,
)
from mradvisor.proof.plays.registry import play
from mradvisor.proof.plays.settings import origins_of, text_of
from mradvisor.proof.table import (
    IO,
    OLD,
)

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


CONFIGURATION = "org/apache/hadoop/conf/Configuration"


def class_node(machine: Machine, name: str) -> Node:
    return machine.graph.make("class", (), name, CLASS)


def instantiate(machine: Machine, cls: str, conf: Node | None) -> Node:
    """Make an object as `ReflectionUtils.newInstance` does."""
    if cls == f"{IO}/NullWritable":
        return machine.graph.constant(cls, value_of(cls))
    if machine.classes[cls].access & (ABSTRACT | INTERFACE):
        return machine.unknown(f"needs an object of some subclass of {short(cls)}", (), f"L{cls};")
    made = machine.construct(Member(cls, "<init>", "()V"), [])
    if conf and machine.classes.is_a(cls, "org/apache/hadoop/conf/Configurable"):
        machine.send(made, cls, "setConf", f"(L{CONFIGURATION};)V", conf)
    if conf and machine.classes.is_a(cls, f"{OLD}/JobConfigurable"):
        machine.send(made, cls, "configure", f"(L{OLD}/JobConf;)V", conf)
    return made


@play
def class_named(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Play `Class.forName`, and Configuration's `getClassByName` and `getClass`."""
    if not call.arguments:
        return get_class(machine, call, effect)
    name = text_of(machine, call.arguments[0])
    if name and call.name == "getClass":
        is_as_submitted = all(machine.held(obj, CONTENT).op == "settings" for obj in call.objects)
        if not is_as_submitted or origins_of(machine, name):
            return call.unknown(machine)
        if not (name := machine.given.text(name)):
            return call.arguments[1]
    if not name or not machine.classes.exists(cls := name.replace(".", "/")):
        return machine.unknown("loads a class whose name is not known before it runs", call.operands, call.returns)
    if call.name == "forName" and not is_library(cls):
        machine.statics.holder(cls)
    return class_node(machine, cls)


@play
def get_class(machine: Machine, call: Call, effect: Effect) -> Node | None:
    classes = {obj.cls if obj.is_exact and not obj.is_shared else None for obj in call.objects}
    if len(classes) == 1 and (cls := classes.pop()):
        return class_node(machine, cls)
    return machine.graph.make("class of", [call.this], None, CLASS)


@play
def same_class(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Let a class stand for its subclass view, and for its constructor with no parameters."""
    if call.name != "asSubclass" and not arrays.is_empty(call.arguments[0]):
        return call.unknown(machine)
    return machine.graph.retyped(call.this, value_of(class_of(call.returns)))


@play
def instance(machine: Machine, call: Call, effect: Effect) -> Node | None:
    cls, *others = call.operands
    takes_conf = call.kinds[1:2] == (f"L{CONFIGURATION};",)
    if bare(cls).op != "class" or (others and not takes_conf and not arrays.is_empty(others[0])):
        return machine.unknown("makes an object whose class is not known before it runs", call.operands, call.returns)
    machine.may_throw()
    return instantiate(machine, bare(cls).detail, others[0] if takes_conf and others[0] is not NULL_VALUE else None)


@play
def enum_constant(machine: Machine, call: Call, effect: Effect) -> Node | None:
    cls = bare(call.arguments[0])
    if cls.op != "class" or is_library(cls.detail):
        return call.unknown(machine)
    holder, fields = machine.statics.holder(cls.detail), machine.classes[cls.detail].fields.values()
    constants = [machine.held(holder, field_cell(cls.detail, f.name)) for f in fields if f.type == f"L{cls.detail};"]
    machine.may_throw(*call.arguments)
    return machine.graph.make("call", call.arguments, None, NO_REFS.union(*(constant.refs for constant in constants)))
