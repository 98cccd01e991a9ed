"""Proves that tasks can share a JVM: in turn, if none sees what another left; at once, if none leaves anything."""

from collections.abc import Container, Iterator, Mapping

from mradvisor.model.proof import Aspect
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Place
from mradvisor.proof.given import Given
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.objects import Cell
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.splits import named
from mradvisor.proof.tasks import Role, Task


def obstacles(task: Task, given: Given, observed: Container[Act], changed: Mapping[Cell, Place]) -> Iterator[Obstacle]:
    """`changed` has the shared cells that any of the job's tasks writes."""
    for cell, place in task.writes.items():
        if not cell[0].is_per_thread:
            yield obstacle(Rule.STATIC_SHARED, f"{place} changes {named(cell)}, which threads would share", "threads")
    # How many maps there are, and in which order they run, decides what a later task finds.
    of_maps: tuple[Aspect, ...] = ("splits",) if task.role is Role.MAP else ()
    in_turn: tuple[Aspect, ...] = (*of_maps, "threads") if given.shares_jvm else ()
    again: tuple[Aspect, ...] = ("rerun",) if given.is_local else ()
    seen: set[Node] = set()
    for event in task.events:
        if event.act in (Act.JVM_WIDE, Act.EXIT):
            if event.act is Act.JVM_WIDE:
                yield obstacle(Rule.JVM_WIDE, event, "uber", "threads", *of_maps, *again)
            else:
                yield obstacle(Rule.JVM_WIDE, event, "uber", "threads")
        elif event.act is Act.DISTURB:
            yield obstacle(Rule.JVM_WIDE, event, "uber", "threads")
        elif event.act is Act.SIDE_EFFECT:
            yield obstacle(Rule.SIDE_EFFECT, event, "uber", "threads", "rerun", *of_maps)
        elif event.act is Act.PRINT and given.is_local:
            yield obstacle(
                Rule.PRINTS, f"{event}, which in local mode is the command's output", "threads", "rerun", *of_maps
            )
        for node in sources(event.causes, seen=seen) if event.act in observed else ():
            if node.op == "left" and node.detail in changed:
                left = f"{changed[node.detail]} leaves data in {named(node.detail)}"
                detail = f"{left}; in a later task {event}, which depends on it"
                yield obstacle(Rule.STATIC_LEFT, detail, "uber", *in_turn, *again)
            elif node.op == Source.JVM:
                yield obstacle(Rule.JVM_WIDE, f"{event}, which depends on {node.detail}", "uber", *_beside_uber(node))


def _beside_uber(source: Node) -> tuple[Aspect, ...]:
    """Give what else changes the free heap, or an identity hash."""
    if str(source.detail).endswith("Memory"):
        return "order", "splits", "threads"
    return ("threads",) if "hashCode" in str(source.detail) else ()
