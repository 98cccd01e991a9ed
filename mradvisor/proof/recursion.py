"""Sums up a recursion that only computes and builds, as a loop of calls on whatever any deeper call may be given."""

from typing import TYPE_CHECKING

from mradvisor.proof.classfile import STATIC, Method, class_of, signature
from mradvisor.proof.events import Act, Loop, short
from mradvisor.proof.graph import NOTHING, Node
from mradvisor.proof.objects import NO_REFS, OBJECT, Obj, Sort

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

GIVEN, RETURNED = "<given>", "<returned>"


class Recursions:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._pools: dict[Method, Obj] = {}
        """For each method that is being summed up, what its calls have been given and have returned."""

    def call(self, method: Method, arguments: list[Node]) -> Node:
        machine = self._machine
        if pool := self._pools.get(method):
            self._add(pool, GIVEN, arguments)
            machine.may_throw(machine.held(pool, GIVEN))
            return self._result(pool, method)
        self._pools[method] = pool = machine.allocate(Sort.INSTANCE, OBJECT)[0]
        machine.state.slots[pool, GIVEN] = machine.state.slots[pool, RETURNED] = NOTHING
        self._add(pool, GIVEN, arguments)
        first_event, was_guessing = len(machine.events), machine.is_guessing
        machine.is_guessing = True
        loop = machine.repeat(
            lambda: machine.graph.holds(machine.graph.source("again", [machine.held(pool, GIVEN)])),
            lambda: machine.cases(machine.held(pool, GIVEN), [lambda: self._once(pool, method), lambda: NOTHING]),
        )
        machine.is_guessing = was_guessing
        del self._pools[method]
        if _changes_something(loop, pool) or any(
            e.act not in (Act.FAIL, Act.GROW) for e in machine.events[first_event:]
        ):
            what = f"calls {short(method.owner)}.{method.name}, a recursion that changes things"
            return machine.unknown(what, arguments, signature(method.type)[1])
        return self._result(pool, method)

    def _add(self, pool: Obj, cell: str, values: list[Node]) -> None:
        machine, before = self._machine, self._machine.held(pool, cell)
        refs = before.refs.union(*(value.refs for value in values))
        machine.state.slots[pool, cell] = machine.graph.make("call", [before, *values], None, refs)

    def _any(self, pool: Obj, cell: str, kind: str) -> Node:
        machine = self._machine
        refs = machine.narrowed(machine.held(pool, cell).refs, class_of(kind)) if class_of(kind) else NO_REFS
        return machine.graph.source("recursion", [machine.held(pool, name) for name in (GIVEN, RETURNED)], None, refs)

    def _result(self, pool: Obj, method: Method) -> Node:
        return self._any(pool, RETURNED, signature(method.type)[1])

    def _once(self, pool: Obj, method: Method) -> Node:
        kinds = signature(method.type)[0]
        kinds = kinds if method.access & STATIC else (f"L{method.owner};", *kinds)
        result = self._machine.follow(method, [self._any(pool, GIVEN, kind) for kind in kinds])
        if self._machine.is_live:
            self._add(pool, RETURNED, [result])
        return NOTHING


def _changes_something(loop: Loop, pool: Obj) -> bool:
    """Say whether a call changes an object that it has not made itself."""
    for slot, carried in loop.carried.items():
        following = carried.inputs[1]
        while following.op in ("kept", "gather"):
            following = following.inputs[0]
        if following is not carried and (isinstance(slot, int) or slot[0] is not pool):
            return True
    return False
