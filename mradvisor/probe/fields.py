"""Methods in, the fields whose content they can change out: by assignment, by a store into an array, or by a call."""

import re
from collections.abc import Iterator, Sequence

from mradvisor.probe.classfile import (
    AALOAD,
    ARRAY_READS,
    ARRAY_STORES,
    DUP2,
    GETFIELD,
    GETSTATIC,
    INVOKES,
    LOCAL_STORES,
    PUTFIELD,
    PUTSTATIC,
    Method,
    Step,
)

GROWING = re.compile(
    r"(add|put|offer|push|poll|pop|remove|merge|compute|increment|decrement|getAnd|next(Int|Long|Double))\w*"
)
CHANGING = re.compile(rf"{GROWING.pattern}|set|compareAndSet|append|insert|flip")
EMPTYING = re.compile(r"clear|reset|setLength|delete|fill")
IMMUTABLE = re.compile(r"java/(math|time)/.*")


def changes(method: Method) -> Iterator[tuple[Step, bool]]:
    """Each load of a field whose object the same statement changes, and whether the change empties it.

    The operand stack is not followed. The object is taken to be the statement's first field of the right type.
    """
    loaded: list[Step] = []
    for step in method.steps:
        arrays = [each for each in loaded if each.type.startswith("[")]
        if step.opcode in (GETFIELD, GETSTATIC):
            loaded.append(step)
        elif step.opcode in ARRAY_STORES or (step.owner, step.name) == ("java/util/Arrays", "fill"):
            yield from [(each, step.name == "fill") for each in arrays[:1]]
            loaded.clear()
        elif step.opcode == DUP2 and arrays:  # count[0]++
            loaded.append(arrays[-1])
        elif step.opcode in ARRAY_READS and arrays and not (step.opcode == AALOAD and arrays[-1].type.startswith("[[")):
            loaded.remove(arrays[-1])
        elif step.opcode in INVOKES:
            empties = bool(EMPTYING.fullmatch(step.name))
            if (empties or CHANGING.fullmatch(step.name)) and not IMMUTABLE.fullmatch(step.owner):
                yield from [(each, empties) for each in loaded if each.type == f"L{step.owner};"][:1]
            if step.type.endswith(")V") and step.name != "<init>":
                loaded.clear()
            else:  # The call has used its object up.
                loaded = [each for each in loaded if each.type != f"L{step.owner};"]
        elif step.opcode in (PUTFIELD, PUTSTATIC) or step.opcode in LOCAL_STORES:
            loaded.clear()


def left_changed(methods: Sequence[Method]) -> set[str]:
    """By name, since a subclass refers to an inherited field as its own. A buffer that they also empty is left out."""
    steps = [step for method in methods if method.name != "<init>" for step in method.steps]
    read, assigned = ({step.name for step in steps if step.opcode == opcode} for opcode in (GETFIELD, PUTFIELD))
    found = [change for method in methods for change in changes(method)]
    emptied = {step.name for step, empties in found if empties}
    return (read & assigned | {step.name for step, _ in found}) - emptied
