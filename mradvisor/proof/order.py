"""Proves that a job's output is the same for any order of a key's values."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from mradvisor.proof import folds
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Event, Loop
from mradvisor.proof.folds import Fold
from mradvisor.proof.graph import Node, bare, sources, whole_number
from mradvisor.proof.keys import KeyOrder
from mradvisor.proof.objects import Cell
from mradvisor.proof.plays.writables import parts_written
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.tasks import Task, emits_of

# Whatever order these are done in, they come to the same.
COMMUTING = Act.COUNT, Act.FAIL
# The inputs through which a collection passes with its members' order untouched, and unread.
PASSES_ORDER = {"append": (0,), "as": (0,), "kept": (0,), "select": (1, 2), "carried": (0, 1), "last": (0,)}
# The parts that can hold a sum without cutting it short.
SUM_PARTS = {
    "iadd": ("Int", "VInt", "Long", "VLong"),
    "ladd": ("Long", "VLong"),
    "fadd": ("Float",),
    "dadd": ("Double",),
}
# What a map's record may be made of, beside its key, and still be the same in every record of every task.
SAME_EVERYWHERE = "constant", "settings", "static", "object", "array", "class", "blank", Source.REDUCERS
# A narrower part would lose some of the value that is written to it.
EXACT_PARTS = {"Int", "Long", "VInt", "VLong", "UTF", "Text", "String"}

Combined = dict[tuple[int, str], Fold]
"""The fold that the combiner applies to each part of a value."""


@dataclass
class Taint:
    """Finds what in a reducer can differ when a key's values come in another order, or combined in another way."""

    keys: KeyOrder
    values_follow_key: bool = False
    combined: Combined | None = None
    rounds: bool = False
    """Whether sums of floating-point numbers are taken to commute."""
    _clean: set[tuple[Node, bool, Node | None]] = field(default_factory=set)

    def of_event(self, event: Event) -> Node | None:
        """Give a source that the event depends on and that can differ."""
        found = self.of(event.causes)
        if not found or event.act not in COMMUTING or self.combined is not None:
            return found
        # An act that commutes may depend on the value at hand, so long as it depends on no earlier one.
        for depth, loop in enumerate(event.loops):
            position = folds.position_of(loop)
            if not position:
                continue
            outer_loops, inner_loops = event.loops[:depth], event.loops[depth + 1 :]
            causes = [*event.inputs, event.guard, *(inner.goes_on for inner in inner_loops)]
            asks = loop.goes_on.inputs[0]
            if not any(self._depends_on_round(cause, loop, position, asks) for cause in causes):
                return self.of([*causes, *(outer.goes_on for outer in outer_loops)], position)
        return found

    def _depends_on_round(self, cause: Node, loop: Loop, position: Node, asks: Node) -> bool:
        conditions = folds.conditions_of(cause) or {cause}
        return any(folds.depends_on_round(node, loop, position) for node in conditions if node is not asks)

    def of(self, roots: Iterable[Node], position: Node | None = None) -> Node | None:
        """Give a source that the roots depend on and that can differ. The element at a position is taken as given."""
        seen: set[tuple[Node, bool, Node | None]] = set()
        pending = [(root, False, position) for root in roots]
        while pending:
            step = pending.pop()
            if step in seen or step in self._clean:
                continue
            seen.add(step)
            node, ignores_order, position = step
            fold = self._fold(node, ignores_order)
            if fold:
                pending.append((fold.first, ignores_order, position))
                pending += [(term, False, fold.position) for term in fold.terms]
            elif self._is_settled(node, ignores_order, position):
                continue
            elif self._differs(node):
                return node
            else:
                for number, child in enumerate(node.inputs):
                    is_passed_on = ignores_order and (node.op == "listed" or number in PASSES_ORDER.get(node.op, ()))
                    loses_order = node.op == "unordered" or (node.op == "sorted" and number == 0)
                    pending.append((child, is_passed_on or loses_order, position))
        self._clean |= seen
        return None

    def _fold(self, node: Node, ignores_order: bool) -> Fold | None:
        """Give the fold that the node is the result of, if that result cannot differ."""
        if node.op != "last" or self.values_follow_key:
            return None
        fold = folds.fold_of(node)
        if not fold or (fold.kind in folds.ROUNDED and not self.rounds):
            return None
        if self.combined is not None:
            part = combined_part(node, fold)
            return fold if part in self.combined and continues(self.combined[part], fold) else None
        return fold if ignores_order or not fold.keeps_order else None

    def _is_settled(self, node: Node, ignores_order: bool, position: Node | None) -> bool:
        """Say whether the node is the same in any order, whatever its inputs are."""
        if node.op == "value":
            return self.values_follow_key or (position is not None and folds.is_element(node, position))
        if node.op in ("part", "raw part") and node.inputs[0].op == "key":
            is_ordered = node.op == "part" and node.detail[0] in self.keys.parts
            if not is_ordered or self.combined is None:
                return is_ordered
            return all(read_at.op == "group" for read_at in node.inputs[0].inputs)
        if node.op == "is null" and node.inputs[0].op == "last":
            fold = folds.fold_of(node.inputs[0])
            return bool(fold and fold.replaces_null)
        return node.op == "residue" and ignores_order

    def _differs(self, node: Node) -> bool:
        if node.op == "key":
            return not self.keys.is_total
        if node.op in ("more", "step"):  # A combiner changes how many values there are.
            return self.combined is not None
        return node.op in ("value", Source.PROGRESS)


def combined_part(last: Node, fold: Fold) -> tuple[int, str] | None:
    """Give the part of the values that the fold takes, if it takes just that, of every value."""
    if len(fold.terms) != 1:
        return None
    term = without("J to I", fold.terms[0]) if fold.kind == "iadd" else bare(fold.terms[0])
    if term.op != "part" or not folds.is_element(term.inputs[0], fold.position):
        return None
    update = bare(last.inputs[0]).inputs[1]
    is_subtracted = any(node.op in ("isub", "lsub") for node in sources([update], _is_carried))
    part: tuple[int, str] = term.detail
    return None if is_subtracted else part


def without(conversion: str, node: Node) -> Node:
    """Look through one conversion between kinds of number."""
    node = bare(node)
    return bare(node.inputs[0]) if node.op == conversion else node


def _is_carried(node: Node) -> bool:
    return node.op == "carried"


def continues(earlier: Fold, later: Fold) -> bool:
    """Say whether the later fold gives the same result whether or not some of its values went through the earlier."""
    if earlier.kind != later.kind:
        return False
    begins, resumes = whole_number(earlier.first), whole_number(later.first)
    if earlier.kind in SUM_PARTS:
        return begins == 0
    if not earlier.is_extreme:
        return False
    if begins is None or resumes is None:
        return bare(earlier.first) is bare(later.first) and bare(earlier.first).op == "constant"
    return begins <= resumes if earlier.kind == ("max", "") else begins >= resumes


def obstacles(events: list[Event], maps: list[Task], keys: KeyOrder, changed: Container[Cell]) -> Iterator[Obstacle]:
    """Check the reducer's events. `maps` are those whose records reach it as they are, with no combiner between."""
    taint = Taint(keys, _values_follow_key(maps, keys, changed))
    for event in events:
        if source := taint.of_event(event):
            yield obstacle(Rule.VALUE_ORDER, f"{event}, which depends on {_named(source)}", "order")


def _named(source: Node) -> str:
    if source.op == "key":
        return "a part of the key that the sort does not order"
    return "the order of a key's values" if source.op == "value" else str(source.detail)


def _values_follow_key(maps: list[Task], keys: KeyOrder, changed: Container[Cell]) -> bool:
    """Say whether keys that tie have the same value: each is the same constant, or is worked out from its key alone."""
    emits = emits_of(maps)
    if not emits or len({event.inputs[1] for event in emits}) != 1:
        return False
    key, value = emits[0].inputs[:2]
    ordered = _ordered_parts(key, keys) if len(emits) == 1 else set()
    return all(is_fixed(node, changed) for node in sources([value], ordered.__contains__))


def _ordered_parts(key: Node, keys: KeyOrder) -> set[Node]:
    """Give the values that are written to a key, and that are alike in any two keys that tie."""
    written = parts_written(key) or []
    is_read_back = tuple(kind for kind, _ in written) == keys.layout
    if not is_read_back:
        return set()
    return {
        _unshifted(value)
        for number, (kind, value) in enumerate(written)
        if kind in EXACT_PARTS and (keys.is_total or number in keys.parts)
    }


def is_fixed(node: Node, changed: Container[Cell]) -> bool:
    """Say whether the node adds nothing to its inputs that differs between records or between tasks."""
    if node.op in ("carried", "last"):
        return False
    if node.op == "left":
        return node.detail not in changed
    return node.op in SAME_EVERYWHERE or bool(node.inputs)


def _unshifted(value: Node) -> Node:
    """Look through adding a constant or flipping bits, which keys do to sort as bytes, and which loses nothing."""
    is_shifted = value.op in ("iadd", "isub", "ixor", "ladd", "lsub", "lxor") and value.inputs[1].op == "constant"
    return bare(value.inputs[0]) if is_shifted or value.op in ("ineg", "lneg") else value
