"""Finds state that can take more memory with each record or value, or with each task that runs in one JVM."""

import re
from collections.abc import Callable, Container

from mradvisor.proof.contexts import POSITION
from mradvisor.proof.events import Event, Loop, Slot
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.objects import MAYBE_NULL, OBJECT, Cell, Refs
from mradvisor.proof.tasks import Task

# Arrays of numbers, and library objects that move on and keep nothing.
BOUNDED = re.compile(r"\[[BCDFIJSZ]|.*(InputStream|Reader|Random|Calendar|Matcher|(Int|Long|Float|Double)Writable)")
# The nodes that are one of some of their inputs.
CHOICES = {
    **dict.fromkeys(("as", "gather", "residue"), slice(0, None)),
    **dict.fromkeys(("select", "one of"), slice(1, None)),
}
# Seen from outside, so are a loop's.
CHOICES_OF_TASK = CHOICES | {"last": slice(0, 1), "carried": slice(0, 2)}


def over_records(carried: Node) -> bool:
    """Say whether a record builds the state from what it was, and it is not a number or an object of a fixed size."""
    loop: Loop = carried.detail[0]
    if _has_fixed_size(carried.detail[1], carried):
        return False

    def is_other_state(node: Node) -> bool:
        return node.op == "guard" or (node is not carried and loop.carries(node))

    built = _built(carried.inputs[1], CHOICES, carried.refs, lambda node: node is carried)
    return carried in sources(built, is_other_state)


def over_values(task: Task) -> bool:
    """Say whether a reducer or a combiner may keep more with each value or key. What `setup` loads does not count."""
    if not task.main_loop or any(event.is_unknown for event in task.events):
        return True
    return any(_builds_up(loop) for loop in task.loops if loop.began >= task.main_loop.began)


def _builds_up(loop: Loop) -> bool:
    """Say whether any state that has no fixed size is built from such state of the round before."""
    held = {node: slot for slot, node in loop.carried.items() if not _is_bookkeeping(slot)}
    unbounded = {node for node, slot in held.items() if not _has_fixed_size(slot, node)}
    built = [part for node in unbounded for part in _built(node.inputs[1], CHOICES_OF_TASK, node.refs, loop.carries)]

    def is_other_state(node: Node) -> bool:
        return node.op == "guard" or (loop.carries(node) and node not in unbounded)

    return not unbounded.isdisjoint(sources(built, is_other_state))


def _is_bookkeeping(slot: Slot) -> bool:
    """Say whether the cell is the proof's own: a position among values, or what a library's callbacks have given."""
    return not isinstance(slot, int) and (slot[1] == POSITION or (slot[0].cls == OBJECT and slot[0].is_exact))


def over_tasks(leaving: Event, changed: Container[Cell]) -> bool:
    """Say whether what a task leaves in a shared cell is built from, or refers to, what an earlier task left."""
    assert leaving.cell
    value, *held = leaving.inputs
    if _has_fixed_size(leaving.cell, value):
        return False
    built = _built(value, CHOICES_OF_TASK, value.refs, lambda node: node.op == "left")
    parts = sources([*built, *held], lambda node: node.op == "guard")
    earlier = (node for node in parts if node.op == "left" and node.detail in changed)
    return any(not _has_fixed_size(node.detail, node) for node in earlier)


def _has_fixed_size(slot: Slot, value: Node) -> bool:
    """Say whether the state is a number, or the content of an object that does not grow."""
    if isinstance(slot, int) or not slot[1].startswith("<"):
        return not value.refs
    return bool(BOUNDED.fullmatch(slot[0].cls))


def _built(value: Node, choices: dict[str, slice], old_objects: Refs, is_old: Callable[[Node], bool]) -> list[Node]:
    """Give each thing that the state's new value may be, other than just its old one."""
    found: list[Node] = []
    seen, pending = set(), [value]
    while pending:
        node = pending.pop()
        if node in seen or is_old(node):
            continue
        seen.add(node)
        if node.op == "kept":  # A new object makes a chain only if it refers to the old ones.
            pending.append(node.inputs[0])
            found += [held for held in node.inputs[1:] if not held.refs.isdisjoint(old_objects - MAYBE_NULL)]
        elif node.op in choices:
            pending += node.inputs[choices[node.op]]
        else:
            found.append(node)
    return found
