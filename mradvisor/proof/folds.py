"""Recognises the few ways of gathering a key's values whose result is the same in any order."""

import re
from dataclasses import dataclass, field

from mradvisor.proof.contexts import POSITION
from mradvisor.proof.events import Loop
from mradvisor.proof.graph import FALSE, NOTHING, NULL_VALUE, TRUE, Node, bare, sources, whole_number
from mradvisor.proof.objects import NULL, Refs

# These commute, and overflow in the same way in any order.
WHOLE = re.compile(r"[il](add|mul|and|or|xor)|exact add")
# These commute but for their rounding.
ROUNDED = "fadd", "dadd"
# The first input is the collection, and the others are what is added to it.
COLLECTING = "append", "insert", "gather"


@dataclass
class Fold:
    position: Node
    first: Node
    kinds: set[object] = field(default_factory=set)
    terms: list[Node] = field(default_factory=list)
    """What goes into it, and what decides whether it does. None of them depends on an earlier round."""
    replaces_null: bool = False
    """It begins as null, and ends as something else, since a key has at least one value."""

    @property
    def kind(self) -> object:
        return next(iter(self.kinds), None)

    @property
    def is_extreme(self) -> bool:
        return isinstance(self.kind, tuple) and self.kind[0] in ("min", "max")

    @property
    def keeps_order(self) -> bool:
        """Say whether it is a collection whose members stand in the order in which they came."""
        operation = self.kind[0] if isinstance(self.kind, tuple) else self.kind
        return operation == "append"


def position_of(loop: Loop, *, skips_first: bool = False) -> Node | None:
    """Give the loop's position among a key's values, if it takes each of them once, from the first to the last."""
    for slot, position in loop.carried.items():
        if isinstance(slot, int) or slot[1] != POSITION:
            continue
        first, following, goes_on = position.inputs
        if skips_first and first.op == "step":
            first = first.inputs[0]
        steps_once = following.op == "step" and following.inputs == (position,)
        if first.op == "group" and steps_once and _asks_for_more(goes_on, position):
            return position
    return None


def _asks_for_more(goes_on: Node, position: Node) -> bool:
    """Say whether the guard holds just when more values follow the position. Bytecode tests that as `more != 0`."""
    if goes_on.inputs[1:] != (FALSE, TRUE):
        return False
    is_ended = goes_on.inputs[0]
    if is_ended.op != "eq":
        return False
    asked = is_ended.inputs[0]
    return asked.op == "more" and asked.inputs == (position,)


def is_element(node: Node, position: Node) -> bool:
    return node.op == "value" and node.inputs[0] is position


def depends_on_round(node: Node, loop: Loop, position: Node) -> bool:
    """Say whether a value depends on an earlier round, and not only on this round's element."""

    def is_outside(other: Node) -> bool:
        return other.age < loop.began or is_element(other, position)

    return any(map(loop.carries, sources([node], is_outside)))


def fold_of(last: Node) -> Fold | None:
    """Give the fold that a `last` node is the result of, if it is one."""
    loop, carried = last.detail, bare(last.inputs[0])
    position = position_of(loop, skips_first=True)
    if not position or not loop.carries(carried):
        return None
    first, following, _ = carried.inputs
    at_first = _first_round_tests(carried, loop)
    in_later_rounds = {test: not answer for test, answer in at_first.items()}
    reading = _Reading(loop, position, carried, in_later_rounds)
    if not reading.follow(following) or len(reading.fold.kinds) > 1:
        return None
    fold, start = reading.fold, position.inputs[0]
    if not at_first and start.op == "group":
        return fold
    # It begins with what it takes of the first value, in the loop's first round or before the loop.
    if len(fold.terms) != 1 or not fold.is_extreme:
        return None
    term = bare(fold.terms[0])
    fold.first = NOTHING
    fold.replaces_null = any(test.op == "is null" for test in at_first)
    if start.op == "step":
        return fold if not at_first and _is_same_but(first, term, start.inputs[0], position) else None
    return fold if _decided(following, at_first) is term else None


def conditions_of(guard: Node) -> set[Node]:
    return {node.inputs[0] for node in sources([guard], lambda node: node.op != "guard")}


def _decided(node: Node, answers: dict[Node, bool]) -> Node:
    """Follow a value's choices as far as the answers decide them."""
    node = bare(node)
    if node.op != "select" or not answers:
        return node
    guard, yes, no = node.inputs
    sides = {_decided(yes if outcome is TRUE else no, answers) for outcome in _outcomes(guard, answers)}
    return sides.pop() if len(sides) == 1 else node


def _first_round_tests(held: Node, loop: Loop) -> dict[Node, bool]:
    """Give the conditions in its update that have one answer in the first round, and the other in all later ones."""
    choices = sources([held.inputs[1]], lambda node: node.op not in ("select", "as"))
    guards = [node.inputs[0] for node in choices if node.op == "select"]
    found = {}
    for test in {test for guard in guards for test in conditions_of(guard)}:
        if test.op not in ("eq", "is null") or not loop.carries(test.inputs[0]):
            continue
        if test.op == "is null":
            if test.inputs[0] is held and _is_null_only_at_first(test):
                found[test] = True
        elif (answer := _first_answer_of_flag(test)) is not None:
            found[test] = answer
    return found


def _is_null_only_at_first(test: Node) -> bool:
    """Say whether the tested value begins as null, and the first round replaces it with what is never null."""
    first, following, _ = test.inputs[0].inputs
    return bare(first) is NULL_VALUE and NULL not in _refs_if(following, {test: True})


def _first_answer_of_flag(test: Node) -> bool | None:
    """Give the test's answer in the first round, if it is of a flag that the first round turns for good."""
    flag, compared = test.inputs
    first, following, _ = flag.inputs
    if whole_number(first) is None or whole_number(compared) is None:
        return None
    answer = bare(first) is compared
    turned = _decided(following, {test: answer})
    stays = _decided(following, {test: not answer}) in (turned, flag)
    later_answer = turned is compared
    if stays and whole_number(turned) is not None and later_answer != answer:
        return answer
    return None


def _refs_if(node: Node, answers: dict[Node, bool]) -> Refs:
    """Give what a value may point to, with some of its conditions answered."""
    while node.op == "select":
        guard, yes, no = node.inputs
        outcomes = _outcomes(guard, answers)
        if len(outcomes) != 1:
            break
        node = yes if TRUE in outcomes else no
    return node.refs


def _is_same_but(one: Node, other: Node, in_one: Node, in_other: Node) -> bool:
    """Say whether two values are worked out in the same way, but for one node in the place of another."""
    one, other = bare(one), bare(other)
    if other is in_other:
        return one is in_one
    if one is other:
        return True
    if one.op != other.op or one.op == "carried" or one.detail != other.detail:
        return False
    if not one.inputs or len(one.inputs) != len(other.inputs):
        return False
    pairs = zip(one.inputs, other.inputs, strict=True)
    return all(_is_same_but(ours, theirs, in_one, in_other) for ours, theirs in pairs)


class _Reading:
    """Follows a carried value from the end of a round back to its beginning."""

    def __init__(self, loop: Loop, position: Node, carried: Node, answers: dict[Node, bool]) -> None:
        self._loop, self._position, self._answers = loop, position, answers
        self._followed = {carried}
        self.fold = Fold(position, carried.inputs[0])

    def _is_fresh(self, node: Node) -> bool:
        return not depends_on_round(node, self._loop, self._position)

    def _note(self, kind: object, *terms: Node) -> bool:
        """Add a step to the fold, and say whether its terms depend on no earlier round."""
        if kind is not None:
            self.fold.kinds.add(kind)
        self.fold.terms += terms
        return all(map(self._is_fresh, terms))

    def follow(self, node: Node) -> bool:
        """Say whether the node is made from the carried value by steps of a fold, and note those steps."""
        node = _decided(node, self._answers)
        if node in self._followed:
            return True
        self._followed.add(node)
        op, inputs = node.op, node.inputs
        if node.age < self._loop.began:  # A flag: once set, always to the same.
            return self._note(("set", node), node)
        if op == "kept":
            return self._note(None, *inputs[1:]) and self.follow(inputs[0])
        if op in COLLECTING:
            kind = op if node.detail is None else (op, node.detail)
            return self._note(kind, *inputs[1:]) and self.follow(inputs[0])
        if op in ("isub", "lsub"):
            return self._note(f"{op[0]}add", inputs[1]) and self.follow(inputs[0])
        if op in ("min", "max", *ROUNDED) or WHOLE.fullmatch(op):
            held, term = inputs if self._is_fresh(inputs[1]) else inputs[::-1]
            kind = (op, node.detail) if op in ("min", "max") else op
            return self._note(kind, term) and self.follow(held)
        if op == "store":
            return self._follow_member(*inputs)
        if op == "select":
            guard, yes, no = inputs
            if self._is_fresh(guard):
                return self._note(None, guard) and self.follow(yes) and self.follow(no)
            return self._follow_extreme(guard, _decided(yes, self._answers), _decided(no, self._answers))
        if op in ("carried", "last"):
            loop = node.detail[0] if op == "carried" else node.detail
            is_inner = loop is not self._loop
            return is_inner and self._note(None, inputs[-1]) and all(map(self.follow, inputs[:-1]))
        return False

    def _follow_member(self, array: Node, index: Node, value: Node) -> bool:
        """Follow `counts[index] += term`."""
        if not WHOLE.fullmatch(value.op):
            return False
        held, term = value.inputs
        is_same_member = held.op == "load" and held.inputs[0] is index and held.inputs[2:] == (array,)
        return is_same_member and self._note(("member", value.op), index, term) and self.follow(array)

    def _follow_extreme(self, guard: Node, yes: Node, no: Node) -> bool:
        """Follow `if (term > held) held = term`, in any of its forms and among other conditions."""
        term, held, keeps = (yes, no, FALSE) if self._is_fresh(yes) else (no, yes, TRUE)
        conditions = conditions_of(guard) - self._answers.keys()
        comparing = {condition for condition in conditions if not self._is_fresh(condition)}
        orderings = {condition.detail for condition in comparing}
        compares_the_two = all(test.op in ("lt", "eq") and set(test.inputs) == {term, held} for test in comparing)
        if len(orderings) != 1 or not compares_the_two:
            return False

        def outcomes(less: tuple[Node, Node]) -> set[Node]:
            """Give what the guard can come to if the first of the pair is less than the second."""
            answers = {test: test.op == "lt" and test.inputs == less for test in comparing}
            return _outcomes(guard, self._answers | answers)

        for kind, worse in ("max", (term, held)), ("min", (held, term)):
            if outcomes(worse) == {keeps} and outcomes(worse[::-1]) != {keeps}:
                return self._note((kind, orderings.pop()), term, *(conditions - comparing)) and self.follow(held)
        return False


def _outcomes(guard: Node, answers: dict[Node, bool]) -> set[Node]:
    """Give what the guard can come to, with some of its conditions answered."""
    seen, pending = set(), [guard]
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if not node.inputs:
            continue
        condition, yes, no = node.inputs
        if condition in answers:
            pending.append(yes if answers[condition] else no)
        else:
            pending += [yes, no]
    return seen & {TRUE, FALSE}
