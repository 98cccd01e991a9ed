"""Plays what Hadoop hands to a mapper or a reducer, in either API: its context, and a key's values."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from mradvisor.proof import contents, library
from mradvisor.proof.classfile import Member, class_of
from mradvisor.proof.effect import Call, Effect, Source
from mradvisor.proof.events import Act
from mradvisor.proof.graph import NOTHING, Node
from mradvisor.proof.machine import Machine
from mradvisor.proof.objects import OBJECT, Sort
from mradvisor.proof.paths import ANY_EXCEPTION
from mradvisor.proof.plays.reflection import class_node, instantiate
from mradvisor.proof.plays.writables import deserialize
from mradvisor.proof.table import CACHED, OF_REDUCERS, OF_TASK, TOTAL

Emit = Callable[[Node, Node], object]

POSITION = "<position>"
PROGRESS = Effect(source=Source.PROGRESS, fails_by=0)
ANSWERS = {
    **dict.fromkeys(("getCounter", "getInputSplit", "getJobName", "getJobID", "getUser"), TOTAL),
    **dict.fromkeys(("setStatus", "progress", "getWorkingDirectory", "hashCode"), TOTAL),
    **CACHED,
    **dict.fromkeys(("getProgress", "getStatus"), PROGRESS),
    "incrCounter": Effect(act=Act.COUNT, fails_by=0),
    "getTaskAttemptID": OF_TASK,
    "getNumReduceTasks": OF_REDUCERS,
}


class Values:
    """The values of one key after another. A `value` node is the one at a position, and `step` leads to the next."""

    def __init__(self, machine: Machine, conf: Node, *, refills_key: bool, keys_vary: bool) -> None:
        self._machine, self._refills_key, self._keys_vary = machine, refills_key, keys_vary
        self.key = instantiate(machine, machine.given.key_class, conf)
        self.value = instantiate(machine, machine.given.value_class, conf)
        self._obj, self.reference = machine.allocate(Sort.MODEL, OBJECT, is_exact=False, about=self)
        machine.state.slots[self._obj, POSITION] = self._group = NOTHING
        self._key_as_read: list[Node] = []

    def next_key(self) -> Node:
        """Move to the next key, and give whether there is one."""
        machine, graph = self._machine, self._machine.graph
        machine.state.slots[self._obj, POSITION] = self._group = graph.source("group")
        deserialize(machine, self.key, graph.make("key", [self._group]))
        deserialize(machine, self.value, graph.make("value", [self._group]))
        self._key_as_read = self._key_now()
        return graph.source("another group")

    def _key_now(self) -> list[Node]:
        """Give all that the key holds, where Hadoop compares that very object with the next, as the old API does."""
        return [] if self._refills_key else [node for _, nodes in self._machine.reachable([self.key]) for node in nodes]

    def has_key_changed(self) -> bool:
        return set(self._key_now()) != set(self._key_as_read)

    def _has_more(self) -> Node:
        return self._machine.graph.make("more", [self._machine.held(self._obj, POSITION)])

    def _next(self) -> Node:
        machine, graph = self._machine, self._machine.graph
        position = machine.held(self._obj, POSITION)

        if machine.is_catching:  # After `hasNext` this leads nowhere.
            ended = graph.test("eq", self._has_more(), graph.constant(0))
            machine.throw(machine.fork(ended), graph.make("thrown", (), None, ANY_EXCEPTION))

        def refill_key() -> Node:
            deserialize(machine, self.key, graph.make("key", [position if self._keys_vary else self._group]))
            return NOTHING

        if self._refills_key:  # ReduceContextImpl reads the key again with each value but the first.
            machine.cases(position, [refill_key, lambda: NOTHING])
        deserialize(machine, self.value, graph.make("value", [position]))
        machine.state.slots[self._obj, POSITION] = graph.make("step", [position])
        return self.value

    def _each(self, action: Callable[[Node], object]) -> None:
        graph = self._machine.graph
        self._machine.repeat(
            lambda: graph.test("ne", self._has_more(), graph.constant(0)), lambda: action(self._next())
        )

    def play(self, call: Call) -> Node:
        machine = self._machine
        match call.name:
            case "iterator":
                return self.reference
            case "hasNext":
                return self._has_more()
            case "next":
                return self._next()
            case "forEach" | "forEachRemaining":
                accept = Member("java/util/function/Consumer", "accept", f"(L{OBJECT};)V")
                self._each(lambda value: machine.send(call.arguments[0], *accept, value))
                return NOTHING
            case "spliterator":
                obj, reference = machine.allocate(Sort.LIBRARY, class_of(call.returns), is_exact=False)

                def keep(value: Node) -> None:
                    held = [node for _, nodes in machine.reachable([value]) for node in nodes]
                    contents.change(machine, reference, [obj], "change", held, value.refs)

                self._each(keep)
                return reference
        return call.unknown(machine)


@dataclass
class Context:
    """A context of the new API, or the old API's collector and reporter in one."""

    machine: Machine
    conf: Node
    emit: Emit | None = None
    advance: Callable[[], Node] | None = None
    current: Callable[[int], Node] | None = None
    """Gives the key for 0, the value for 1, and a key's values for 2."""

    def __post_init__(self) -> None:
        self.reference = self.machine.allocate(Sort.MODEL, OBJECT, is_exact=False, about=self)[1]

    def play(self, call: Call) -> Node:
        machine, getters = self.machine, ("getCurrentKey", "getCurrentValue", "getValues")
        if call.name in ("write", "collect") and self.emit:
            self.emit(*call.arguments)
            return NOTHING
        if call.name in ("getConfiguration", "getJobConf"):
            return self.conf
        if call.name in ("nextKey", "nextKeyValue") and self.advance:
            machine.record(Act.READ_AHEAD, [machine.graph.make(Source.SPLIT, (), "where its split ends")])
            return self.advance()
        if call.name in getters and self.current:
            return self.current(getters.index(call.name))
        if call.name in ("getMapOutputKeyClass", "getMapOutputValueClass"):
            return class_node(machine, machine.given.key_class if "Key" in call.name else machine.given.value_class)
        if call.name == "getInputSplit":
            machine.record(Act.ASK_SPLIT)
        if call.name in ANSWERS:
            return library.apply(machine, ANSWERS[call.name], replace(call, objects=[]))
        return call.unknown(machine)
