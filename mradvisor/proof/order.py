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
SAME_EVERYWHERE = "constant", "settings", "static", "object", "array", "class", "blank"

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
        found = self.of(event.causes)
        if found and event.act in COMMUTING and self.combined is None:
            for number, loop in enumerate(event.loops):
                if position := folds.position_of(loop):
                    causes = [*event.inputs, event.guard, *(inner.goes_on for inner in event.loops[number + 1 :])]
                    asks = loop.goes_on.inputs[0]
                    if not any(self._depends_on_round(cause, loop, position, asks) for cause in causes):
                        return self.of([*causes, *(outer.goes_on for outer in event.loops[:number])], position)
        return found

    def _depends_on_round(self, cause: Node, loop: Loop, position: Node, asks: Node) -> bool:
        conditions = folds.conditions_of(cause) or {cause}
        return any(folds.depends_on_round(node, loop, position) for node in conditions if node is not asks)

    def of(self, roots: Iterable[Node], position: Node | None = None) -> Node | None:
        """Give a source that the roots depend on and that can differ. The element at a position is taken as given."""
        seen: set[tuple[Node, bool, Node | None]] = set()
        pending = [(root, False, position) for root in roots]
        while pending:
            step = node, ignores_order, position = pending.pop()
            if step in seen or step in self._clean:
                continue
            seen.add(step)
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
                    passes = ignores_order and (node.op == "listed" or number in PASSES_ORDER.get(node.op, ()))
                    pending.append(
                        (child, passes or node.op == "unordered" or (node.op, number) == ("sorted", 0), position)
                    )
        self._clean |= seen
        return None

    def _fold(self, node: Node, ignores_order: bool) -> Fold | None:
        fold = folds.fold_of(node) if node.op == "last" and not self.values_follow_key else None
        if not fold or (fold.kind in folds.ROUNDED and not self.rounds):
            return None
        if self.combined is not None:
            part = combined_part(node, fold)
            return fold if part in self.combined and continues(self.combined[part], fold) else None
        return fold if ignores_order or not fold.keeps_order else None

    def _is_settled(self, node: Node, ignores_order: bool, position: Node | None) -> bool:
        if node.op == "value":
            return self.values_follow_key or (position is not None and folds.is_element(node, position))
        if node.op in ("part", "raw part") and node.inputs[0].op == "key":
            is_ordered = node.op == "part" and node.detail[0] in self.keys.parts
            return is_ordered and (self.combined is None or all(at.op == "group" for at in node.inputs[0].inputs))
        if node.op == "is null" and node.inputs[0].op == "last":
            fold = folds.fold_of(node.inputs[0])
            return bool(fold and fold.replaces_null)
        return node.op == "residue" and ignores_order

    def _differs(self, node: Node) -> bool:
        if node.op == "key":
            return not self.keys.is_total
        return node.op in ("value", Source.PROGRESS) or (self.combined is not None and node.op in ("more", "step"))


def combined_part(last: Node, fold: Fold) -> tuple[int, str] | None:
    """Give the part of the values that the fold takes, if it takes just that, of every value."""
    terms = [without("J to I" if fold.kind == "iadd" else "", term) for term in fold.terms]
    if len(terms) != 1 or terms[0].op != "part" or not folds.is_element(terms[0].inputs[0], fold.position):
        return None
    is_subtracted = any(node.op in ("isub", "lsub") for node in sources([bare(last.inputs[0]).inputs[1]], _is_carried))
    part: tuple[int, str] = terms[0].detail
    return None if is_subtracted else part


def without(conversion: str, node: Node) -> Node:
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
    """`events` are the reducer's. `maps` are those whose records reach it as they are, with no combiner between."""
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
    written = (parts_written(emits[0].inputs[0]) or []) if len(emits) == 1 else []
    is_read_back = tuple(kind for kind, _ in written) == keys.layout
    # A narrower part would lose some of the value that is written to it.
    exact = {"Int", "Long", "VInt", "VLong", "UTF", "Text", "String"}
    ordered = {
        _unshifted(value)
        for number, (kind, value) in enumerate(written)
        if is_read_back and kind in exact and (keys.is_total or number in keys.parts)
    }
    for node in sources([emits[0].inputs[1]], ordered.__contains__):
        is_fixed = node.detail not in changed if node.op == "left" else node.op in SAME_EVERYWHERE or bool(node.inputs)
        if not is_fixed or node.op in ("carried", "last"):
            return False
    return True


def _unshifted(value: Node) -> Node:
    """Look through adding a constant or flipping bits, which keys do to sort as bytes, and which loses nothing."""
    is_shifted = value.op in ("iadd", "isub", "ixor", "ladd", "lsub", "lxor") and value.inputs[1].op == "constant"
    return bare(value.inputs[0]) if is_shifted or value.op in ("ineg", "lneg") else value
