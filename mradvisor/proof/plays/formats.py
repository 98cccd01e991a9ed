"""Hadoop's own readers and writers of records, and the files that tasks open for themselves."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from mradvisor.proof import contents, library
from mradvisor.proof.classfile import Member, class_of
from mradvisor.proof.effect import Call, Effect, Source
from mradvisor.proof.events import Act
from mradvisor.proof.graph import NOTHING, TRUE, Node, bare, sources
from mradvisor.proof.kinds import is_library
from mradvisor.proof.objects import (
    CONTENT,
    OBJECT,
    STRING,
    Sort,
    value_of,
)
from mradvisor.proof.plays import part_file
from mradvisor.proof.plays.reflection import instantiate
from mradvisor.proof.plays.registry import play
from mradvisor.proof.plays.settings import REST, beginning_of
from mradvisor.proof.plays.writables import deserialize, serialize
from mradvisor.proof.table import (
    CHANGES,
    COPY,
    IO,
    NEW,
)

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


RECORD_CELLS, PART_READER = ("<key>", "<value>"), "<reader>"
# A writer's cell that is set if its file is not the task's output.
BESIDE = "<beside>"
NAMING = Member(
    f"{NEW}/lib/output/FileOutputFormat",
    "getDefaultWorkFile",
    f"(L{NEW}/TaskAttemptContext;Ljava/lang/String;)Lorg/apache/hadoop/fs/Path;",
)


@play
def record_reader(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make one of Hadoop's readers, with the key and the value that it refills."""
    cls, record_classes = effect.detail
    reader, reference = (call.objects[0], call.this) if call.name == "<init>" else machine.allocate(Sort.LIBRARY, cls)
    for cell, record_class in zip(RECORD_CELLS, record_classes or machine.input_types, strict=True):
        machine.state.slots[reader, cell] = instantiate(machine, record_class, None)
    return reference


@play
def record_part(machine: Machine, call: Call, effect: Effect) -> Node | None:
    held = machine.get(call.this, call.objects, RECORD_CELLS[effect.detail])
    classes = {obj.cls for obj in held.refs if obj.sort is not Sort.OPEN}
    return instantiate(machine, classes.pop(), None) if call.name.startswith("create") and classes else held


@play
def read_record(machine: Machine, call: Call, effect: Effect) -> Node | None:
    targets = call.arguments or [machine.get(call.this, call.objects, cell) for cell in RECORD_CELLS]
    for target in targets:
        deserialize(machine, target, machine.graph.source("record"))
    return machine.graph.source("record")


@play
def record_writer(machine: Machine, call: Call, effect: Effect) -> Node | None:
    writer, reference = machine.allocate(Sort.LIBRARY, class_of(call.returns), about=effect.detail)
    name = call.arguments[2:]  # The old API's.
    # A reducer's file keeps its name under every plan but ranges, which take such a writer only from Hadoop's format.
    if not machine.is_in_output or not machine.given.reducers:
        name += _own_file_name(machine, call)
    machine.state.slots[writer, CONTENT] = machine.graph.make("call", name)
    if not machine.is_in_output:
        machine.state.slots[writer, BESIDE] = TRUE
        machine.record(Act.TASK_FILE, name, "opens a writer beside its task's output")
    return reference


def _own_file_name(machine: Machine, call: Call) -> list[Node]:
    """Run the method by which a subclass of one of the new API's formats may name the file."""
    found = (machine.classes.method(obj.cls, *NAMING[1:]) for obj in call.objects if obj.sort is Sort.INSTANCE)
    if all(not method or is_library(method.owner) for method in found):
        return []
    return [machine.send(call.this, *NAMING, call.arguments[0], machine.graph.make("extension", (), None, STRING))]


def as_text(machine: Machine, value: Node) -> Node:
    member = Member("java/lang/String", "valueOf", f"(L{OBJECT};)Ljava/lang/String;")
    return machine.call(member, None, [value], is_virtual=False)


@play
def write_record(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if not all(obj.about in ("text", "bytes") for obj in call.objects):
        return call.unknown(machine)
    ways = [as_text if how == "text" else serialize for how in sorted({obj.about for obj in call.objects})]
    written = [way(machine, value) for way in ways for value in call.arguments]
    is_beside = any(machine.held(obj, BESIDE) is not NOTHING for obj in call.objects)
    machine.record(
        Act.TASK_FILE if is_beside else Act.EMIT, [*written, *contents.read(machine, call.this, call.objects)]
    )
    machine.may_throw()
    return NOTHING


@play
def write_named(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Write through MultipleOutputs. A path that is absolute leads out of the task's own folder."""
    written = contents.read(machine, call.this, call.objects)
    for argument in call.arguments:
        written.append(as_text(machine, argument))
        if own := frozenset(obj for obj in argument.refs if obj.sort is Sort.INSTANCE):
            is_writable = all(machine.classes.is_a(obj.cls, f"{IO}/Writable") for obj in own)
            written += [serialize(machine, machine.graph.retyped(argument, own))] if is_writable else []
    has_path = call.kinds[-1] == "Ljava/lang/String;"
    escapes = has_path and _may_be_absolute(machine, call.arguments[-1])
    machine.record(Act.SIDE_EFFECT if escapes else Act.TASK_FILE, written)
    machine.may_throw(*written)
    return NOTHING


def _may_be_absolute(machine: Machine, path: Node) -> bool:
    """Say whether a path is seen to be absolute, or to come from a setting or from another path."""
    known = beginning_of(machine, path, of_setting=True).partition(REST)[0]
    if known:
        return known.startswith(("/", "..")) or ":" in known
    folders = (node for node in sources([path], stop=lambda node: node.op in ("guard", "part")))
    return any(node.op == "settings" or any(obj.cls.endswith("/Path") for obj in node.refs) for node in folders)


@play
def write_file(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Write a file. One in the task's work folder is committed with the rest of its output."""
    if part := part_file.opened(machine, call):
        return part
    paths = [argument for kind, argument in zip(call.kinds, call.arguments, strict=True) if kind.endswith("/Path;")]
    is_own = bool(paths) and all(map(_is_in_work_folder, paths))
    return library.apply(machine, replace(effect, act=Act.TASK_FILE), call) if is_own else None


def _is_in_work_folder(path: Node) -> bool:
    path = bare(path)
    if path.op != "call":
        return False
    is_child = path.detail == ("<init>", "(Lorg/apache/hadoop/fs/Path;Ljava/lang/String;)V")
    return _is_in_work_folder(path.inputs[0]) if is_child else any(n.op == Source.WORK_FOLDER for n in path.inputs)


@play
def opened_file(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Give the stream that `FileSystem.openFile` has promised."""
    futures = machine.targets(call.this, OBJECT)
    if len(call.arguments) > 1 or any(obj.sort is not Sort.LIBRARY or obj.is_exact for obj in futures):
        return call.unknown(machine)
    member = call.member._replace(type=f"(L{OBJECT};)Lorg/apache/hadoop/fs/FSDataInputStream;")
    return library.apply(machine, COPY, replace(call, member=member))


@play
def append_record(machine: Machine, call: Call, effect: Effect) -> Node | None:
    contents.change(machine, call.this, call.objects, "change", [serialize(machine, part) for part in call.arguments])
    machine.may_throw()
    return NOTHING


@play
def next_in_file(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if not all(class_of(kind) == f"{IO}/Writable" for kind in call.kinds):
        return call.unknown(machine)
    found = library.apply(machine, CHANGES, replace(call, member=call.member._replace(type="()Z"), arguments=[]))

    def fill() -> Node:
        for number, target in enumerate(call.arguments):
            deserialize(machine, target, machine.graph.make("call", [found], number))
        return NOTHING

    machine.cases(found, [fill, lambda: NOTHING])
    return found


@play
def reader_of_parts(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make a CombineFileRecordReader. One reader of the job's stands for those that it makes, one for each part."""
    split, context, cls = call.arguments
    if bare(cls).op != "class":
        return call.unknown(machine)
    constructor = Member(bare(cls).detail, "<init>", f"({call.kinds[0]}{call.kinds[1]}Ljava/lang/Integer;)V")
    number = machine.graph.source(Source.SPLIT, (), "the number of a part", value_of("java/lang/Integer"))
    machine.state.slots[call.objects[0], PART_READER] = machine.construct(constructor, [split, context, number])
    return NOTHING


@play
def to_part_reader(machine: Machine, call: Call, effect: Effect) -> Node | None:
    reader = machine.get(call.this, call.objects, PART_READER)
    return machine.send(reader, f"{NEW}/RecordReader", call.name, call.member.type, *call.arguments)
