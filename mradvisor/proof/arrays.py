"""Arrays. All the members of one share a cell, and its length is part of the reference."""

from mradvisor.proof import contents
from mradvisor.proof.classfile import class_of
from mradvisor.proof.graph import NOTHING, NULL_VALUE, Node, bare, whole_number
from mradvisor.proof.heap import Heap
from mradvisor.proof.objects import CONTENT, NO_REFS, UNKNOWN, Sort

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
    heap.state.slots[array, CONTENT] = member
    return heap.graph.source("array", lengths[:1], array, frozenset([array]))


def length(heap: Heap, array: Node) -> Node:
    heap.targets(array, ARRAY)
    return array.inputs[0] if array.op == "array" else heap.graph.make("length", [array])


def is_empty(array: Node) -> bool:
    return bare(array).op == "array" and whole_number(bare(array).inputs[0]) == 0


def _check_bounds(heap: Heap, array: Node, index: Node) -> None:
    size, position = whole_number(array.inputs[0]) if array.op == "array" else None, whole_number(index)
    if size is None or position is None or not 0 <= position < size:
        heap.may_throw(array, index)


def load(heap: Heap, array: Node, index: Node, *, is_reference: bool) -> Node:
    objects = heap.targets(array, ARRAY)
    _check_bounds(heap, array, index)
    refs = contents.members(heap, objects) | ({UNKNOWN} & array.refs) if is_reference else NO_REFS
    return heap.graph.make("load", [index, *contents.read(heap, array, objects)], None, refs)


def store(heap: Heap, array: Node, index: Node, value: Node) -> None:
    objects = heap.targets(array, ARRAY)
    _check_bounds(heap, array, index)
    contents.change(heap, array, objects, "store", [index, value], value.refs)
