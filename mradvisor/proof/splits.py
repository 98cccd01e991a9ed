"""Proves that what a map does for a record depends on no earlier record, and on nothing about its task or its split."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping

from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Event, Loop, Place, Slot, short
from mradvisor.proof.given import DELIMITER, Given
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.objects import MAYBE_NULL, Cell
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.tasks import Task

# A task may do these once, since they leave no trace unless what they depend on differs between tasks.
TRACELESS = Act.FAIL, Act.GROW, Act.LEAVE, Act.FOREIGN_CALL, Act.CONFIGURE, Act.EXIT
# So is chance that is drawn once for the task. What each record draws for itself, plain Hadoop could have drawn too.
BOUND_TO_TASK = Source.TASK, Source.PROGRESS, Source.JVM, Source.WORK_FOLDER
# Arrays of numbers, and library objects that move on and keep nothing.
BOUNDED = re.compile(r"\[[BCDFIJSZ]|.*(InputStream|Reader|Random|Calendar|Matcher|(Int|Long|Float|Double)Writable)")
# The nodes that are one of their inputs, from the one with this number on.
CHOICES = {"as": 0, "select": 1, "one of": 1, "gather": 0, "residue": 0}
# Above zero, these let a job succeed without some of its input.
DROPPING = "mapreduce.map.failures.maxpercent", "mapreduce.map.skip.maxrecords"


def named(slot: Slot) -> str:
    """Name a variable or a cell for a message."""
    if isinstance(slot, int):
        return "a variable"
    obj, name = slot
    if not name.startswith("<"):
        return f"the field {name.rpartition('.')[2]}"
    what = "array" if obj.cls.startswith("[") else short(obj.cls)
    return f"the {what} in {obj.label}" if obj.label else f"a reused {what}"


def obstacles(task: Task, observed: Container[Act], written: Mapping[Cell, Place]) -> Iterator[Obstacle]:
    if task.own_reader:
        yield obstacle(Rule.OWN_READER, f"{task.own_reader} has a reader that is not one of Hadoop's own", "splits")
    loop = task.main_loop
    if not loop:
        yield obstacle(Rule.ONCE_PER_TASK, "the mapper takes the place of Hadoop's loop over records", "splits")
        return
    seen: set[Node] = set()
    for event in task.events:
        if event.act not in observed and event.act is not Act.GROW:
            continue
        if event.act is Act.TASK_FILE:
            yield obstacle(Rule.ONCE_PER_TASK, event, "splits")
        elif loop not in event.loops and event.act not in TRACELESS:
            yield obstacle(Rule.ONCE_PER_TASK, f"{event}, once for each task", "splits")
        # Holding on to data matters only if what is held comes from an earlier record.
        causes = event.inputs if event.act is Act.GROW else event.causes
        yield from _of_sources(event, sources(causes, seen=seen), loop, written)


def _of_sources(event: Event, nodes: Iterable[Node], loop: Loop, written: Mapping[Cell, Place]) -> Iterator[Obstacle]:
    """Refuse what an event takes from another record of the loop, or from its task."""
    for node in nodes:
        if loop.carries(node):
            slot = node.detail[1]
            writer = f"for one record {written[slot]}" if slot in written else "an earlier record"
            detail = f"{writer} leaves data in {named(slot)}; {event}, which depends on it"
            yield Obstacle(Rule.CARRIED_STATE, frozenset(["splits"]), detail, may_grow=_may_grow(slot, node))
        elif node.op == "last" and node.detail is loop:
            yield obstacle(Rule.CARRIED_STATE, f"{event}, which depends on its task's last record", "splits")
        elif node.op in BOUND_TO_TASK or (node.op == Source.CHANCE and node.age < loop.began):
            yield obstacle(Rule.TASK_BOUND, f"{event}, which depends on {node.detail}", "splits")


def _has_fixed_size(slot: Slot, carried: Node) -> bool:
    """Say whether the state is a number, or the content of an object that does not grow."""
    if isinstance(slot, int) or not slot[1].startswith("<"):
        return not carried.refs
    return bool(BOUNDED.fullmatch(slot[0].cls))


def _may_grow(slot: Slot, carried: Node) -> bool:
    """Say whether a record builds the state from what it was, and it is not a number or an object of a fixed size."""
    if _has_fixed_size(slot, carried):
        return False
    loop: Loop = carried.detail[0]

    def is_other_state(node: Node) -> bool:
        return node.op == "guard" or (node is not carried and loop.carries(node))

    built: list[Node] = []
    seen, pending = {carried}, [carried.inputs[1]]
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        if node.op == "kept":  # A new object makes a chain only if it refers to the old ones.
            pending.append(node.inputs[0])
            built += [held for held in node.inputs[1:] if not held.refs.isdisjoint(carried.refs - MAYBE_NULL)]
        elif node.op in CHOICES:
            pending += node.inputs[CHOICES[node.op] :]
        else:
            built.append(node)
    return carried in sources(built, is_other_state)


def of_settings(given: Given) -> Iterator[Obstacle]:
    """Refuse new splits where the job's settings make its output depend on the cuts."""
    if any(int(given.text(name) or 0) for name in DROPPING):
        yield obstacle(Rule.TASK_BOUND, "the job may drop a whole map, or records near a bad one", "splits")
    delimiter = given.text(DELIMITER)
    if any(delimiter.endswith(delimiter[:length]) for length in range(1, len(delimiter))):
        detail = f"{DELIMITER} can overlap itself, and is then found elsewhere from another start"
        yield obstacle(Rule.OWN_READER, detail, "splits")
