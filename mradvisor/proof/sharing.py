"""Proves that tasks can share a JVM: in turn, if none sees what another left; at once, if none leaves anything."""

from collections.abc import Container, Iterator, Mapping

from mradvisor.model.proof import Aspect
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Event, Place
from mradvisor.proof.given import Given
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.objects import Cell
from mradvisor.proof.rules import Obstacle, Rule, obstacle, rerun_if_local
from mradvisor.proof.splits import named
from mradvisor.proof.tasks import Role, Task


def obstacles(task: Task, given: Given, observed: Container[Act], changed: Mapping[Cell, Place]) -> Iterator[Obstacle]:
    """Find what keeps a task from sharing a JVM. `changed` has the shared cells that any of the job's tasks writes."""
    for cell, place in task.writes.items():
        holder, _ = cell
        if not holder.is_per_thread:
            yield obstacle(Rule.STATIC_SHARED, f"{place} changes {named(cell)}, which threads would share", "threads")
    # How many maps there are, and in which order they run, decides what a later task finds.
    of_maps: tuple[Aspect, ...] = ("splits",) if task.role is Role.MAP else ()
    in_turn: tuple[Aspect, ...] = (*of_maps, "threads") if given.shares_jvm else ()
    again = rerun_if_local(given)
    seen: set[Node] = set()
    for event in task.events:
        if found := _of_act(event, given, of_maps):
            yield found
        if event.act not in observed:
            continue
        for node in sources(event.causes, seen=seen):
            if node.op == "left" and node.detail in changed:
                left = f"{changed[node.detail]} leaves data in {named(node.detail)}"
                detail = f"{left}; in a later task {event}, which depends on it"
                yield obstacle(Rule.STATIC_LEFT, detail, "uber", *in_turn, *again)
            elif node.op == Source.JVM:
                yield obstacle(Rule.JVM_WIDE, f"{event}, which depends on {node.detail}", "uber", *_beside_uber(node))


def _of_act(event: Event, given: Given, of_maps: tuple[Aspect, ...]) -> Obstacle | None:
    """Give the obstacle that the act is in itself, whatever it depends on."""
    if event.act is Act.JVM_WIDE:
        return obstacle(Rule.JVM_WIDE, event, "uber", "threads", *of_maps, *rerun_if_local(given))
    if event.act in (Act.EXIT, Act.DISTURB):
        return obstacle(Rule.JVM_WIDE, event, "uber", "threads")
    if event.act is Act.SIDE_EFFECT:
        return obstacle(Rule.SIDE_EFFECT, event, "uber", "threads", "rerun", *of_maps)
    if event.act is Act.PRINT and given.is_local:
        detail = f"{event}, which in local mode is the command's output"
        return obstacle(Rule.PRINTS, detail, "threads", "rerun", *of_maps)
    return None


def _beside_uber(source: Node) -> tuple[Aspect, ...]:
    """Give what else changes the free heap, or an identity hash."""
    if "Memory" in str(source.detail):
        return "order", "splits", "threads"
    return ("threads",) if "hashCode" in str(source.detail) else ()
