"""Follows calls and fields through a job's code. Each call is followed anew, with the objects that it is given."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from mradvisor.proof import callbacks, flow, library
from mradvisor.proof.classes import Classes
from mradvisor.proof.classfile import PRIVATE, STATIC, Member, Method, class_of, signature
from mradvisor.proof.effect import Call, Effect
from mradvisor.proof.events import Act, short
from mradvisor.proof.flow import Block, Cycle
from mradvisor.proof.frames import Frame
from mradvisor.proof.given import Given, package_of
from mradvisor.proof.graph import FALSE, NOTHING, Node
from mradvisor.proof.heap import Heap, field_cell
from mradvisor.proof.kinds import BOXES, FUNCTIONS, is_immutable, is_library
from mradvisor.proof.objects import DATE, FOREIGN, NO_REFS, NULL, OBJECT, THROWABLE, UNKNOWN, Obj, Sort, value_of
from mradvisor.proof.paths import RETURNED, THROWN, State
from mradvisor.proof.plays import PLAYS
from mradvisor.proof.recursion import Recursions
from mradvisor.proof.statics import Statics
from mradvisor.proof.table import PRINTS, PURE, STATIC_FIELDS, TABLE

MAX_DEPTH = 60
# The kinds of method handle, from section 5.4.3.5 of the JVM specification.
VIRTUAL_HANDLES, STATIC_HANDLE, CONSTRUCTOR_HANDLE = (5, 9), 6, 8


class Function(NamedTuple):
    """What a lambda or a method reference does."""

    name: str
    type: str
    """The interface's method, with the types that generics give it here."""
    handle: int
    target: Member
    captured: int


class Machine(Heap):
    def __init__(self, classes: Classes, given: Given, *, dates_change: bool = False) -> None:
        super().__init__(classes)
        self.given = given
        self.dates_change = dates_change
        """Until the code is seen to set a Date, each one that it makes is taken as a plain number."""
        self.statics = Statics(self)
        self.comparators: dict[str, Node] = {}
        """What initializers have registered for each class of key."""
        self.input_types: tuple[str, ...] = ()
        """The classes of the records in a file that names its own."""
        self.own_packages = {package_of(given.key_class), package_of(given.value_class)} - {"org/apache"}
        self.is_in_output = False
        """While the job's output format or its writer runs. A writer that is opened at another time has a side file."""
        self.may_open_part = False
        self.part: Obj | None = None
        """The stream of the reducer's file, if a format of the job's own has opened it."""
        self.work_for_libraries = 0
        """Past this much work, code outside the job's packages and Hadoop's is not followed."""
        self._recursions = Recursions(self)
        self._running: list[Method] = []
        self._ordered: Callable[[Method], list[Block | Cycle]] = functools.cache(flow.ordered)
        self._streams = {name: Obj(Sort.LIBRARY, "java/io/PrintStream", about=act) for name, act in PRINTS.items()}

    def run(self, method: Method, arguments: list[Node]) -> Node:
        returns = signature(method.type)[1]
        if method.body is None:
            return self.unknown(f"calls the native method {short(method.owner)}.{method.name}", arguments, returns)
        if self._is_given_up(method) or len(self._running) > MAX_DEPTH:
            return self.unknown(
                f"calls {short(method.owner)}.{method.name}, which is too large to follow", arguments, returns
            )
        if self._running.count(method) > 1:  # It may well come twice in a chain of calls, on other objects.
            return self._recursions.call(method, arguments)
        return self.follow(method, arguments)

    def _is_given_up(self, method: Method) -> bool:
        """Say whether to stop following other people's libraries, so that the rest of the job can still be judged."""
        is_own = package_of(method.owner) in self.own_packages or method.owner.startswith("org/apache/hadoop/")
        return not is_own and (self.has_met_unknown or self.work > self.work_for_libraries)

    def follow(self, method: Method, arguments: list[Node]) -> Node:
        site = self.site(method)
        outer = self.caller, self.place, self.sites_used, self.is_catching
        raised, self.raised, self.caller = self.raised, None, site
        self._running.append(method)
        exits = Frame(self, method, len(self._running)).run(self._ordered(method), arguments)
        self._running.pop()
        self.caller, self.place, self.sites_used, self.is_catching = outer
        self.raised = self.joined(raised, exits[THROWN]) if THROWN in exits else raised
        self.state = exits.get(RETURNED) or State({}, FALSE)
        return self.state.slots.pop(RETURNED, NOTHING)

    def send(self, receiver: Node, owner: str, name: str, descriptor: str, *arguments: Node) -> Node:
        """Call a method as Hadoop or a library would."""
        return self.call(Member(owner, name, descriptor), receiver, list(arguments), is_virtual=True)

    def call(self, member: Member, receiver: Node | None, arguments: list[Node], *, is_virtual: bool) -> Node:
        if not self.is_live:
            return NOTHING
        self.spend(4)
        if receiver is None:
            return self._enter(self._declared(member), Call(member, None, [], arguments))
        declared = None if is_library(member.owner) else self.classes[member.owner].methods.get(member[1:])
        is_virtual = is_virtual and not (declared and declared.access & PRIVATE)
        groups: dict[Any, list[Obj]] = {}
        for obj in self.targets(receiver, member.owner):
            groups.setdefault(self._dispatch(obj, member) if is_virtual else self._declared(member), []).append(obj)
        calls = {
            target: Call(member, self.graph.retyped(receiver, frozenset(objects)), objects, arguments)
            for target, objects in groups.items()
        }
        return self.cases(receiver, [functools.partial(self._enter, target, call) for target, call in calls.items()])

    def _declared(self, member: Member) -> Method | Effect | None:
        if member.name == "<init>":
            if is_library(member.owner):
                return self._effect([member.owner, *self._exception(member.owner)], member.name)
            return self.classes[member.owner].methods.get(member[1:])
        return self._inherited(member.owner, member)

    def _exception(self, cls: str) -> list[str]:
        return [THROWABLE] if self.classes.is_a(cls, THROWABLE) else []

    def _inherited(self, cls: str, member: Member) -> Method | Effect | None:
        if is_library(cls):
            return self._effect([cls], member.name) or self._effect(self.classes.ancestry(cls), member.name)
        method = self.classes.method(cls, member.name, member.type)
        return self._inherited(method.owner, member) if method and is_library(method.owner) else method

    def _effect(self, classes: list[str], name: str) -> Effect | None:
        for cls in classes:
            entries = TABLE.get("[" if cls.startswith("[") else cls, {})
            if name in entries or "*" in entries:
                return entries.get(name, entries.get("*"))
        return library.of_immutable(classes[0], name)

    def _dispatch(self, obj: Obj, member: Member) -> object:
        if obj.sort is Sort.MODEL or (obj.sort is Sort.LAMBDA and member.name == obj.about.name):
            return obj if member.owner != OBJECT else self._inherited(OBJECT, member)
        if obj.cls == THROWABLE and not is_library(member.owner):  # A library's exception, in a handler for its class.
            return self._inherited(THROWABLE, member) or PURE
        if obj is UNKNOWN or (obj is FOREIGN and (not is_library(member.owner) or member.owner.startswith(FUNCTIONS))):
            return obj
        is_narrower = not obj.is_exact and is_library(member.owner) and self.classes.is_a(member.owner, obj.cls)
        return self._inherited(member.owner if is_narrower else obj.cls, member)

    def _enter(self, target: object, call: Call) -> Node:
        if isinstance(target, Method):
            if bool(target.access & STATIC) != (call.receiver is None):
                return call.unknown(self)
            if target.access & STATIC:
                self.statics.holder(target.owner)
            return self.run(target, call.operands)
        if isinstance(target, Effect):
            if not callbacks.can_be_followed(self, call):
                return self.unknown(f"passes an object of its own to {call}", call.operands, call.returns)
            played = PLAYS[target.play](self, call, target) if target.play else None
            return played or library.apply(self, target, call)
        if target is FOREIGN:
            return self._foreign(call.operands, call.returns)
        if isinstance(target, Obj) and target.sort is Sort.LAMBDA:
            return self.apply_function(target, call.this, call.arguments, call.returns)
        if isinstance(target, Obj) and target.sort is Sort.MODEL:
            answer: Node = target.about.play(call)
            return answer
        return call.unknown(self)

    def _foreign(self, operands: list[Node], returns: str) -> Node:
        self.record(Act.FOREIGN_CALL, operands[:1])
        return self.graph.make("call", operands, FOREIGN, self.any_of(returns, FOREIGN))

    def link(self, member: Member, details: list[Any], arguments: list[Node]) -> Node:
        """Run an `invokedynamic`, whose bootstrap class is the member's owner."""
        if member.owner != "java/lang/invoke/LambdaMetafactory":
            call = Call(member, None, [], arguments, details)
            return self._enter(self._effect([member.owner], member.name), call)
        handle, target = details[1]
        function = Function(member.name, details[2], handle, target, len(arguments))
        obj, reference = self.allocate(Sort.LAMBDA, class_of(signature(member.type)[1]), about=function)
        for number, captured in enumerate(arguments):
            self.state.slots[obj, str(number)] = captured
        return reference

    def apply_function(self, obj: Obj, reference: Node, arguments: list[Node], returns: str) -> Node:
        function: Function = obj.about
        target, offered = function.target, signature(function.type)[0]
        kinds, gives = signature(target.type)
        captured = [self.get(reference, [obj], str(number)) for number in range(function.captured)]
        values = [
            *captured,
            *(self._adapted(value, kind, kind) for value, kind in zip(arguments, offered, strict=True)),
        ]
        receiver = None if function.handle in (STATIC_HANDLE, CONSTRUCTOR_HANDLE) else values.pop(0)
        had = [*kinds, *offered][-len(values) :] if values else []
        values = [self._adapted(value, has, wanted) for value, has, wanted in zip(values, had, kinds, strict=True)]
        if function.handle == CONSTRUCTOR_HANDLE:
            return self.construct(target, values)
        result = self.call(target, receiver, values, is_virtual=function.handle in VIRTUAL_HANDLES)
        return result if "V" in (returns, gives) else self._adapted(result, gives, returns)

    def _adapted(self, value: Node, has: str, wanted: str) -> Node:
        """Box, unbox or cast a value, as the class that the JVM makes for a lambda does."""
        if not class_of(wanted):
            self.check_not_null(value)
            return self.graph.retyped(value, NO_REFS)
        if not value.refs and has in BOXES:
            return self.graph.retyped(value, value_of(BOXES[has]))
        return self.cast(value, class_of(wanted))

    def cast(self, value: Node, cls: str) -> Node:
        refs = self.narrowed(value.refs, cls)
        if refs != value.refs or not all(obj.is_exact or self.classes.is_a(obj.cls, cls) for obj in refs):
            self.may_throw(value)
        if not refs:
            self.dead_end()
        return self.graph.retyped(value, refs) if refs != value.refs else value

    def new(self, cls: str) -> Node:
        if is_immutable(cls) or (cls == DATE and not self.dates_change):
            return self.graph.make("blank", (), self.site(cls), value_of(cls))
        if not is_library(cls):
            self.statics.holder(cls)
        return self.allocate(Sort.LIBRARY if is_library(cls) else Sort.INSTANCE, cls)[1]

    def construct(self, constructor: Member, arguments: list[Node]) -> Node:
        made = self.new(constructor.owner)
        value = self.call(constructor, made, arguments, is_virtual=False)
        return value if made.op == "blank" else made

    def get_static(self, member: Member) -> Node:
        if member.owner == "java/lang/System" and member.name in self._streams:
            return self.reference(self._streams[member.name])
        field = self.classes.field(member)
        if not is_library(field.owner):
            return self.statics.read(field)
        cls = class_of(field.type)
        if cls and not is_immutable(cls) and f"{field.owner}.{field.name}" not in STATIC_FIELDS:
            return self.unknown(f"uses {short(field.owner)}.{field.name}", (), field.type)
        return self.graph.make("static", (), member, self.narrowed(self.any_of(field.type), cls or OBJECT) - {NULL})

    def put_static(self, member: Member, value: Node) -> None:
        field = self.classes.field(member)
        if is_library(field.owner):
            self.unknown(f"sets {short(field.owner)}.{field.name}", [value])
        else:
            self._label(value, field.name)
            self.put(NOTHING, [self.statics.holder(field.owner)], field_cell(field.owner, field.name), value)

    def get_field(self, reference: Node, member: Member) -> Node:
        name, objects, others = self._holders(reference, member)
        value = self.get(reference, objects, name)
        if others:
            refs = value.refs | self.any_of(member.type, others[0])
            return self.graph.make("one of", (reference, value), name, refs)
        return value

    def put_field(self, reference: Node, member: Member, value: Node) -> None:
        name, objects, others = self._holders(reference, member)
        self._label(value, member.name)
        self.put(reference, objects, name, value, surely=not others)

    def _holders(self, reference: Node, member: Member) -> tuple[str, list[Obj], list[Obj]]:
        """Give a field's cell, the objects whose field can be followed, and the others."""
        field = self.classes.field(member)
        objects = self.targets(reference, member.owner)
        known = [] if is_library(field.owner) else [obj for obj in objects if obj.sort is Sort.INSTANCE]
        # No library throws an exception whose fields the job's code can name.
        others = [obj if obj is FOREIGN else UNKNOWN for obj in objects if obj not in known and obj.cls != THROWABLE]
        if UNKNOWN in others:
            self.unknown(f"uses the field {short(field.owner)}.{field.name}", [reference])
        elif others:
            self._foreign([reference], "V")
        return field_cell(field.owner, field.name), known, others

    def _label(self, value: Node, name: str) -> None:
        for obj in value.refs:
            if obj.site is not None and not obj.label:
                obj.label = name
