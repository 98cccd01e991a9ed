"""Arrays. One cell stands for all of an array, and in a short one each member has a cell of its own too."""

from mradvisor.proof import contents
from mradvisor.proof.classfile import class_of
from mradvisor.proof.graph import NOTHING, NULL_VALUE, Node, bare, whole_number
from mradvisor.proof.heap import Heap
from mradvisor.proof.objects import CONTENT, NO_REFS, UNKNOWN, Obj, Sort

MAX_OWN_CELLS = 8
ARRAY = "[Ljava/lang/Object;"


def new(heap: Heap, kind: str, lengths: list[Node]) -> Node:
    if whole_number(lengths[0]) is None:
        heap.may_throw(lengths[0])
    array, _ = heap.allocate(Sort.LIBRARY, kind)
    member = NULL_VALUE if class_of(kind[1:]) else NOTHING
    if lengths[1:]:
        member = new(heap, kind[1:], lengths[1:])
        for row in member.refs:
            row.is_many = True
    size = whole_number(lengths[0]) or 0
    array.member_cells = tuple(f"<member {position}>" for position in range(size if size <= MAX_OWN_CELLS else 0))
    heap.state.slots.update(
        {(array, name): member if member is not NOTHING else heap.zero("I") for name in array.member_cells}
    )
    heap.state.slots[array, CONTENT] = member
    return heap.graph.source("array", lengths[:1], array, frozenset([array]))


def length(heap: Heap, array: Node) -> Node:
    heap.targets(array, ARRAY)
    return array.inputs[0] if array.op == "array" else heap.graph.make("length", [array])


def is_empty(array: Node) -> bool:
    return bare(array).op == "array" and whole_number(bare(array).inputs[0]) == 0


def _own_cell(objects: list[Obj], index: Node) -> str | None:
    """Give the member's own cell, if it has one."""
    position, cells = whole_number(index), objects[0].member_cells if len(objects) == 1 else ()
    return cells[position] if position is not None and 0 <= position < len(cells) else None


def load(heap: Heap, array: Node, index: Node, *, is_reference: bool) -> Node:
    objects = heap.targets(array, ARRAY)
    if cell := _own_cell(objects, index):
        return heap.get(array, objects, cell)
    heap.may_throw(array, index)
    refs = contents.members(heap, objects) | ({UNKNOWN} & array.refs) if is_reference else NO_REFS
    return heap.graph.make("load", [index, *contents.read(heap, array, objects)], None, refs)


def store(heap: Heap, array: Node, index: Node, value: Node) -> None:
    objects = heap.targets(array, ARRAY)
    if cell := _own_cell(objects, index):
        heap.put(array, objects, cell, value)
        members = [heap.held(objects[0], name) for name in objects[0].member_cells]
        refs = NO_REFS.union(*(member.refs for member in members))
        heap.put(array, objects, CONTENT, heap.graph.make("members", members, None, refs))
    else:
        heap.may_throw(array, index)
        contents.change(heap, array, objects, "store", [index, value], value.refs)
