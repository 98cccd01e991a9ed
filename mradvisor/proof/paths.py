"""Follows all the paths through code at once: forks at a condition, joins after it, and sums a loop up in one round."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from mradvisor.proof.events import Act, Event, Loop, Place, Slot
from mradvisor.proof.graph import FALSE, NOTHING, TRUE, Graph, Node
from mradvisor.proof.objects import NO_REFS, THROWABLE, Cell, Obj, Refs, Sort

# About two seconds of work. It is counted and not timed, so that a busy machine comes to the same answer.
MAX_WORK = 200_000
# Copying or comparing this many cells costs as much as one instruction.
CELLS_PER_STEP = 60
# Where a path goes, beside a method's blocks. The first two are also the slots for what it takes along.
RETURNED, THROWN, DONE = -1, -2, -3
ANY_EXCEPTION = frozenset([Obj(Sort.VALUE, THROWABLE, is_exact=False)])


class TooLargeError(Exception):
    pass


@dataclass
class State:
    slots: dict[Slot, Node]
    guard: Node


Exits = dict[int, State]


class Paths:
    def __init__(self) -> None:
        self.graph = Graph()
        self.state = State({}, TRUE)
        self.events: list[Event] = []
        self.loops: tuple[Loop, ...] = ()
        self.all_loops: list[Loop] = []
        self.place = Place(None)
        self.is_catching = False
        self.raised: State | None = None
        """The paths that have thrown, and have not come to a handler yet."""
        self.lasting: dict[Cell, Node] = {}
        """What each shared object holds when a task begins."""
        self.work = 0
        self.caller: Hashable = None
        self.sites_used = 0
        self._sites: dict[Hashable, int] = {}
        self._carried: dict[int, dict[Slot, Refs]] = {}
        self._earlier: dict[tuple[object, int], Obj] = {}

    @property
    def is_live(self) -> bool:
        return self.state.guard is not FALSE

    def spend(self, steps: int) -> None:
        self.work += steps
        if self.work + self.graph.size > MAX_WORK:
            raise TooLargeError

    def site(self, tag: Hashable = None) -> int:
        """Give a number for this point in this chain of calls, which is the same in each round of a loop."""
        self.sites_used += 1
        return self._sites.setdefault((self.caller, self.place.at, self.sites_used, tag), len(self._sites))

    def record(self, act: Act, inputs: Sequence[Node] = (), text: str = "") -> None:
        if self.is_live and act is not Act.LOG:
            self.events.append(Event(act, tuple(inputs), self.state.guard, self.loops, self.place, text))

    def initial(self, slot: Slot) -> Node | None:
        """Give what a slot holds before the task has written it, or None if it does not exist until then."""
        if isinstance(slot, int) or not slot[0].is_shared:
            return None
        return self.lasting.get(slot, NOTHING)

    def fork(self, guard: Node) -> State:
        """Split off the paths on which the guard holds. The current state keeps the others."""
        graph, state = self.graph, self.state
        self.spend(len(state.slots) // CELLS_PER_STEP)
        taken = graph.both(state.guard, guard)
        state.guard = graph.both(state.guard, graph.negated(guard))
        return State({} if taken is FALSE else dict(state.slots), taken)

    def stop(self) -> State:
        """Take the current state away, so that nothing more happens on this path."""
        state, self.state = self.state, State({}, FALSE)
        return state

    def joined(self, first: State | None, second: State) -> State:
        if first is None or first.guard is FALSE:
            return second
        if second.guard is FALSE:
            return first
        graph = self.graph
        self.spend(len(first.slots) // CELLS_PER_STEP * 4)
        apart = graph.telling_apart(first.guard, second.guard)
        for slot in {slot for slot, _ in first.slots.items() ^ second.slots.items()}:
            one = first.slots.get(slot) or self.initial(slot)
            other = second.slots.get(slot) or self.initial(slot)
            if one and other:
                first.slots[slot] = graph.select(apart, one, other)
            elif isinstance(slot, int):
                first.slots.pop(slot, None)
            elif other:
                first.slots[slot] = other
        first.guard = graph.either(first.guard, second.guard)
        return first

    def cases(self, subject: Node, actions: Sequence[Callable[[], Node]]) -> Node:
        """Do whichever one of the actions the subject decides on, and give its result."""
        if len(actions) == 1:
            return actions[0]()
        merged = None
        for number, action in enumerate(actions, 1):
            picked = self.graph.holds(self.graph.source("picks", [subject])) if number < len(actions) else TRUE
            taken = self.fork(picked)
            rest, self.state = self.state, taken
            result = action()
            self.state.slots[RETURNED] = result
            merged = self.joined(merged, self.state)
            self.state = rest
        self.state = merged or State({}, FALSE)
        return self.state.slots.pop(RETURNED, NOTHING)

    def throw(self, state: State, exception: Node) -> None:
        if state.guard is FALSE:
            return
        if self.is_catching:
            state.slots[THROWN] = exception
            self.raised = self.joined(self.raised, state)
        else:
            self.events.append(Event(Act.FAIL, (), state.guard, self.loops, self.place))

    def may_throw(self, *inputs: Node) -> None:
        """Note that the inputs decide whether an exception is thrown here."""
        if self.is_catching:
            exception = self.graph.make("thrown", inputs, self.place, ANY_EXCEPTION)
            self.throw(self.fork(self.graph.holds(self.graph.source("throws", inputs))), exception)
        elif inputs:
            self.record(Act.FAIL, inputs)

    def repeat(self, goes_on: Callable[[], Node], step: Callable[[], object]) -> Loop:
        """Do the step for as long as the guard that `goes_on` gives holds."""
        site, outer = self.site(), self.raised
        sites_used = self.sites_used

        def one_round() -> tuple[State, Exits]:
            self.sites_used, self.raised = sites_used, None
            guard = goes_on()
            exits = {DONE: self.fork(self.graph.negated(guard))}
            step()
            return self.stop(), exits | ({THROWN: self.raised} if self.raised else {})

        loop, exits = self.loop(site, one_round)
        self.raised = self.joined(outer, exits[THROWN]) if THROWN in exits else outer
        self.state = exits.get(DONE) or State({}, FALSE)
        return loop

    def loop(self, site: int, one_round: Callable[[], tuple[State, Exits]]) -> tuple[Loop, Exits]:
        """Run a round that stands for all: each slot that some round changes begins it as a `carried` node.

        The round gives the state that goes on to the next one, and those that leave. It is run again, and its events
        are forgotten, until it finds no more slots that change and no more objects that they may hold.
        """
        entry, outer, first_event = self.state, self.loops, len(self.events)
        carried = self._carried.setdefault(site, {})
        while True:
            loop = Loop(self.graph.tick())
            self.state, self.loops = self._head(entry, loop, site), (*outer, loop)
            before = dict(self.state.slots)
            self.spend(10 + len(before) // CELLS_PER_STEP * 6)
            back, exits = one_round()
            following = {} if back.guard is FALSE else self._aged(back, before, loop, site)
            grown = {
                slot: node.refs
                for slot, node in following.items()
                if slot not in loop.carried or not node.refs <= loop.carried[slot].refs
            }
            if not grown:
                break
            for slot, refs in grown.items():
                carried[slot] = carried.get(slot, NO_REFS) | refs
            del self.events[first_event:]
        self.loops = outer
        exits = {target: state for target, state in exits.items() if state.guard is not FALSE}
        leaving = FALSE
        for state in exits.values():
            leaving = self.graph.either(leaving, state.guard)
        loop.goes_on, loop.completes = self.graph.telling_apart(back.guard, leaving), back.guard
        for slot, node in loop.carried.items():
            node.inputs = node.inputs[0], following.get(slot, node), loop.goes_on
        self.all_loops.append(loop)
        self._leave(entry.guard, loop, list(exits.values()))
        return loop, exits

    def _head(self, entry: State, loop: Loop, site: int) -> State:
        for slot, refs in self._carried[site].items():
            first = entry.slots.get(slot) or self.initial(slot)
            if not isinstance(slot, int):
                first = first or NOTHING
                if self._earlier.get((slot[0].site, site)) is slot[0]:
                    slot[0].born = loop.began
            if first:
                loop.carried[slot] = self.graph.source("carried", [first], (loop, slot), refs | first.refs)
        return State(entry.slots | loop.carried, entry.guard)

    def _aged(self, back: State, before: dict[Slot, Node], loop: Loop, site: int) -> dict[Slot, Node]:
        """Give the slots that a round changed. Each object that it made and kept joins those of earlier rounds."""

        def is_young(obj: Obj) -> bool:
            return obj.born > loop.began and not obj.is_shared

        following: dict[Slot, Node] = {}
        young_cells: dict[Obj, list[tuple[str, Node]]] = {}
        for slot, node in back.slots.items():
            if before.get(slot) is node or (isinstance(slot, int) and slot not in before):
                continue
            if not isinstance(slot, int) and is_young(slot[0]):
                young_cells.setdefault(slot[0], []).append((slot[1], node))
            elif node is not (before.get(slot) or self.initial(slot)):
                following[slot] = node
        earlier: dict[Obj, Obj] = {}
        pending = [obj for node in following.values() for obj in node.refs]
        while pending:
            obj = pending.pop()
            if obj in earlier or not is_young(obj):
                continue
            twin = earlier[obj] = self._earlier.setdefault((obj.site, site), dataclasses.replace(obj, is_many=True))
            twin.born, twin.about, twin.member_cells = loop.began, obj.about, obj.member_cells
            for name, node in young_cells.get(obj, ()):
                held = following.get((twin, name)) or before.get((twin, name), NOTHING)
                following[twin, name] = self.graph.make("gather", (held, node), None, held.refs | node.refs)
                pending.extend(node.refs)
        for slot, node in following.items():
            if not node.refs.isdisjoint(earlier):
                # Which round's object it is matters just as far as what that object holds does.
                refs = frozenset(earlier.get(obj, obj) for obj in node.refs)
                following[slot] = self.graph.make("kept", (node, *_held_by(node, young_cells)), None, refs)
        return following

    def _leave(self, entered: Node, loop: Loop, exits: list[State]) -> None:
        """Mark what varied in the loop as its last round's. Which way out is taken is such a value too."""
        graph, remaining = self.graph, entered
        guards = [state.guard for state in exits]
        for number, state in enumerate(exits):
            others = FALSE
            for guard in guards[number + 1 :]:
                others = graph.either(others, guard)
            taken = graph.telling_apart(state.guard, others)
            if taken is not TRUE:
                taken = graph.holds(graph.source("last", (taken, loop.goes_on), loop))
            state.guard, remaining = graph.both(remaining, taken), graph.both(remaining, graph.negated(taken))
            last: dict[Node, Node] = {}
            for slot, node in state.slots.items():
                if node.age > loop.began:
                    if node not in last:
                        last[node] = graph.source("last", (node, loop.goes_on), loop, node.refs)
                    state.slots[slot] = last[node]


def _held_by(reference: Node, cells: dict[Obj, list[tuple[str, Node]]]) -> list[Node]:
    """Give the values in those of the cells that the reference leads to."""
    values = [reference]
    seen: set[Obj] = set()
    for value in values:  # The list grows as it is read.
        for obj in value.refs - seen:
            seen.add(obj)
            values.extend(node for _, node in cells.get(obj, ()))
    return values[1:]
