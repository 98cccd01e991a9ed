"""Proves that a comparator goes through some parts of its two arguments in turn, each one up or down."""

import itertools
from typing import NamedTuple

from mradvisor.proof.graph import FALSE, TRUE, Node, bare, whole_number

# Each part can compare in three ways, and every combination is tried.
MAX_PARTS = 7
PART_BYTES = {"Boolean": 1, "Byte": 1, "Short": 2, "Char": 2, "Int": 4, "Float": 4, "Long": 8, "Double": 8}
WHOLE_KEY = -1


class Compared(NamedTuple):
    parts: frozenset[int]
    decoded: frozenset[int]
    """Those that are Texts, but are compared as Strings."""


class _NotAnOrderError(Exception):
    pass


def compared_parts(result: Node, pair: tuple[Node, Node], layout: tuple[str, ...]) -> Compared | None:
    """`result` is the comparator's, and is made of `part` nodes of the pair. `layout` has the kind of each part."""
    signs = _Signs(result, pair, layout)
    try:
        parts = signs.parts()
        if len(parts) > MAX_PARTS or (WHOLE_KEY in parts and len(parts) > 1):
            return None
        table = {
            relations: signs.result(dict(zip(parts, relations, strict=True)))
            for relations in itertools.product((-1, 0, 1), repeat=len(parts))
        }
    except _NotAnOrderError:
        return None
    return Compared(frozenset(parts), frozenset(signs.decoded)) if _is_lexicographic(table, len(parts)) else None


def _is_lexicographic(table: dict[tuple[int, ...], int], count: int) -> bool:
    remaining = set(range(count))
    while remaining:
        directions = {i: {sign * row[i] for row, sign in table.items() if row[i]} for i in remaining}
        deciding = next((i for i in remaining if directions[i] in ({1}, {-1})), None)
        if deciding is None:
            return False
        remaining.remove(deciding)
        table = {row: sign for row, sign in table.items() if not row[deciding]}
    return set(table.values()) == {0}


class _Signs:
    """Works out the sign of a comparator's result from how each pair of parts compares."""

    def __init__(self, result: Node, pair: tuple[Node, Node], layout: tuple[str, ...]) -> None:
        self._result, self._pair, self._layout = result, pair, layout
        self._orderings: dict[int, object] = {}
        self._relations: dict[int, int] = {}
        self.decoded: set[int] = set()

    def parts(self) -> list[int]:
        """Find the parts that are compared, by trying the ones that are known until no more turn up."""
        known: list[int] | None = None
        while known != sorted(self._orderings) and len(self._orderings) <= MAX_PARTS:
            known = sorted(self._orderings)
            for relations in itertools.product((-1, 0, 1), repeat=len(known)):
                self.result(dict(zip(known, relations, strict=True)))
        return sorted(self._orderings)

    def result(self, relations: dict[int, int]) -> int:
        self._relations = relations
        return self._sign(self._result)

    def _sign(self, node: Node) -> int:
        node = bare(node)
        if (number := whole_number(node)) is not None:
            return (number > 0) - (number < 0)
        if node.op == "select":
            return self._sign(node.inputs[1] if self._holds(node.inputs[0]) else node.inputs[2])
        if node.op == "compare":
            return self._relation(node.inputs[0], node.inputs[1], node.detail)
        if node.op == "ineg":
            return -self._sign(node.inputs[0])
        if node.op == "imul" and {whole_number(factor) for factor in node.inputs} & {-1, 1}:
            return self._sign(node.inputs[0]) * self._sign(node.inputs[1])
        if node.op == "isub" and whole_number(node.inputs[0]) == 0:
            return -self._sign(node.inputs[1])
        raise _NotAnOrderError

    def _holds(self, guard: Node) -> bool:
        while guard is not TRUE and guard is not FALSE:
            condition, yes, no = guard.inputs
            if condition.op not in ("eq", "lt"):
                raise _NotAnOrderError
            left, right = condition.inputs
            if 0 in (whole_number(left), whole_number(right)):
                sign = self._sign(left) - self._sign(right)
            else:
                sign = self._relation(left, right, condition.detail)
            guard = yes if (sign == 0 if condition.op == "eq" else sign < 0) else no
        return guard is TRUE

    def _relation(self, left: Node, right: Node, ordering: object) -> int:
        (left_key, part), (right_key, other) = self._part(left), self._part(right)
        if part != other or left_key is right_key or self._orderings.setdefault(part, ordering) != ordering:
            raise _NotAnOrderError
        return self._relations.get(part, 0) * (1 if left_key is self._pair[0] else -1)

    def _part(self, node: Node) -> tuple[Node, int]:
        """Give the key that a value is a part of, and the part's number."""
        node, keys, layout = bare(node), self._pair, self._layout
        is_decoded = node.op == "decoded"
        node = bare(node.inputs[0]) if is_decoded or node.op == "I to J" else node
        if node in keys:
            return node, WHOLE_KEY
        if node.op in ("part", "raw part") and node.inputs[0] in keys:
            number, kind = node.detail
            if node.op == "raw part":
                sizes = (PART_BYTES.get(part, 1 << 32) for part in layout)
                offsets = list(itertools.accumulate(sizes, initial=0))
                number = offsets.index(number) if number in offsets else len(layout)
            if layout[number : number + 1] == (kind,):
                self.decoded.update([number] if is_decoded else [])
                return node.inputs[0], number
        raise _NotAnOrderError
