"""The job's own code that a library calls: lambdas, comparators, and the methods that every object has."""

import functools
import re
from typing import TYPE_CHECKING

from mradvisor.proof import contents
from mradvisor.proof.classfile import ABSTRACT, STATIC, Method, class_of, signature
from mradvisor.proof.effect import Call
from mradvisor.proof.graph import NOTHING, Node
from mradvisor.proof.heap import in_order
from mradvisor.proof.kinds import FUNCTIONS, is_library
from mradvisor.proof.objects import (
    COMPARATOR,
    CONTENT,
    MADE_VALUE,
    MAYBE_NULL,
    NO_REFS,
    NULL,
    OBJECT,
    THROWABLE,
    Obj,
    Refs,
    Sort,
)

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

COMMON = {
    "toString": "()Ljava/lang/String;",
    "hashCode": "()I",
    "equals": "(Ljava/lang/Object;)Z",
    "compareTo": "(Ljava/lang/Object;)I",
}
# A parameter of one of these types takes the job's own objects, and only the common methods are called on them.
ANY_OBJECT = "java/lang/Object", "java/lang/Comparable", "java/lang/Enum", THROWABLE, "org/apache/hadoop/"
# These call a subclass's methods only in ways that their entries in the table play out.
MADE_TO_EXTEND = re.compile(r"java/lang/(Object|ThreadLocal)|org/apache/hadoop/(mapre.*|io/.*Comparator)")


def is_function_type(cls: str) -> bool:
    others = COMPARATOR, "org/apache/hadoop/fs/PathFilter", "java/lang/Runnable"
    return cls.startswith(FUNCTIONS) or cls in others


def is_function(machine: Machine, obj: Obj, used_as: str = COMPARATOR) -> bool:
    if obj.sort is Sort.VALUE or obj.sort is Sort.OPEN or not is_function_type(used_as):
        return False
    return obj.sort is Sort.LAMBDA or any(map(is_function_type, machine.classes.ancestry(obj.cls)))


def can_be_followed(machine: Machine, call: Call) -> bool:
    """Say whether all that the library may call on the job's own objects is among what `run` calls."""
    receivers = [(call.member.owner, obj) for obj in call.objects]
    arguments = [
        (class_of(kind), obj) for kind, node in zip(call.kinds, call.arguments, strict=True) for obj in node.refs
    ]
    for cls, obj in *receivers, *arguments:
        if obj.sort is Sort.INSTANCE and call.member[1:] != ("<init>", "()V") and _overrides_library(machine, obj.cls):
            return False
        if obj.sort is Sort.INSTANCE and cls == COMPARATOR and obj.base != OBJECT:
            return False
        has_no_content = obj.sort in (Sort.INSTANCE, Sort.LAMBDA, Sort.MODEL) and not contents.with_content(
            machine, [obj]
        )
        is_plain_use = cls.startswith(ANY_OBJECT) or is_function_type(cls) or not is_library(cls)
        if has_no_content and not is_plain_use and not call.member.owner.startswith("java/lang/invoke/"):
            return False
    return True


def _overrides_library(machine: Machine, cls: str) -> bool:
    """Say whether the class overrides a method of a library class, which that class's other methods may call."""
    parents = [machine.classes[parent] for parent in machine.classes.parents(cls)]
    theirs = [file for file in parents if is_library(file.name) and not MADE_TO_EXTEND.fullmatch(file.name)]
    own = (key for file in parents if not is_library(file.name) for key in file.methods)
    overriding = {key for key in own if not key[0].startswith("<") and COMMON.get(key[0]) != key[1]}
    return any(not file.methods[key].access & STATIC for file in theirs for key in overriding & file.methods.keys())


def run(machine: Machine, wanted: list[tuple[Obj, str]], offered: Refs, seen: list[Node]) -> Node:
    """Call each object's method any number of times, on anything offered or returned, and give all that they return.

    An empty name stands for the one method of a function.
    """
    calls = [(obj, method) for obj, name in wanted for method in _methods(machine, obj, name)]
    if not calls:
        return NOTHING
    graph = machine.graph
    pool, _ = machine.allocate(Sort.LIBRARY, OBJECT)
    owners = frozenset(obj for obj, method in calls if method and method.name in COMMON)
    machine.state.slots[pool, CONTENT] = graph.make("call", seen)

    def call(obj: Obj, method: Method | None) -> Node:
        before = machine.held(pool, CONTENT)
        refs = offered | owners | {NULL, MADE_VALUE} | before.refs | contents.members(machine, before.refs)
        kinds, returns = signature(method.type if method else obj.about.type)
        arguments = [
            graph.source(
                "offered", [before], None, machine.narrowed(refs, class_of(kind)) if class_of(kind) else NO_REFS
            )
            for kind in kinds
        ]
        if method:
            result = machine.run(method, [machine.reference(obj, before), *arguments])
        else:
            result = machine.apply_function(obj, machine.reference(obj, before), arguments, returns)
        learnt = contents.read(machine, result, in_order(result.refs - MAYBE_NULL), deep=True)
        if any(obj.sort is Sort.INSTANCE for obj in result.refs):  # The library may compare it by its own methods.
            learnt += [node for _, nodes in machine.reachable([result]) for node in nodes]
        kept = NO_REFS if method and method.name in COMMON else result.refs
        machine.state.slots[pool, CONTENT] = graph.make("call", [before, *learnt], None, before.refs | kept)
        return NOTHING

    def step() -> None:
        actions = [functools.partial(call, *callback) for callback in calls]
        machine.cases(machine.held(pool, CONTENT), [*actions, lambda: NOTHING])

    was_guessing, machine.is_guessing = machine.is_guessing, True
    machine.repeat(lambda: graph.holds(graph.source("again", [machine.held(pool, CONTENT)])), step)
    machine.is_guessing = was_guessing
    return machine.state.slots.pop((pool, CONTENT), NOTHING)


def _methods(machine: Machine, obj: Obj, name: str) -> list[Method | None]:
    """Give the job's own code for the method, or None for a lambda's."""
    if obj.sort is Sort.LAMBDA:
        return [None]
    classes = machine.classes
    interfaces = filter(is_function_type, classes.ancestry(obj.cls))
    abstract = (key for cls in interfaces for key, method in classes[cls].methods.items() if method.access & ABSTRACT)
    keys = [(name, COMMON[name])] if name else [key for key in abstract if key[0] not in COMMON]
    found = [classes.method(obj.cls, *key) for key in keys]
    if name == "toString" and found[0] and found[0].owner == OBJECT:  # That prints the hash code.
        return _methods(machine, obj, "hashCode")
    return [method for method in found if method and not is_library(method.owner)]
