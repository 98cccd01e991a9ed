"""Proves that the comparator which sorts a job's keys is a true order, and finds which parts of a key it orders."""

from dataclasses import dataclass

from mradvisor.proof.graph import NOTHING, Node
from mradvisor.proof.machine import Machine
from mradvisor.proof.objects import MAYBE_NULL, STRING
from mradvisor.proof.plays.reflection import instantiate
from mradvisor.proof.plays.writables import RAW_COMPARE, deserialize, key_object, parts_written, raw_key
from mradvisor.proof.signs import WHOLE_KEY, compared_parts
from mradvisor.proof.table import IO
from mradvisor.proof.tasks import Role, Task, emits_of, new_conf, run_task

SORTING, GROUPING = "mapreduce.job.output.key.comparator.class", "mapreduce.job.output.group.comparator.class"
COMBINING = "mapreduce.job.combiner.group.comparator.class"


@dataclass
class Comparison:
    task: Task
    name: str
    result: Node
    keys: tuple[Node, Node]
    layout: tuple[str, ...] | None
    """The kinds of a key's parts, if they are always the same."""
    is_own_comparator: bool = False
    """The job names or registers a comparator that is not one of Hadoop's."""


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

    def script(_: Task) -> None:
        if not machine.classes.is_a(cls, f"{IO}/Writable"):
            machine.unknown("sorts keys that are not Writables")
            return
        comparison.layout = deserialize(machine, instantiate(machine, cls, None), graph.source("key"))
        comparator = instantiate(machine, named, new_conf(machine)) if named else machine.comparators.get(cls)
        comparison.is_own_comparator = any(not obj.cls.startswith(IO) for obj in (comparator or NOTHING).refs)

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


def order_of(comparison: Comparison, maps: list[Task]) -> KeyOrder | None:
    found = compared_parts(comparison.result, comparison.keys, comparison.layout or ())
    if not found:
        return None
    lossy = {part for part in found.decoded if not _is_always_string(maps, part)}
    return KeyOrder(comparison.layout, found.parts - lossy)


def _is_always_string(maps: list[Task], part: int) -> bool:
    """Say whether every map sets this part of its keys from a String, so that it is UTF-8."""
    emits = emits_of(maps)
    if emits is None:
        return False
    keys = (parts_written(event.inputs[0]) or [] for event in emits)
    return all(len(key) > part and key[part][1].refs - MAYBE_NULL == STRING for key in keys)
