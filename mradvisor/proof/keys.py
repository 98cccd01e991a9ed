"""Proves that the comparator which sorts a job's keys is a true order, and finds which parts of a key it orders."""

import itertools
from dataclasses import dataclass

from mradvisor.proof.graph import FALSE, NOTHING, TRUE, Node, bare, whole_number
from mradvisor.proof.machine import Machine
from mradvisor.proof.objects import MAYBE_NULL, STRING
from mradvisor.proof.plays.reflection import instantiate
from mradvisor.proof.plays.writables import RAW_COMPARE, deserialize, key_object, parts_written, raw_key
from mradvisor.proof.table import IO
from mradvisor.proof.tasks import Role, Task, emits_of, new_conf, run_task

SORTING, GROUPING = "mapreduce.job.output.key.comparator.class", "mapreduce.job.output.group.comparator.class"
# Each part can compare in three ways, and every combination is tried.
MAX_PARTS = 7
PART_BYTES = {"Boolean": 1, "Byte": 1, "Short": 2, "Char": 2, "Int": 4, "Float": 4, "Long": 8, "Double": 8}
WHOLE_KEY = -1


@dataclass
class Comparison:
    task: Task
    name: str
    result: Node
    keys: tuple[Node, Node]
    layout: tuple[str, ...] | None
    """The kinds of a key's parts, if they are always the same."""


@dataclass(frozen=True)
class KeyOrder:
    layout: tuple[str, ...] | None
    parts: frozenset[int]
    """Keys that tie are alike in these."""

    @property
    def is_total(self) -> bool:
        return WHOLE_KEY in self.parts or (self.layout is not None and len(self.parts) == len(self.layout))


UNORDERED = KeyOrder(None, frozenset())


def compare(machine: Machine, setting: str) -> Comparison:
    """Run the comparator that the setting names, or else the key's own, on two keys."""
    graph, cls, named = machine.graph, machine.given.key_class, machine.given.first(setting)
    comparison = Comparison(Task(Role.COMPARE), named or cls, NOTHING, (graph.source("key"), graph.source("key")), None)

    def script(task: Task) -> None:
        if not machine.classes.is_a(cls, f"{IO}/Writable"):
            machine.unknown("sorts keys that are not Writables")
            return
        comparison.layout = deserialize(machine, instantiate(machine, cls, None), graph.source("key"))
        comparator = instantiate(machine, named, new_conf(machine)) if named else machine.comparators.get(cls)

        def once() -> None:
            if comparator:
                arguments = [word for key in comparison.keys for word in raw_key(machine, key)]
                comparison.result = machine.send(comparator, f"{IO}/RawComparator", "compare", RAW_COMPARE, *arguments)
            else:
                left, right = (key_object(machine, cls, key) for key in comparison.keys)
                comparison.result = machine.send(
                    left, "java/lang/Comparable", "compareTo", "(Ljava/lang/Object;)I", right
                )

        machine.repeat(lambda: graph.holds(graph.source("another pair")), once)

    comparison.task = run_task(machine, Role.COMPARE, script, setting)
    return comparison


class _NotAnOrderError(Exception):
    pass


def order_of(comparison: Comparison, maps: list[Task]) -> KeyOrder | None:
    """Give the order, if the comparator goes through some of the parts in turn, each one up or down."""
    try:
        signs = _Signs(comparison)
        parts = signs.parts()
        if len(parts) > MAX_PARTS or (WHOLE_KEY in parts and len(parts) > 1):
            return None
        table = {
            relations: signs.result(dict(zip(parts, relations, strict=True)))
            for relations in itertools.product((-1, 0, 1), repeat=len(parts))
        }
    except _NotAnOrderError:
        return None
    lossy = {part for part in signs.decoded if not _is_always_string(maps, part)}
    return KeyOrder(comparison.layout, frozenset(parts) - lossy) if _is_lexicographic(table, len(parts)) else None


def _is_always_string(maps: list[Task], part: int) -> bool:
    """Say whether every map sets this part of its keys from a String, so that it is UTF-8."""
    keys = (parts_written(event.inputs[0]) or [] for event in emits_of(maps) or [])
    return emits_of(maps) is not None and all(
        len(key) > part and key[part][1].refs - MAYBE_NULL == STRING for key in keys
    )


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

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._orderings: dict[int, object] = {}
        self._relations: dict[int, int] = {}
        self.decoded: set[int] = set()
        """The parts that are Texts, but are compared as Strings."""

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
        return self._sign(self._comparison.result)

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
        return self._relations.get(part, 0) * (1 if left_key is self._comparison.keys[0] else -1)

    def _part(self, node: Node) -> tuple[Node, int]:
        """Give the key that a value is a part of, and the part's number."""
        node, keys, layout = bare(node), self._comparison.keys, self._comparison.layout or ()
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
