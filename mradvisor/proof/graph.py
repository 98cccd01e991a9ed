"""The values that a task computes, as a graph of what each depends on, and the conditions under which code runs.

Equal computations give the same node. A condition on a path is a guard: a binary decision diagram over such nodes. So
the guards of two branches cancel where they meet, and what is left is exactly what the code after them depends on.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mradvisor.proof.objects import NO_REFS, NULL, Refs

Relation = str
"""One of eq, ne, lt, ge, gt and le, which is the order of the JVM's branches."""


class Node:
    __slots__ = "age", "detail", "inputs", "op", "refs"

    def __init__(self, op: str, inputs: tuple[Node, ...], detail: Any, refs: Refs, age: int) -> None:
        self.op, self.inputs, self.detail = op, inputs, detail
        self.refs = refs
        """The objects that it may point to."""
        self.age = age
        """When the latest source that it depends on was made. That tells whether it varies in a loop."""

    def __repr__(self) -> str:
        return f"<{self.op} {self.detail}>"


TRUE, FALSE, NOTHING = (Node("constant", (), name, NO_REFS, 0) for name in ("true", "false", "nothing"))
NULL_VALUE = Node("constant", (), None, frozenset([NULL]), 0)


def bare(node: Node) -> Node:
    """Look through casts, boxes and the Writables that hold one value."""
    while node.op == "as":
        node = node.inputs[0]
    return node


def whole_number(node: Node) -> int | None:
    node = bare(node)
    return node.detail if node.op == "constant" and isinstance(node.detail, int) else None


def has_constant_side(node: Node) -> bool:
    """Say whether the value is a choice of which some side is a constant, as what a helper's many returns give is."""
    while node.op == "select" and "constant" not in (node.inputs[1].op, node.inputs[2].op):
        node = node.inputs[1] if node.inputs[1].op == "select" else node.inputs[2]
    return node.op == "select"


def sources(
    roots: Iterable[Node], stop: Callable[[Node], bool] | None = None, seen: set[Node] | None = None
) -> Iterator[Node]:
    """Yield each node that the roots depend on, once. Those at which `stop` holds are neither yielded nor entered."""
    seen = set() if seen is None else seen
    pending = list(roots)
    while pending:
        node = pending.pop()
        if node not in seen and not (stop and stop(node)):
            seen.add(node)
            yield node
            pending.extend(node.inputs)


class Graph:
    def __init__(self) -> None:
        self._nodes: dict[object, Node] = {}
        self._ranks: dict[Node, int] = {}
        self._answers: dict[object, Node] = {}
        self._clock = 0

    @property
    def size(self) -> int:
        return len(self._nodes) + len(self._answers)

    def tick(self) -> int:
        self._clock += 1
        return self._clock

    def make(self, op: str, inputs: Iterable[Node] = (), detail: Any = None, refs: Refs = NO_REFS) -> Node:
        """Give the value that is a function of its inputs alone."""
        inputs = tuple(inputs)
        key = op, inputs, detail, refs
        node = self._nodes.get(key)
        if node is None:
            age = max([operand.age for operand in inputs], default=0)
            node = self._nodes[key] = Node(op, inputs, detail, refs, age)
        return node

    def source(self, op: str, inputs: Iterable[Node] = (), detail: Any = None, refs: Refs = NO_REFS) -> Node:
        """Give a value that may be another each time."""
        return Node(op, tuple(inputs), detail, refs, self.tick())

    def constant(self, value: object, refs: Refs = NO_REFS) -> Node:
        return self.make("constant", (), value, refs)

    def retyped(self, node: Node, refs: Refs) -> Node:
        node = bare(node)
        return node if node.refs == refs else self.make("as", (node,), None, refs)

    def select(self, guard: Node, yes: Node, no: Node) -> Node:
        if guard is TRUE or yes is no:
            return yes
        return no if guard is FALSE else self.make("select", (guard, yes, no), None, yes.refs | no.refs)

    def under(self, guard: Node, node: Node) -> Node:
        """Give the value as it is on a path, where the path has decided a choice that the value hangs on."""
        while node.op == "select":
            chosen = self.both(guard, node.inputs[0])
            if chosen is not guard and chosen is not FALSE:
                break
            node = node.inputs[1 if chosen is guard else 2]
        return node

    def holds(self, condition: Node) -> Node:
        """Give the guard that is true when the condition is."""
        self._ranks.setdefault(condition, len(self._ranks))
        return self._decision(condition, TRUE, FALSE)

    def test(self, relation: Relation, left: Node, right: Node, ordering: str = "") -> Node:
        """Give the guard for a comparison. `ordering` names the class by which values other than numbers compare."""
        left, right = bare(left), bare(right)
        if relation in ("ne", "ge", "le"):
            opposite = {"ne": "eq", "ge": "lt", "le": "gt"}[relation]
            return self.negated(self.test(opposite, left, right, ordering))
        first, second = whole_number(left), whole_number(right)
        if first is not None and second is not None:
            return TRUE if {"eq": first == second, "lt": first < second, "gt": first > second}[relation] else FALSE
        if left.op == "compare" and second == 0:
            return self.test(relation, left.inputs[0], left.inputs[1], left.detail)
        if second is not None and has_constant_side(left):
            guard, yes, no = left.inputs
            return self.choice(guard, self.test(relation, yes, right), self.test(relation, no, right))
        if relation == "gt":
            relation, left, right = "lt", right, left
        return self.holds(self.make(relation, (left, right), ordering))

    def both(self, first: Node, second: Node) -> Node:
        return self.choice(second, first, FALSE)

    def either(self, first: Node, second: Node) -> Node:
        return self.choice(first, TRUE, second)

    def negated(self, guard: Node) -> Node:
        return self.choice(guard, FALSE, TRUE)

    def choice(self, guard: Node, yes: Node, no: Node) -> Node:
        """Give the guard that is `yes` where `guard` holds, and `no` elsewhere."""
        if guard is TRUE or yes is no:
            return yes
        if guard is FALSE:
            return no
        if yes is TRUE and no is FALSE:
            return guard
        key = guard, yes, no
        if key not in self._answers:
            condition, when_true, when_false = self._split(key)
            self._answers[key] = self._decision(condition, self.choice(*when_true), self.choice(*when_false))
        return self._answers[key]

    def telling_apart(self, yes: Node, no: Node) -> Node:
        """Give a guard that holds on one path and not on the other, without the conditions that they share."""
        if no is FALSE or yes is no:
            return TRUE
        if yes is FALSE:
            return FALSE
        key = yes, no
        if key not in self._answers:
            condition, when_true, when_false = self._split(key)
            either_way = [self.either(*sides) for sides in zip(when_true, when_false, strict=True)]
            if self.both(*either_way) is FALSE:  # The older conditions tell them apart without this one.
                self._answers[key] = self.telling_apart(*either_way)
            else:
                sides = self.telling_apart(*when_true), self.telling_apart(*when_false)
                self._answers[key] = self._decision(condition, *sides)
        return self._answers[key]

    def _split(self, guards: tuple[Node, ...]) -> tuple[Node, list[Node], list[Node]]:
        """Give the guards' newest condition, and what each comes to with it and without it."""
        condition = max((guard.inputs[0] for guard in guards if guard.inputs), key=self._ranks.__getitem__)
        sides = [g.inputs[1:] if g.inputs and g.inputs[0] is condition else (g, g) for g in guards]
        return condition, [side[0] for side in sides], [side[1] for side in sides]

    def _decision(self, condition: Node, yes: Node, no: Node) -> Node:
        return yes if yes is no else self.make("guard", (condition, yes, no))
