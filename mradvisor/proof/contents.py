"""Reads and changes library objects, whose state is a few cells and whose views lead to the objects behind them."""

from collections.abc import Iterable, Sequence

from mradvisor.proof.events import Act
from mradvisor.proof.graph import NOTHING, Node
from mradvisor.proof.heap import Heap, in_order
from mradvisor.proof.kinds import has_spare_bytes
from mradvisor.proof.objects import BACKING, COMPARATOR, CONTENT, NO_REFS, RESIDUE, Obj, Refs, Sort


def with_content(heap: Heap, objects: Iterable[Obj]) -> list[Obj]:
    """Give the library objects, and those of the job's own that extend a library class."""
    slots, lasting = heap.state.slots, heap.lasting
    return [obj for obj in objects if obj.sort is Sort.LIBRARY or (obj, CONTENT) in slots or (obj, CONTENT) in lasting]


def behind(heap: Heap, objects: Iterable[Obj], *, deep: bool = False) -> list[Obj]:
    """Give the objects, what they are views of, and with `deep` their members too."""
    found = dict.fromkeys(objects)
    pending = list(found)
    while pending:
        obj = pending.pop()
        if obj.sort in (Sort.LIBRARY, Sort.INSTANCE):
            refs = heap.held(obj, BACKING).refs | (heap.held(obj, CONTENT).refs if deep else NO_REFS)
            others = in_order(refs.difference(found))
            found.update(dict.fromkeys(others))
            pending += others
    heap.spend(len(found))
    return list(found)


def members(heap: Heap, objects: Iterable[Obj]) -> Refs:
    return NO_REFS.union(*(heap.held(obj, CONTENT).refs for obj in behind(heap, objects)))


def read(
    heap: Heap, reference: Node, objects: Iterable[Obj], *, deep: bool = False, residue: bool = True
) -> list[Node]:
    """Give all that a library can learn through the reference."""
    seen = [reference]
    for obj in with_content(heap, behind(heap, objects, deep=deep)):
        names = (CONTENT, BACKING, RESIDUE) if residue and not has_spare_bytes(obj.base) else (CONTENT, BACKING)
        seen += [node for name in names if (node := heap.held(obj, name)) is not NOTHING]
    return seen


def value(heap: Heap, reference: Node, objects: list[Obj]) -> Node:
    """Give what a simple Writable holds. One that was made around an array holds whatever is in that now."""
    if all(heap.held(obj, BACKING) is NOTHING for obj in objects):
        return heap.get(reference, objects, CONTENT)
    return heap.graph.make("call", read(heap, reference, objects))


def change(
    heap: Heap,
    reference: Node,
    objects: Iterable[Obj],
    op: str,
    inputs: Sequence[Node],
    kept: Refs = NO_REFS,
    detail: object = None,
    *,
    through_views: bool = True,
) -> None:
    """Make the objects' content a function of what it was and of the inputs. A write to a stream is an event."""
    direct = with_content(heap, objects)
    is_sure = len(direct) == 1 and not direct[0].is_many
    for obj in with_content(heap, behind(heap, direct)) if through_views else direct:
        before = heap.held(obj, CONTENT)
        if obj.cls == COMPARATOR:  # A sorted collection has one behind it, and only calls it.
            continue
        if isinstance(obj.about, Act):
            # What lies between, such as a compressor, may hold bytes back, or add some of its own.
            act = Act.TASK_FILE if obj.about is Act.EMIT and obj not in direct else obj.about
            heap.record(act, [*read(heap, reference, direct), *inputs])
        elif is_sure and obj is direct[0]:
            heap.put(reference, [obj], CONTENT, heap.graph.make(op, [before, *inputs], detail, before.refs | kept))
        else:
            changed = heap.graph.make("change", [before, reference, *inputs], (op, detail), before.refs | kept)
            heap.state.slots[obj, CONTENT] = changed
            heap.touch(obj, CONTENT)
        _spread(heap, obj)


def _spread(heap: Heap, obj: Obj) -> None:
    """Bring an array's members' own cells in line with its content."""
    for name in obj.member_cells:
        content = heap.held(obj, CONTENT)
        heap.state.slots[obj, name] = heap.graph.make("member", [content], name, content.refs)
        heap.touch(obj, name)


def reset(heap: Heap, reference: Node, objects: Iterable[Obj], content: Node, *, leaves_residue: bool = False) -> None:
    """Replace the objects' content. For a view that is only a change, to part of what lies behind it."""
    direct = with_content(heap, objects)
    if any(obj.cls != COMPARATOR for obj in with_content(heap, behind(heap, direct)[len(direct) :])):
        change(heap, reference, direct, "change", [content], content.refs)
        return
    for obj in direct:
        if leaves_residue or has_spare_bytes(obj.base):
            residue = heap.graph.make("residue", (heap.held(obj, RESIDUE), heap.held(obj, CONTENT)))
            heap.put(reference, [obj], RESIDUE, residue)
    heap.put(reference, direct, CONTENT, content)
    for obj in direct:
        _spread(heap, obj)
