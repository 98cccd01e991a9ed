"""Finds what the driver could notice: Hadoop's counters, and in local mode the static fields that tasks use."""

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
# Hadoop's counters that follow from the spills, and those that follow from the number of maps.
OF_SPILLS = "SPILLED_RECORDS|MAP_OUTPUT_MATERIALIZED_BYTES|REDUCE_SHUFFLE_BYTES|MERGED_MAP_OUTPUTS"
OF_COMBINER = "REDUCE_INPUT_RECORDS|COMBINE_INPUT_RECORDS|COMBINE_OUTPUT_RECORDS"
OF_MAPS = "TOTAL_LAUNCHED_MAPS|SHUFFLED_MAPS|SPLIT_RAW_BYTES|(?<![A-Z_])BYTES_READ|getTaskReports|getMapTaskReports"
# A class that names LinkedHashMap, and the type of its constructor that takes the order.
ACCESS_ORDER = r"(?s)\A(?=.*java/util/LinkedHashMap)(?=.*\(IFZ\)V)."


def obstacles(given: Given, *, has_combiner: bool) -> Iterator[Obstacle]:
    for cls, counter in given.classes_with(f"{OF_SPILLS}|{OF_COMBINER}" if has_combiner else OF_SPILLS).items():
        yield obstacle(
            Rule.TUNED_SETTING, f"{short(cls)} reads {counter}, which other spills change", "order", "splits"
        )
    for cls, counter in given.classes_with(OF_MAPS).items():
        yield obstacle(Rule.TUNED_SETTING, f"{short(cls)} reads {counter}, which other splits change", "splits")
    # What the driver leaves in a static field is taken not to change when it is read. This one does.
    for cls in given.classes_with(ACCESS_ORDER) if given.is_local else ():
        detail = f"{short(cls)} may hand tasks a map in access order, which reading changes"
        yield obstacle(Rule.STATIC_SHARED, detail, "order", "splits", "threads", "rerun")


def may_read(machine: "Machine", cell: Cell) -> bool:
    roots = []
    for holder, field in machine.statics.fields():
        own = holder, field_cell(field.owner, field.name)
        if own == cell or any(obj is cell[0] for obj, _ in machine.reachable([machine.held(*own)])):
            roots.append(field)
    return not roots or any(may_use(machine, field, flow.GETSTATIC) for field in roots)


def may_use(machine: "Machine", field: Field, how: int) -> bool:
    """Say whether any code but the tasks' has that instruction on the field."""
    classes, file = machine.classes, machine.classes[field.owner]
    if field.access & PRIVATE:
        users = {field.owner, *file.nest, *(other for host in file.nest for other in classes[host].nest)}
    else:
        users = set(machine.given.classes_with(re.escape(field.name)))
    methods = (method for cls in users for method in classes[cls].methods.values() if not _is_a_tasks(machine, method))
    # A subclass can use it under its own name, so the owner is not compared.
    used = (member[1:] for method in methods for member in flow.statics_used(method, how))
    return field.owner not in users or (field.name, field.type) in used


def _is_a_tasks(machine: "Machine", method: Method) -> bool:
    """Say whether the driver does not run the method, or runs it only before any task."""
    if method.name == "<clinit>":  # What it copies into another static field is a root of its own.
        return True
    is_task_class = any(base in machine.classes.ancestry(method.owner) for base in TASK_CLASSES)
    # A lambda's code is a private static method, which only the method that it stands in leads to.
    return is_task_class and (not method.access & STATIC or method.name.startswith(("lambda$map$", "lambda$reduce$")))
