"""Finds what the driver could notice in local mode: the static fields that tasks use."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mradvisor.proof import flow
from mradvisor.proof.classfile import PRIVATE, STATIC, Field, Method
from mradvisor.proof.events import short
from mradvisor.proof.given import Given
from mradvisor.proof.heap import field_cell
from mradvisor.proof.objects import Cell
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.table import NEW, OLD

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

# Only Hadoop makes objects of these, so only tasks run their instance methods.
TASK_CLASSES = [f"{api}/{role}" for api in (NEW, OLD) for role in ("Mapper", "Reducer", "Partitioner")]
# A class that names LinkedHashMap, and the type of its constructor that takes the order.
ACCESS_ORDER = r"(?s)\A(?=.*java/util/LinkedHashMap)(?=.*\(IFZ\)V)."


def obstacles(given: Given) -> Iterator[Obstacle]:
    if not given.is_local:
        return
    # What the driver leaves in a static field is taken not to change when it is read. This one does.
    for cls in given.classes_with(ACCESS_ORDER):
        detail = f"{short(cls)} may hand tasks a map in access order, which reading changes"
        yield obstacle(Rule.STATIC_SHARED, detail, "order", "splits", "turns", "ranges", "threads", "rerun")


def may_read(machine: Machine, cell: Cell) -> bool:
    """Say whether the driver may read a static field that leads to the cell. It may if no such field is found."""
    owner, _ = cell
    roots = []
    for holder, field in machine.statics.fields():
        static = holder, field_cell(field.owner, field.name)
        if static == cell or any(obj is owner for obj, _ in machine.reachable([machine.held(*static)])):
            roots.append(field)
    return not roots or any(may_use(machine, field, flow.GETSTATIC) for field in roots)


def may_use(machine: Machine, field: Field, opcode: int) -> bool:
    """Say whether any code but the tasks' has that instruction on the field."""
    users = _possible_users(machine, field)
    if field.owner not in users:
        return True
    methods = (method for cls in users for method in machine.classes[cls].methods.values())
    drivers = (method for method in methods if not _is_a_tasks(machine, method))
    used = (member for method in drivers for member in flow.statics_used(method, opcode))
    # A subclass can use it under its own name, so the owner is not compared.
    return any(member.name == field.name and member.type == field.type for member in used)


def _possible_users(machine: Machine, field: Field) -> set[str]:
    """Give the classes that may use a field: its nest if it is private, or else the driver's classes that name it."""
    nest = machine.classes[field.owner].nest
    if not field.access & PRIVATE:
        return set(machine.given.classes_with(re.escape(field.name)))
    siblings = (sibling for host in nest for sibling in machine.classes[host].nest)
    return {field.owner, *nest, *siblings}


def _is_a_tasks(machine: Machine, method: Method) -> bool:
    """Say whether the driver does not run the method, or runs it only before any task."""
    if method.name == "<clinit>":  # What it copies into another static field is a root of its own.
        return True
    is_task_class = any(base in machine.classes.ancestry(method.owner) for base in TASK_CLASSES)
    # A lambda's code is a private static method, which only the method that it stands in leads to.
    is_task_lambda = method.name.startswith(("lambda$map$", "lambda$reduce$"))
    return is_task_class and (is_task_lambda or not method.access & STATIC)
