"""Proves that what a map does for a record depends on no earlier record, and on nothing about its task or its split."""

from collections.abc import Container, Iterable, Iterator, Mapping

from mradvisor.proof import growth
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Event, Loop, Place, Slot, short
from mradvisor.proof.given import DELIMITER, Given
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.objects import Cell
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.tasks import Task

# A task may do these once, since they leave no trace unless what they depend on differs between tasks.
TRACELESS = Act.FAIL, Act.GROW, Act.LEAVE, Act.FOREIGN_CALL, Act.CONFIGURE, Act.EXIT
BOUND_TO_TASK = Source.TASK, Source.SPLIT, Source.PROGRESS, Source.JVM, Source.WORK_FOLDER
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
            detail = f"{left_by('record', node, written)}; {event}, which depends on it"
            yield Obstacle(Rule.CARRIED_STATE, frozenset(["splits"]), detail, may_grow=growth.over_records(node))
        elif node.op == "last" and node.detail is loop:
            yield obstacle(Rule.CARRIED_STATE, f"{event}, which depends on its task's last record", "splits")
        elif is_bound_to_task(node, loop):
            yield obstacle(Rule.TASK_BOUND, f"{event}, which depends on {node.detail}", "splits")


def left_by(unit: str, carried: Node, written: Mapping[Cell, Place]) -> str:
    """Say what one record or key, which is the unit, leaves for the next."""
    slot = carried.detail[1]
    writer = f"for one {unit} {written[slot]}" if slot in written else f"an earlier {unit}"
    return f"{writer} leaves data in {named(slot)}"


def is_bound_to_task(node: Node, loop: Loop) -> bool:
    """Count chance too, if it is drawn once for the task. What each round draws, plain Hadoop could have drawn."""
    return node.op in BOUND_TO_TASK or (node.op == Source.CHANCE and node.age < loop.began)


def of_settings(given: Given) -> Iterator[Obstacle]:
    """Refuse new splits where the job's settings make its output depend on the cuts."""
    if any(int(given.text(name) or 0) for name in DROPPING):
        yield obstacle(Rule.TASK_BOUND, "the job may drop a whole map, or records near a bad one", "splits", "turns")
    delimiter = given.text(DELIMITER)
    if any(delimiter.endswith(delimiter[:length]) for length in range(1, len(delimiter))):
        detail = f"{DELIMITER} can overlap itself, and is then found elsewhere from another start"
        yield obstacle(Rule.OWN_READER, detail, "splits")
