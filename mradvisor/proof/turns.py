"""Proves that one task can run a map for each of several splits in turn, and that no turn can tell."""

from collections.abc import Container, Iterator, Mapping

from mradvisor.proof import growth, order
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Event, Place
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.objects import Cell
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.splits import named
from mradvisor.proof.tasks import Role, Task

# Turns have these in common, where tasks had one each. A turn has its own split, and draws its own chance.
OF_WHOLE_TASK = Source.TASK, Source.PROGRESS, Source.JVM, Source.WORK_FOLDER
# A later turn would meet what these have done, or they would come in another order or under another name.
LASTING_ACTS = Act.JVM_WIDE, Act.DISTURB, Act.EXIT, Act.SIDE_EFFECT, Act.TASK_FILE, Act.PRINT


def obstacles(in_maps: list[Task], observed: Container[Act]) -> Iterator[Obstacle]:
    """Check all that runs in a map's JVM. The reducers begin when the last turn has ended, or in another JVM."""
    changed = {cell: place for task in in_maps for cell, place in task.writes.items()}
    for task in in_maps:
        seen: set[Node] = set()
        for event in task.events:
            if event.act is Act.ASK_SPLIT and task.role is not Role.MAP:
                yield obstacle(Rule.TURN_BOUND, f"{event} in the {task.role}, which serves every turn", "turns")
            elif event.act in observed:
                yield from _of_act(event, changed)
                yield from _of_sources(event, sources(event.causes, seen=seen), changed)
        yield from _of_outlet(task, observed)
        for leaving in task.leavings:
            if leaving.cell and growth.over_tasks(leaving, changed):
                detail = f"{leaving.place} adds to {named(leaving.cell)}, which would grow from turn to turn"
                yield obstacle(Rule.TURN_LEFT, detail, "turns")


def _of_act(event: Event, changed: Container[Cell]) -> Iterator[Obstacle]:
    if event.act in LASTING_ACTS:
        yield obstacle(Rule.TURN_BOUND, event, "turns")
    elif event.act is Act.CONFIGURE:
        yield obstacle(Rule.TURN_LEFT, f"{event}, where the next turn would find them", "turns")
    elif event.act is Act.LEAVE and not all(order.is_fixed(node, changed) for node in sources(event.causes)):
        yield obstacle(Rule.TURN_LEFT, f"{event}, to a value that depends on which split came last", "turns")


def _of_sources(event: Event, nodes: Iterator[Node], changed: Mapping[Cell, Place]) -> Iterator[Obstacle]:
    for node in nodes:
        if node.op == "left" and node.detail in changed:
            left = f"{changed[node.detail]} leaves data in {named(node.detail)}"
            yield obstacle(Rule.TURN_LEFT, f"{left}; in a later turn {event}, which depends on it", "turns")
        elif node.op in OF_WHOLE_TASK:
            yield obstacle(Rule.TURN_BOUND, f"{event}, which depends on {node.detail}", "turns")


def _of_outlet(task: Task, observed: Container[Act]) -> Iterator[Obstacle]:
    """Check the partitioner or the writer, of which all turns share one."""
    for cell, place in task.outlet.writes.items():
        yield obstacle(Rule.TURN_LEFT, f"{place} leaves data in {named(cell)}, which every turn shares", "turns")
    for event in task.outlet.events:
        if event.act is Act.ASK_SPLIT or (event.act in observed and event.act is not Act.FAIL):
            yield obstacle(Rule.TURN_BOUND, f"{event} for the map's output, which serves every turn", "turns")
