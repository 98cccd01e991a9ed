"""A job's classes in, what its code could do on records that no sample holds out.

A mapper that stops after a million records, or keeps state only on a rare line, looks innocent on a sample. Its
bytecode does not. Every finding here errs toward leaving the job alone.
"""

import dataclasses
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from mradvisor.model.job import Job
from mradvisor.model.reasons import Objection, Why
from mradvisor.probe import classfile, fields
from mradvisor.probe.classfile import (
    GETFIELD,
    GETSTATIC,
    INVOKEDYNAMIC,
    INVOKEINTERFACE,
    INVOKES,
    INVOKEVIRTUAL,
    NEW,
    PUTFIELD,
    PUTSTATIC,
    ClassFile,
    Method,
    Step,
)

MAX_CLASSES = 400
FRAMEWORK = re.compile(
    r"\[|(java|javax|jdk|sun|com/sun|org/slf4j|org/apache/(log4j|logging|commons/logging))/"
    r"|org/apache/hadoop/(conf|fs|hdfs|io|mapred|mapreduce|filecache|net|security|streaming|util|yarn)/"
)
BASE_CLASS = re.compile(r"java/.*|org/apache/hadoop/(mapreduce/(Mapper|Reducer|Partitioner)|mapred/MapReduceBase)|")
CLASS_NAME = re.compile(r"[A-Za-z_][\w$]*(?:\.[A-Za-z_][\w$]*)*")
# The driver calls these, and a task never does.
CLIENT_SIDE = {"getSplits", "listStatus", "checkOutputSpecs"}
# These happen once for each task, and may collide when tasks share a working folder.
EFFECT_CALLS = {
    r"java/io/(File(OutputStream|Writer)|RandomAccessFile)\.<init>"
    r"|java/nio/file/Files\.(write\w*|new(OutputStream|BufferedWriter))": "writes local files",
    r"java/lang/(ProcessBuilder\.start|Runtime\.exec)": "starts other programs",
    r"java/(net/(\w*Socket\.<init>|URL\.open\w+|http/.*)|sql/DriverManager\..*)": "calls a service",
}
TASK_BOUND_CALLS = EFFECT_CALLS | {
    r"org/apache/hadoop/.*\.(getTaskAttemptID|getTaskID|getProgress)": "asks for its task's id or progress",
    r"org/apache/hadoop/.*Split\.(getStart|getLength|getLocations|toString)": "asks for its split's bounds",
    r"org/apache/hadoop/.*Counter\.(getValue|getCounter|setValue)": "reads or sets its own counters",
    r"org/apache/hadoop/.*(MultipleOutputs\..*|\.(getWorkOutputPath|getUnique\w+|getPathForWorkFile))"
    r"|org/apache/hadoop/fs/\w+\.(create\w*|append)": "writes files of its own",
}
TASK_BOUND_KEY = re.compile(
    r"(mapred|mapreduce)[._](task|tip)[._](id|partition|attempt.id)|map[._]input[._](start|length)"
)
JVM_WIDE_CALL = re.compile(r"java/(lang/(System\.(set\w+|exit)|Runtime\.halt)|util/(TimeZone|Locale)\.setDefault)")
EMITTING = {"write", "collect", "increment", "incrCounter"}


class Code:
    def __init__(self, job: Job, read_class: Callable[[str], bytes | None]) -> None:
        self._job = job
        self._class = functools.cache(lambda name: classfile.parse(data) if (data := read_class(name)) else None)

    def _family(self, name: str) -> list[ClassFile]:
        """The class and its ancestors, up to Hadoop's or Java's base class."""
        name = name.replace(".", "/")
        found = None if BASE_CLASS.fullmatch(name) else self._class(name)
        return [found, *self._family(found.parent)] if found else []

    def _own_family(self, name: str) -> list[ClassFile]:
        return [] if FRAMEWORK.match(name) else [each for each in self._family(name) if not FRAMEWORK.match(each.name)]

    @staticmethod
    def _instance_methods(family: Iterable[ClassFile]) -> list[Method]:
        return [m for each in family for m in each.methods if not m.is_static and m.name not in CLIENT_SIDE]

    def _reach(self, roots: Iterable[Method], objects: Sequence[list[ClassFile]] = ()) -> list[Method]:
        """Every method outside Hadoop and Java that the roots can call. Raises OverflowError past MAX_CLASSES."""
        found = {id(method): method for method in roots}
        pending = list(found.values())
        while pending:
            for callee in self._callees(pending.pop(), objects):
                if id(callee) not in found:
                    found[id(callee)] = callee
                    pending.append(callee)
            if self._class.cache_info().currsize > MAX_CLASSES:
                raise OverflowError
        return list(found.values())

    def _callees(self, method: Method, objects: Sequence[list[ClassFile]] = ()) -> Iterator[Method]:
        """`objects` are the families of the objects that a call may be made on."""
        for step in method.steps:
            if step.opcode == NEW:  # Any of its methods may be called, through an interface or by Hadoop.
                yield from self._instance_methods(self._own_family(step.owner))
            elif step.opcode in INVOKES:
                family = self._family(step.owner) if step.owner == method.owner else self._own_family(step.owner)
                on = [
                    each
                    for each in objects
                    if step.opcode == INVOKEINTERFACE
                    or (step.opcode == INVOKEVIRTUAL and any(one.name == step.owner for one in each))
                ]
                for each in on if on and step.opcode == INVOKEVIRTUAL else [family, *on]:
                    yield from _resolved(each, step.name, step.type)
            elif step.opcode == INVOKEDYNAMIC:
                own = self._family(method.owner)[0].methods
                yield from (m for m in own if m.name.startswith(f"lambda${method.name}$"))

    @functools.cached_property
    def _task_methods(self) -> list[Method]:
        """From every class that the job's own settings name, which covers chains, tags and comparators."""
        values = (self._job.text(key) for key in self._job.chosen if re.search("class|mappers|formats|comparator", key))
        names = {name for value in values for name in CLASS_NAME.findall(value)}
        return self._reach(
            m for name in sorted(names) for m in self._instance_methods(self._own_family(name.replace(".", "/")))
        )

    def task_classes(self) -> list[str]:
        """The job's own classes whose static fields a task can touch."""
        owners = {owner for m in self._task_methods for owner in (m.owner, *(s.owner for s in m.steps if s.name))}
        return sorted(owner.replace("/", ".") for owner in owners if owner and not FRAMEWORK.match(owner))

    def static_state(self) -> Objection | None:
        for method in self._task_methods:
            for step in method.steps:
                if step.opcode == PUTSTATIC:
                    return _objection(Why.STATIC_STATE, method, f"writes the static field {step.name}")
                if JVM_WIDE_CALL.fullmatch(f"{step.owner}.{step.name}"):
                    return _objection(Why.STATIC_STATE, method, f"calls {step.name}, which acts on the whole JVM")
        return self.static_content() or self.effect()

    def effect(self) -> Objection | None:
        return _calls(self._task_methods, EFFECT_CALLS, Why.SIDE_FILES)

    def static_content(self) -> Objection | None:
        for method in self._task_methods:
            for step, _ in fields.changes(method):
                # javac's table for a switch over an enum is filled once, by the class's own initializer.
                if step.opcode == GETSTATIC and not FRAMEWORK.match(step.owner) and not step.name.startswith("$"):
                    return _objection(Why.STATIC_STATE, method, f"changes what the static field {step.name} holds")
        return None

    def _per_record(self, role: str, name: str) -> list[Method]:
        """What can run for each record: a base class's call reaches its subclass, and an overridden method does not."""
        family = self._family(self._job.role(role))
        made = {step.owner for method in self._task_methods for step in method.steps if step.opcode == NEW}
        types = {method.type for method in self._instance_methods(family) if method.name == name}
        roots = [method for each in sorted(types) for method in _resolved(family, name, each)]
        return self._reach(roots, [family, *filter(None, map(self._own_family, sorted(made)))])

    def changing_fields(self) -> list[str]:
        """Fields of the mapper, or of objects that it may hold, whose content a record can leave changed."""
        return sorted(fields.left_changed(self._per_record("mapper", "map")))

    def mapper_state(self) -> Objection | None:
        """Anything that would make a record's output depend on which task reads it, or on what it read before."""
        for role, each_record in ("mapper", "map"), ("partitioner", "getPartition"):
            family = self._family(self._job.role(role))
            methods = self._instance_methods(family)
            for method in methods:
                if role == "mapper" and method.name == "run" and "Context" in method.type:
                    return _objection(Why.MAPPER_STATE, method, "takes the place of Hadoop's loop over records")
            per_record = self._per_record(role, each_record)
            found = _task_bound(self._reach(methods)) or _carried(per_record, {each.name for each in family})
            if found := found or self._emits_outside(methods):
                return found
        return None

    def _emits_outside(self, methods: list[Method]) -> Objection | None:
        for method in self._reach(m for m in methods if m.name in ("setup", "cleanup", "close")):
            for step in method.steps:
                if step.owner.startswith("org/apache/hadoop/mapre") and step.name in EMITTING:
                    return _objection(Why.MAPPER_STATE, method, "emits or counts once for each task")
        return None

    def order_at_scale(self) -> Objection | None:
        """Ways for the order of values to matter that a key's few sampled values may not show."""
        families = (self._family(self._job.role(role)) for role in ("combiner", "reducer"))
        for method in self._reach(m for family in families for m in self._instance_methods(family)):
            for body in _loops_over_values(method):
                helpers = self._reach(self._callees(dataclasses.replace(method, steps=body)))
                if any(
                    step.opcode in classfile.FLOAT_ADDS for each in (body, *(m.steps for m in helpers)) for step in each
                ):
                    return _objection(Why.ORDER_MATTERS, method, "adds floating-point values in their order")
                if "/Itera" in method.type and sum(step.target > body[-1].at for step in body) > 1:
                    return _objection(Why.ORDER_MATTERS, method, "can stop before a key's last value")
        return None


def _resolved(family: list[ClassFile], name: str, signature: str) -> list[Method]:
    return [m for each in family for m in each.methods if (m.name, m.type) == (name, signature)][:1]


def _loops_over_values(method: Method) -> Iterator[tuple[Step, ...]]:
    """The steps of each loop that takes Writables from an iterator. One jump leaves it when there are no more."""
    ends = {step.target: step.at for step in method.steps if 0 < step.target < step.at}
    for start, end in ends.items():
        body = tuple(step for step in method.steps if start <= step.at <= end)
        if any(step.name == "next" and not cast.owner.startswith("java/") for step, cast in itertools.pairwise(body)):
            yield body


def _objection(why: Why, method: Method, what: str) -> Objection:
    return Objection(why=why, detail=f"{method.owner.rpartition('/')[2]}.{method.name} {what}")


def _task_bound(methods: list[Method]) -> Objection | None:
    for method in methods:
        for step in method.steps:
            if not step.owner and TASK_BOUND_KEY.search(step.name):
                return _objection(Why.MAPPER_STATE, method, "asks for its task's id or its split's bounds")
    return _calls(methods, TASK_BOUND_CALLS, Why.MAPPER_STATE)


def _calls(methods: list[Method], table: dict[str, str], why: Why) -> Objection | None:
    for method in methods:
        called = {f"{step.owner}.{step.name}" for step in method.steps if step.opcode in INVOKES}
        for pattern, what in table.items():
            if any(re.fullmatch(pattern, call) for call in called):
                return _objection(why, method, what)
    return None


def _carried(per_record: list[Method], family: set[str]) -> Objection | None:
    """A field that one record writes and a later one can read."""
    uses: dict[tuple[str, str], list[tuple[Method, Step]]] = {}
    for method in per_record:
        for step in method.steps:
            if step.opcode == PUTSTATIC:
                return _objection(Why.MAPPER_STATE, method, f"keeps the static field {step.name} between records")
            if step.opcode in (GETFIELD, PUTFIELD) and step.owner in family and method.name != "<init>":
                uses.setdefault((step.name, step.type), []).append((method, step))
    for (field, kind), places in uses.items():
        writers = [method for method, step in places if step.opcode == PUTFIELD]
        if writers and not _is_scratch(places):
            return _objection(Why.MAPPER_STATE, writers[0], f"keeps the field {field} between records")
        if not writers and kind.startswith("Ljava/util/"):
            for method, _ in places:
                calls = {step.name for step in method.steps if f"L{step.owner};" == kind}
                if "clear" not in calls and any(map(fields.GROWING.fullmatch, calls)):
                    return _objection(Why.MAPPER_STATE, method, f"changes what the field {field} holds")
    return None


def _is_scratch(places: list[tuple[Method, Step]]) -> bool:
    """Whether one method writes the field before it reads it, on every path."""
    method, first = places[0]
    if first.opcode != PUTFIELD or any(other is not method for other, _ in places):
        return False
    last = places[-1][1].at
    return not any(step.at < first.at < step.target <= last for step in method.steps)
