"""Says whether the driver could read what tasks leave in a static field. In local mode it shares their JVM."""

from mradvisor.proof import flow
from mradvisor.proof.classfile import PRIVATE, STATIC, Field, Member
from mradvisor.proof.heap import field_cell
from mradvisor.proof.machine import Machine
from mradvisor.proof.objects import Cell
from mradvisor.proof.table import NEW, OLD

# Only Hadoop makes objects of these, so only tasks run their instance methods.
TASK_CLASSES = [f"{api}/{role}" for api in (NEW, OLD) for role in ("Mapper", "Reducer", "Partitioner")]


def may_read(machine: Machine, cell: Cell) -> bool:
    roots = []
    for holder, field in machine.statics.fields():
        own = holder, field_cell(field.owner, field.name)
        if own == cell or any(obj is cell[0] for obj, _ in machine.reachable([machine.held(*own)])):
            roots.append(field)
    return not roots or not all(_is_for_tasks_only(machine, field) for field in roots)


def _is_for_tasks_only(machine: Machine, field: Field) -> bool:
    classes, member = machine.classes, Member(field.owner, field.name, field.type)
    file = classes[field.owner]
    if not field.access & PRIVATE or not any(base in classes.ancestry(field.owner) for base in TASK_CLASSES):
        return False
    nest = {*file.nest, *(other for host in file.nest for other in classes[host].nest)} - {field.owner}
    if any(classes[other].refers_to(member) for other in nest):
        return False
    # A lambda's code is a private static method, which only the method that it stands in leads to.
    static = [method for method in file.methods.values() if method.access & STATIC and method.name != "<clinit>"]
    shown = [method for method in static if not method.name.startswith(("lambda$map$", "lambda$reduce$"))]
    return not any(member in flow.statics_read(method) for method in shown)
