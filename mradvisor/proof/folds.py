"""Recognises the few ways of gathering a key's values whose result is the same in any order."""

import re
from dataclasses import dataclass, field

from mradvisor.proof.contexts import POSITION
from mradvisor.proof.events import Loop
from mradvisor.proof.graph import FALSE, TRUE, Node, bare, sources

# These commute, and overflow in the same way in any order.
WHOLE = re.compile(r"[il](add|mul|and|or|xor)|exact add")
# These commute but for their rounding.
ROUNDED = "fadd", "dadd"
# The first input is the collection, and the others are what is added to it.
COLLECTING = "append", "insert", "gather"


@dataclass
class Fold:
    kinds: set[object] = field(default_factory=set)
    terms: list[Node] = field(default_factory=list)
    """What goes into it, and what decides whether it does. None of them depends on an earlier round."""
    first: Node = TRUE

    @property
    def kind(self) -> object:
        return next(iter(self.kinds), None)

    @property
    def keeps_order(self) -> bool:
        """Say whether it is a collection whose members stand in the order in which they came."""
        return (self.kind[0] if isinstance(self.kind, tuple) else self.kind) == "append"


def position_of(loop: Loop) -> Node | None:
    """Give the loop's position among a key's values, if it takes each of them once, from the first to the last."""
    for slot, position in loop.carried.items():
        if not isinstance(slot, int) and slot[1] == POSITION:
            first, following, goes_on = position.inputs
            is_ended = goes_on.inputs[0] if goes_on.inputs[1:] == (FALSE, TRUE) else TRUE
            asks_for_more = is_ended.op == "eq" and (is_ended.inputs[0].op, is_ended.inputs[0].inputs) == (
                "more",
                (position,),
            )
            if first.op == "group" and asks_for_more and (following.op, following.inputs) == ("step", (position,)):
                return position
    return None


def is_element(node: Node, position: Node) -> bool:
    return node.op == "value" and node.inputs[0] is position


def depends_on_round(node: Node, loop: Loop, position: Node) -> bool:
    """Say whether a value depends on an earlier round, and not only on this round's element."""

    def is_outside(other: Node) -> bool:
        return other.age < loop.began or is_element(other, position)

    return any(other.op == "carried" and other.detail[0] is loop for other in sources([node], is_outside))


def fold_of(last: Node) -> Fold | None:
    """Give the fold that a `last` node is the result of, if it is one."""
    loop, carried = last.detail, bare(last.inputs[0])
    position = position_of(loop)
    if not position or carried.op != "carried" or carried.detail[0] is not loop:
        return None
    reading = _Reading(loop, position, carried)
    is_fold = reading.follow(carried.inputs[1]) and len(reading.fold.kinds) <= 1
    return reading.fold if is_fold else None


class _Reading:
    """Follows a carried value from the end of a round back to its beginning."""

    def __init__(self, loop: Loop, position: Node, carried: Node) -> None:
        self._loop, self._position = loop, position
        self._followed = {carried}
        self.fold = Fold(first=carried.inputs[0])

    def _is_fresh(self, node: Node) -> bool:
        return not depends_on_round(node, self._loop, self._position)

    def _note(self, kind: object, *terms: Node) -> bool:
        self.fold.kinds.update([] if kind is None else [kind])
        self.fold.terms += terms
        return all(map(self._is_fresh, terms))

    def follow(self, node: Node) -> bool:
        node = bare(node)
        if node in self._followed:
            return True
        self._followed.add(node)
        op, inputs = node.op, node.inputs
        if node.age < self._loop.began:  # A flag: once set, always to the same.
            return self._note(("set", node), node)
        if op == "kept":
            return self._note(None, *inputs[1:]) and self.follow(inputs[0])
        if op in COLLECTING:
            return self._note(op if node.detail is None else (op, node.detail), *inputs[1:]) and self.follow(inputs[0])
        if op in ("isub", "lsub"):
            return self._note(f"{op[0]}add", inputs[1]) and self.follow(inputs[0])
        if op in ("min", "max", *ROUNDED) or WHOLE.fullmatch(op):
            held, term = inputs if self._is_fresh(inputs[1]) else inputs[::-1]
            return self._note((op, node.detail) if op in ("min", "max") else op, term) and self.follow(held)
        if op == "store":
            return self._follow_member(*inputs)
        if op == "select":
            guard, yes, no = inputs
            if self._is_fresh(guard):
                return self._note(None, guard) and self.follow(yes) and self.follow(no)
            return self._follow_extreme(guard, bare(yes), bare(no))
        is_inner = op in ("carried", "last") and (node.detail[0] if op == "carried" else node.detail) is not self._loop
        return is_inner and self._note(None, inputs[-1]) and all(map(self.follow, inputs[:-1]))

    def _follow_member(self, array: Node, index: Node, value: Node) -> bool:
        """Follow `counts[index] += term`."""
        if not WHOLE.fullmatch(value.op):
            return False
        held, term = value.inputs
        is_same_member = held.op == "load" and held.inputs[0] is index and held.inputs[2:] == (array,)
        return is_same_member and self._note(("member", value.op), index, term) and self.follow(array)

    def _follow_extreme(self, guard: Node, yes: Node, no: Node) -> bool:
        """Follow `if (term > held) held = term`, in any of its forms and among other conditions."""
        takes_term = self._is_fresh(yes)
        term, held, takes, keeps = (yes, no, TRUE, FALSE) if takes_term else (no, yes, FALSE, TRUE)
        conditions = {node.inputs[0] for node in sources([guard], lambda node: node.op != "guard")}
        comparing = {condition for condition in conditions if not self._is_fresh(condition)}
        is_first = {condition for condition in comparing if (condition.op, condition.inputs) == ("is null", (held,))}
        if is_first:  # `held == null || term > held`
            if conditions != comparing or _outcomes(guard, dict.fromkeys(is_first, True)) != {takes}:
                return False
            conditions = comparing = comparing - is_first
        orderings = {condition.detail for condition in comparing}
        if len(orderings) != 1 or not all(c.op in ("lt", "eq") and set(c.inputs) == {term, held} for c in comparing):
            return False
        for kind, worse in ("max", (term, held)), ("min", (held, term)):
            answers = {condition: condition.op == "lt" and condition.inputs == worse for condition in comparing}
            answers |= dict.fromkeys(is_first, False)
            better = {condition: condition.op == "lt" and condition.inputs == worse[::-1] for condition in answers}
            # A worse term is never taken, and a better one whenever the first would have been.
            if _outcomes(guard, answers) == {keeps} and (not is_first or _outcomes(guard, better) == {takes}):
                return self._note((kind, orderings.pop()), term, *(conditions - comparing)) and self.follow(held)
        return False


def _outcomes(guard: Node, answers: dict[Node, bool]) -> set[Node]:
    """Give what the guard can come to, with some of its conditions answered."""
    seen, pending = set(), [guard]
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            condition, *sides = node.inputs or (node,)
            pending += [sides[not answers[condition]]] if condition in answers else sides
    return seen & {TRUE, FALSE}
