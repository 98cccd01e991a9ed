"""Carries out a call of a library's method, as its entry in the table of effects describes it."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from mradvisor.proof import callbacks, contents
from mradvisor.proof.classfile import class_of
from mradvisor.proof.effect import Call, Does, Effect, Gives, Looks, Source
from mradvisor.proof.events import Act
from mradvisor.proof.graph import NOTHING, Node, bare, whole_number
from mradvisor.proof.heap import in_order
from mradvisor.proof.kinds import BOXES, is_immutable, is_value
from mradvisor.proof.objects import (
    BACKING,
    CONTENT,
    DATE,
    MADE,
    MAYBE_NULL,
    NO_REFS,
    NULL,
    RESIDUE,
    SCRATCH,
    STRING,
    Obj,
    Refs,
    Sort,
    value_of,
)
from mradvisor.proof.table import CHANCE, PURE, SIMPLE_WRITABLES

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

ENUM = "java/lang/Enum"
# What a type parameter is erased to. An argument of such a type may be kept as a member.
MEMBER_TYPES = {
    *(f"java/lang/{name}" for name in ("Object", "Comparable", "Enum")),
    *(f"org/apache/hadoop/io/{name}" for name in ("Writable", "WritableComparable")),
}
# Whatever method is given one of these may change it.
CONSUMED_TYPES = {
    *(f"java/lang/{name}" for name in ("StringBuffer", "StringBuilder", "Appendable", "Readable")),
    *(f"java/io/{name}" for name in ("Reader", "InputStream", "DataInput", "Writer", "OutputStream", "DataOutput")),
    *(f"java/util/{name}" for name in ("Iterator", "Enumeration", "Spliterator", "Random")),
    *("java/io/PrintStream", "java/io/PrintWriter", "java/text/ParsePosition", "java/text/FieldPosition"),
    *(f"java/util/function/{name}Consumer" for name in ("Int", "Long", "Double")),
    *("java/nio/ByteBuffer", "java/nio/CharBuffer", "java/security/MessageDigest"),
}
# Where a class of values has such a method that returns no object, it writes into an array that it is given.
FILLERS = "getBytes", "encode", "decode", "encodeHex", "decodeHex"
# Their entries leave out failures that no working job has. A handler may be there for just those.
SELDOM_THROWING = "format", "formatted", "printf", "subList", "subSet", "listIterator", "stream", "nCopies"
# Two objects of such a class are equal, or tie in their natural order, only if nothing can tell them apart.
PLAIN = {*BOXES.values(), "java/lang/String", "java/math/BigInteger", *SIMPLE_WRITABLES}
# What is or may be a hash table, whose order after `clear` depends on how large it had grown.
HASHED = re.compile(r"/(Hash(Map|Set|table)|ConcurrentHashMap|Properties|MapWritable|Map|Set|Collection|Object)$")


def of_immutable(cls: str, name: str) -> Effect | None:
    if not is_value(cls):
        return None
    return CHANCE if name == "now" else replace(PURE, gives=Gives.COPY) if cls == "java/lang/String" else PURE


def are_plain(refs: Refs) -> bool:
    return all(obj.cls in PLAIN and obj.sort is not Sort.INSTANCE for obj in refs - MAYBE_NULL - value_of(DATE))


def oldest(content: Node) -> Node:
    """Give what an object held before the changes that can be traced back."""
    while content.op in ("change", "append", "insert", "put"):
        content = content.inputs[0]
    return content


def apply(machine: Machine, effect: Effect, call: Call) -> Node:
    return Application(machine, effect, call).run()


class Application:
    def __init__(self, machine: Machine, effect: Effect, call: Call) -> None:
        self._machine, self._graph, self._effect, self._call = machine, machine.graph, effect, call
        self._is_new = call.name == "<init>" and not call.makes_value
        self._receivers = [] if self._is_new or call.makes_value else call.objects
        self._classes = [class_of(kind) for kind in call.kinds]
        self._given = [
            in_order(machine.narrowed(argument.refs, cls) - MAYBE_NULL) if cls else []
            for argument, cls in zip(call.arguments, self._classes, strict=True)
        ]
        self._never_gives_null = call.member.owner in ("java/lang/String", *BOXES.values()) and not effect.source
        self._kept = NO_REFS
        """The arguments that may become members."""
        self._containers: list[Obj] = []
        self._functions = [obj for obj in self._receivers if callbacks.is_function(machine, obj, call.member.owner)]
        for argument, cls, objects in zip(call.arguments, self._classes, self._given, strict=True):
            if cls in MEMBER_TYPES:
                self._kept |= argument.refs
            elif callbacks.is_function_type(cls):
                self._functions += [obj for obj in objects if obj.sort is not Sort.VALUE]
            else:
                self._containers += [obj for obj in contents.with_content(machine, objects) if obj.base != ENUM]

    def run(self) -> Node:
        machine, effect, call = self._machine, self._effect, self._call
        inputs = self._arguments()
        own = contents.read(machine, call.this, self._receivers, **self._depth()) if self._receivers else []
        returned = callbacks.run(machine, self._callbacks(), self._offered(), [*own, *inputs])
        inputs += [returned] if returned is not NOTHING else []
        if effect.source:
            what = f"{call} in a static initializer" if machine.statics.is_starting else str(call)
            is_once = effect.source == Source.CHANCE and machine.statics.is_starting
            inputs.append(self._graph.source(Source.JVM if is_once else effect.source, (), what))
        if self._shows_order_of_enums():
            inputs.append(self._graph.make(Source.JVM, (), "the hashCode of an enum in a hash table"))
        is_plain = effect.looks is Looks.SURFACE or are_plain(self._members() | self._kept)
        is_plain = is_plain and not self._functions and returned is NOTHING
        seen = [*own, *inputs]
        if effect.ignores_order and is_plain:
            seen = [self._graph.make("unordered", seen)]
        op = "listed" if effect.keeps_bag and is_plain else "call"
        outcome = self._graph.make(op, seen, call.member[1:])
        if effect.act:
            machine.record(
                effect.act, [outcome], "" if effect.act is Act.COUNT else f"calls {call}, which {effect.act.value}"
            )
        if effect.does is not Does.RESETS:
            self._change(inputs, outcome, returned.refs)
        deciding = inputs if effect.does is Does.RESETS else seen
        self._may_throw(deciding if op == "call" else [self._graph.make("unordered", deciding)])
        if effect.does is Does.RESETS and not self._is_new:
            content = self._graph.make("call", inputs, call.member[1:], self._kept) if inputs else NOTHING
            leaves_residue = any(HASHED.search(obj.base) for obj in self._receivers)
            contents.reset(machine, call.this, self._receivers, content, leaves_residue=leaves_residue)
        return self._result(outcome, returned.refs)

    def _shows_order_of_enums(self) -> bool:
        machine = self._machine
        if not self._depth()["residue"] or self._effect.does is Does.RESETS:
            return False
        given = [*self._receivers, *self._containers, *in_order(self._kept)]
        tables = [obj for obj in contents.behind(machine, given) if obj.is_exact and HASHED.search(obj.base)]
        return any(member.base == ENUM for member in contents.members(machine, tables))

    def _depth(self) -> dict[str, bool]:
        effect = self._effect
        is_lookup = effect.looks is Looks.LOOKUP or (effect.looks is Looks.SURFACE and effect.ignores_order)
        return {"deep": effect.looks is not Looks.SURFACE, "residue": not is_lookup}

    def _arguments(self) -> list[Node]:
        """Give all that the method can learn from its arguments."""
        inputs = []
        for number, (argument, objects) in enumerate(zip(self._call.arguments, self._given, strict=True)):
            is_kept_only = self._effect.looks is Looks.SURFACE and self._classes[number] in MEMBER_TYPES
            printed = contents.behind(self._machine, objects, deep=True) if self._effect.looks is Looks.TEXT else []
            if any(obj.cls.endswith("/InputSplit") for obj in printed):
                inputs.append(self._graph.make(Source.SPLIT, (), "its split's bounds"))
            if not objects or is_kept_only:
                inputs.append(argument)
            elif text := self._bytes_in_use(number, objects):
                inputs += contents.read(self._machine, NOTHING, text)
            else:
                inputs += contents.read(self._machine, argument, objects, deep=self._effect.looks is not Looks.SURFACE)
        return inputs

    def _bytes_in_use(self, number: int, objects: list[Obj]) -> Refs:
        """Give the Text whose `getBytes(), 0, getLength()` these arguments are. That leaves its spare bytes out."""
        content, following = self._machine.held(objects[0], CONTENT), self._call.arguments[number + 1 : number + 3]
        if len(objects) > 1 or content.op != "all bytes" or not following:
            return NO_REFS
        size, start = bare(following[-1]), following[:-1]
        is_whole = (
            size.op == "size" and size.inputs[0] is content.inputs[0] and all(whole_number(n) == 0 for n in start)
        )
        return self._machine.held(objects[0], BACKING).refs if is_whole else NO_REFS

    def _members(self) -> Refs:
        return contents.members(self._machine, [*self._receivers, *self._containers])

    def _offered(self) -> Refs:
        """Give what the library may pass to the job's code."""
        return self._members() | self._kept

    def _callbacks(self) -> list[tuple[Obj, str]]:
        machine, looks = self._machine, self._effect.looks
        near = contents.behind(machine, [*self._receivers, *self._containers, *self._functions])
        backing = NO_REFS.union(*(machine.held(obj, BACKING).refs for obj in near if obj.sort is not Sort.VALUE))
        functions = [*self._functions, *(obj for obj in in_order(backing) if callbacks.is_function(machine, obj))]
        found = [(obj, "") for obj in dict.fromkeys(functions) if obj.sort in (Sort.LAMBDA, Sort.INSTANCE)]
        if looks is not Looks.SURFACE:
            reached = contents.behind(machine, [*near, *(obj for given in self._given for obj in given)], deep=True)
            names = ["toString"] if looks is Looks.TEXT else ["equals", "hashCode", "compareTo"]
            is_commons = self._call.member.owner.startswith("org/apache/commons")
            names += ["toString"] if is_commons or self._call.name in ("toString", "format") else []
            own = [obj for obj in reached if obj.sort is Sort.INSTANCE and obj not in self._receivers]
            found += [(obj, name) for obj in own for name in names]
        return found

    def _may_throw(self, seen: list[Node]) -> None:
        has_bounds = self._call.kinds[-2:] == ("I", "I") and self._effect.looks is Looks.TEXT
        seldom_throws = self._machine.is_catching and self._call.name in SELDOM_THROWING
        deciding = None if has_bounds or seldom_throws else self._effect.fails_by
        if deciding is None:
            self._machine.may_throw(*seen)
        elif deciding:
            self._machine.may_throw(*self._call.operands[:deciding])
        elif self._machine.is_catching:
            for argument, cls in zip(self._call.arguments, self._classes, strict=True):
                if cls not in MEMBER_TYPES and self._effect.looks is not Looks.TEXT:
                    self._machine.check_not_null(argument)

    def _change(self, inputs: list[Node], outcome: Node, returned: Refs) -> None:
        machine, effect, call = self._machine, self._effect, self._call
        kept = self._kept | returned | contents.members(machine, self._containers)
        kept = (NO_REFS if effect.looks is Looks.TEXT else kept) | (STRING if effect.adds_values else NO_REFS)
        if effect.does in (Does.CHANGES, Does.ADVANCES) and not self._is_new:
            machine.record(Act.GROW, [oldest(machine.held(obj, CONTENT)) for obj in self._receivers])
            is_deep = effect.does is Does.CHANGES
            changed = [outcome] if effect.looks is not Looks.TEXT else inputs
            contents.change(
                machine, call.this, self._receivers, "change", changed, kept, call.name, through_views=is_deep
            )
        elif effect.does is Does.CONFIGURES:
            for obj in contents.with_content(machine, self._receivers):
                machine.put(
                    call.this, [obj], RESIDUE, self._graph.make("change", [machine.held(obj, RESIDUE), *inputs])
                )
            contents.change(machine, call.this, self._receivers, "change", inputs)
        elif effect.does is Does.SCRIBBLES:
            for obj in contents.with_content(machine, self._receivers):
                machine.touch(obj, SCRATCH)
        for number, (cls, objects) in enumerate(zip(self._classes, self._given, strict=True)):
            is_output = (
                cls.startswith("[")
                and call.returns in ("V", "I")
                and is_value(call.member.owner)
                and call.name in FILLERS
            )
            if number == effect.fills or (cls in CONSUMED_TYPES and not self._is_new) or is_output:
                contents.change(machine, call.arguments[number], objects, "change", [outcome], kept | self._members())

    def _result(self, outcome: Node, returned: Refs) -> Node:
        machine, effect, call = self._machine, self._effect, self._call
        cls = class_of(call.returns)
        if self._is_new:
            for obj in contents.with_content(machine, call.objects):
                self._fill(obj, outcome, returned)
            return NOTHING
        if not cls:
            return outcome
        if is_immutable(cls):
            is_sure = (
                call.makes_value or self._never_gives_null or (effect.fails_by == 0 and "Message" not in call.name)
            )
            refs = machine.any_of(call.returns)
            return self._graph.retyped(outcome, refs - {NULL} if is_sure else refs)
        if effect.gives in (Gives.USUAL, Gives.ARGUMENT) and cls in MEMBER_TYPES:
            refs = self._members() | returned | MAYBE_NULL | (self._kept if effect.gives is Gives.ARGUMENT else NO_REFS)
            return self._graph.retyped(outcome, refs)
        is_changed = effect.does in (Does.CHANGES, Does.ADVANCES, Does.RESETS) and effect.gives is Gives.USUAL
        if is_changed and self._receivers and all(machine.classes.is_a(obj.cls, cls) for obj in self._receivers):
            return call.this
        obj, _ = machine.allocate(Sort.LIBRARY, cls, is_exact=False)
        self._fill(obj, outcome, returned | self._made(cls))
        if effect.fails_by == 0 and not cls.startswith("["):
            return machine.reference(obj)
        outline = self._graph.make("unordered", [outcome]) if outcome.op == "listed" else outcome
        is_never_null = effect.fails_by == 0 or effect.keeps_bag or self._never_gives_null
        return machine.reference(obj, outline, may_be_null=not is_never_null)

    def _made(self, cls: str) -> Refs:
        """Give the members that the library may make for its result."""
        if self._effect.gives is Gives.ENTRIES:
            entry, _ = self._machine.allocate(Sort.LIBRARY, "java/util/Map$Entry", is_exact=False)
            entry.is_many = True
            self._machine.state.slots[entry, BACKING] = self._call.this
            return frozenset([entry])
        if not self._effect.has_own_members:
            return MAYBE_NULL if self._effect.adds_values else NO_REFS
        if not cls.startswith("["):
            return frozenset([MADE])
        return self._machine.any_of(cls[1:]) - (MAYBE_NULL if self._never_gives_null else NO_REFS)

    def _fill(self, obj: Obj, outcome: Node, more: Refs) -> None:
        """Give a new object its content, and what it is a view of."""
        machine, slots = self._machine, self._machine.state.slots
        is_copy = self._effect.gives is Gives.COPY
        viewed = [*contents.with_content(machine, self._receivers), *self._containers]
        members = self._kept | more | (self._members() if is_copy else NO_REFS)
        # A new one is just like a cleared one, so that a round which ends by clearing it carries nothing.
        is_empty = self._is_new and not self._effect.source and not self._call.arguments
        slots[obj, CONTENT] = NOTHING if is_empty else self._graph.retyped(outcome, members)
        # A copy of a sorted collection may have its comparator.
        inherited = [other for other in contents.behind(machine, viewed) if callbacks.is_function(machine, other)]
        backing = frozenset([*self._functions, *(inherited if is_copy else viewed)])
        slots[obj, BACKING] = self._graph.make("backing", (), None, backing) if backing else NOTHING
        if self._effect.act:
            obj.about = self._effect.act
