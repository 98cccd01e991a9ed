"""The stream to which an output format of the job's own writes a reducer's file.

If it is the file that Hadoop would have named, with any fixed extension, each write to it only appends, as a record of
Hadoop's text format does.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mradvisor.proof.classfile import class_of
from mradvisor.proof.effect import Call, Effect
from mradvisor.proof.events import Act
from mradvisor.proof.graph import NOTHING, TRUE, Node, bare
from mradvisor.proof.objects import CONTENT, Sort
from mradvisor.proof.plays.registry import play

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

CLOSED = "<closed>"
EXTENSION = re.compile(r"(\.[\w.-]+)?", re.ASCII)
# The other forms of `create` choose the file's replication, blocks or permissions, which a joined file might not have.
PLAIN_ARGUMENTS = (), ("Z",), ("Lorg/apache/hadoop/util/Progressable;",)


def opened(machine: Machine, call: Call) -> Node | None:
    """Give the stream, if the call creates that file while the format is asked for its writer."""
    is_plain = call.name == "create" and call.kinds[1:] in PLAIN_ARGUMENTS
    if not (machine.may_open_part and is_plain and _is_usual_file(call.arguments[0])):
        return None
    machine.may_open_part = False
    machine.part, reference = machine.allocate(Sort.LIBRARY, class_of(call.returns), about=Act.EMIT)
    machine.state.slots[machine.part, CONTENT] = machine.state.slots[machine.part, CLOSED] = NOTHING
    machine.may_throw()
    return reference


def _is_usual_file(path: Node) -> bool:
    path = bare(path)
    method = path.detail[0] if path.op == "call" and isinstance(path.detail, tuple) else None
    given = [bare(node) for node in path.inputs]
    if method == "getDefaultWorkFile":
        extension = given[-2]  # The last is the work folder.
        return extension.op == "constant" and bool(EXTENSION.fullmatch(str(extension.detail)))
    return method == "getTaskOutputPath" and any(node.op == "file name" for node in given)


def is_closed(machine: Machine) -> bool:
    """A file that is left open gets its last bytes only as its JVM ends, which may be after the parts are joined."""
    return machine.part is not None and machine.state.slots.get((machine.part, CLOSED)) is TRUE


@play
def end_writes(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Flush or close a stream. For the reducer's file, that adds no byte."""
    if list(call.objects) != [machine.part]:
        return None
    if call.name == "close":
        machine.state.slots[call.objects[0], CLOSED] = TRUE
    machine.may_throw()
    return NOTHING
