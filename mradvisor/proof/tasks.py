"""Runs a job's classes through the machine in the order in which Hadoop's tasks call them."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from mradvisor.model.job import ROLES
from mradvisor.proof.classfile import BRIDGE, Method, class_of, signature
from mradvisor.proof.contexts import Context, Emit, Values
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Event, Loop, Place, short
from mradvisor.proof.given import package_of
from mradvisor.proof.graph import NOTHING, TRUE, Node, sources
from mradvisor.proof.heap import HAS_SETTINGS
from mradvisor.proof.kinds import is_library
from mradvisor.proof.machine import Machine
from mradvisor.proof.objects import CONTENT, OBJECT, STRING, Cell, Sort, value_of
from mradvisor.proof.paths import State
from mradvisor.proof.plays import part_file
from mradvisor.proof.plays.reflection import instantiate
from mradvisor.proof.plays.writables import WRITABLE, copy_of, serialize
from mradvisor.proof.table import NEW, OLD

ANY = f"L{OBJECT};"
ATTEMPT, JOB_CONF, REPORTER = f"L{NEW}/TaskAttemptContext;", f"L{OLD}/JobConf;", f"L{OLD}/Reporter;"
FILE_SYSTEM = "org/apache/hadoop/fs/FileSystem"
# What one task may spend before it takes the libraries that it calls as unknown: about half a second.
WORK_FOR_LIBRARIES = 60_000
CHAINS = {f"{lib}/Chain{role}" for lib in (f"{NEW}/lib/chain", f"{OLD}/lib") for role in ("Mapper", "Reducer")}
DELEGATES = {
    f"{lib}/Delegating{part}" for lib in (f"{NEW}/lib/input", f"{OLD}/lib") for part in ("InputFormat", "Mapper")
}
# Hadoop's mappers that emit what they are given, as it is (1) or with the key and the value swapped (-1).
PASSING_ON = {
    **dict.fromkeys((f"{NEW}/Mapper", f"{OLD}/lib/IdentityMapper"), 1),
    **dict.fromkeys((f"{NEW}/lib/map/InverseMapper", f"{OLD}/lib/InverseMapper"), -1),
}
UNSEEN = Act.LEAVE, Act.GROW, Act.ASK_SPLIT
SCRIPT_RUNNERS = "org/apache/hadoop/streaming/Pipe", f"{OLD}/pipes/Pipes"


class Role(StrEnum):
    MAP = "mapper"
    COMBINE = "combiner"
    REDUCE = "reducer"
    COMPARE = "comparator"


@dataclass
class Outlet:
    """What a map's records go to: its partitioner, or with no reducer its writer."""

    events: list[Event] = field(default_factory=list)
    """All that it does when it is opened or closed, and each time that it asks for the split."""
    writes: dict[Cell, Place] = field(default_factory=dict)
    """Those of its own cells that records change."""
    key_has_effects: bool = False
    """Writing a key out changes something or draws a number, so that it cannot be done twice."""


@dataclass
class Task:
    role: Role
    events: list[Event] = field(default_factory=list)
    writes: dict[Cell, Place] = field(default_factory=dict)
    """The cells that it changes and that outlive it."""
    main_loop: Loop | None = None
    """Over its records or its keys. None if the job's code has a loop of its own."""
    loops: list[Loop] = field(default_factory=list)
    own_reader: str = ""
    own_writer: str = ""
    """An output format of the job's own that is not seen to write just the reducer's usual file."""
    opening: list[Event] = field(default_factory=list)
    """What a reducer does while its output is opened."""
    reader_writes: dict[Cell, Place] = field(default_factory=dict)
    """Those of `writes` that are made while its input is opened."""
    runs_script: bool = False
    leavings: list[Event] = field(default_factory=list)
    """What it leaves in each of the cells in `writes`, whether or not anything reads it."""
    outlet: Outlet = field(default_factory=Outlet)
    changes_key: bool = False
    """It is a reducer of the old API that writes to the key by which Hadoop groups the values."""

    @property
    def emits(self) -> list[Event]:
        return [event for event in self.events if event.act is Act.EMIT]

    def reads(self) -> set[Cell]:
        """Give the shared cells whose content, as the task found it, decides something that it does."""
        causes = (cause for event in self.events if event.act not in UNSEEN for cause in event.causes)
        return {node.detail for node in sources(causes) if node.op == "left"}


class Reader(NamedTuple):
    """What a map does with its open input."""

    advance: Callable[[], Node]
    current: Callable[[int], Node]
    """Gives the record's key for 0, and its value for 1."""
    close: Callable[[], Node]


def emits_of(tasks: list[Task]) -> list[Event] | None:
    """Give all that the tasks emit, or None if some of their code is not known."""
    for task in tasks:
        if task.runs_script or any(event.is_unknown for event in task.events):
            return None
    return [event for task in tasks for event in task.emits]


def run_task(machine: Machine, role: Role, script: Callable[[Task], object], name: object = None) -> Task:
    """Run a script from a fresh JVM, and gather what it does."""
    task = Task(role)
    machine.state, machine.events, machine.shared_writes = State({}, TRUE), task.events, task.writes
    machine.caller, machine.place, machine.sites_used = (role, name), Place(None), 0
    machine.statics.used, machine.has_met_unknown, machine.all_loops = {}, False, task.loops
    machine.work_for_libraries = machine.work + WORK_FOR_LIBRARIES
    script(task)
    if not machine.is_live:  # It would fail under plain Hadoop too, unless the proof has misread it.
        machine.state = State({}, TRUE)
        machine.record(Act.UNKNOWN_WITH_SETTINGS, (), f"runs a {role} that is not seen to finish")
    for cell, place in task.writes.items():
        left = machine.held(*cell)
        held = [node for _, nodes in machine.reachable([left]) for node in nodes]
        task.leavings.append(Event(Act.LEAVE, (left, *held), TRUE, (), place, cell=cell))
    task.events += task.leavings
    task.events += machine.statics.events()
    task.events.sort(key=lambda event: event.act in (Act.FAIL, Act.GROW, Act.LEAVE))  # The plainest is reported.
    return task


def new_conf(machine: Machine, *, is_as_submitted: bool = True) -> Node:
    conf, reference = machine.allocate(Sort.LIBRARY, f"{OLD}/JobConf", about=HAS_SETTINGS)
    machine.state.slots[conf, CONTENT] = machine.graph.make("settings" if is_as_submitted else "chained settings")
    return reference


class Stage:
    """A mapper or a reducer, ready for its records."""

    def __init__(self, machine: Machine, cls: str, kind: str, context: Context) -> None:
        self._machine, self._kind, self._context = machine, kind, context
        machine.own_packages.add(package_of(cls))
        self._is_new = machine.classes.is_a(cls, f"{NEW}/{kind}")
        self._base = f"{NEW if self._is_new else OLD}/{kind}"
        self._takes_context = f"(L{self._base}$Context;)V"
        runner = machine.classes.method(cls, "run", self._takes_context) if self._is_new else None
        self.has_own_loop = bool(runner and runner.owner != self._base)
        self._instance = instantiate(machine, cls, context.conf)

    def _send(self, name: str) -> None:
        self._machine.send(self._instance, self._base, name, self._takes_context, self._context.reference)

    def start(self) -> None:
        if self._is_new:
            self._send("run" if self.has_own_loop else "setup")

    def take(self, key: Node, value: Node) -> None:
        """Call `map` with a record, or `reduce` with a key and its values."""
        if self._kind == "Mapper":
            name, values = "map", ANY
        elif self._is_new:
            name, values = "reduce", "Ljava/lang/Iterable;"
        else:
            name, values = "reduce", "Ljava/util/Iterator;"
        context = self._context.reference
        if self._is_new:
            descriptor = f"({ANY}{values}L{self._base}$Context;)V"
            self._machine.send(self._instance, self._base, name, descriptor, key, value, context)
        else:
            descriptor = f"({ANY}{values}L{OLD}/OutputCollector;{REPORTER})V"
            self._machine.send(self._instance, self._base, name, descriptor, key, value, context, context)

    def finish(self) -> None:
        if not self._is_new:
            self._machine.send(self._instance, self._base, "close", "()V")
        elif not self.has_own_loop:
            self._send("cleanup")


class Scripts:
    """Plays Hadoop's part in each kind of task."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._given, self._graph = machine, machine.given, machine.graph
        self._new_maps = self._given.flag("mapred.mapper.new-api")
        self._new_reduces = self._given.flag("mapred.reducer.new-api")

    def _role(self, role: str, is_new: bool, new_default: str = "", old_default: str = "") -> str:
        """Give the class that the job names for a role, in the new API or in the old."""
        new_key, old_key = ROLES[role]
        if is_new:
            return self._given.first(new_key, default=new_default)
        return self._given.first(old_key, default=old_default)

    def maps(self) -> Iterator[Task]:
        """Run each mapper with each format. MultipleInputs has several of both."""
        given, is_new = self._given, self._new_maps
        mapper = self._role("mapper", is_new, f"{NEW}/Mapper", f"{OLD}/lib/IdentityMapper")
        form = self._role("input", is_new, f"{NEW}/lib/input/TextInputFormat", f"{OLD}/TextInputFormat")
        mappers, forms = [mapper], [form]
        if form in DELEGATES:
            forms = given.first("mapreduce.input.multipleinputs.dir.formats").split(",")
        if mapper in DELEGATES:
            mappers = given.first("mapreduce.input.multipleinputs.dir.mappers").split(",")
        for pair in itertools.product(mappers, forms):
            yield run_task(self._machine, Role.MAP, functools.partial(self._map, *pair), pair)

    def combine(self) -> Task | None:
        """Run the combiner. Hadoop takes the old API's if there is one."""
        combiner = self._role("combiner", is_new=False) or self._role("combiner", is_new=True)
        if not combiner:
            return None
        return run_task(self._machine, Role.COMBINE, functools.partial(self._reduce, combiner))

    def reduce(self, *, keys_vary: bool) -> Task:
        reducer = self._role("reducer", self._new_reduces, f"{NEW}/Reducer", f"{OLD}/lib/IdentityReducer")
        return run_task(self._machine, Role.REDUCE, functools.partial(self._reduce, reducer, keys_vary=keys_vary))

    def _map(self, mapper: str, form: str, task: Task) -> None:
        machine, given = self._machine, self._given
        conf = new_conf(machine)
        stages = self._chain("mapper") if mapper in CHAINS else [mapper]
        task.runs_script = mapper.startswith(SCRIPT_RUNNERS)
        machine.input_types = self._input_types(stages[0])
        reader = self._reader(form, conf, task)
        task.reader_writes = dict(task.writes)
        emit, close_outlet = self._outlet(conf, task.outlet)
        if any(self._role(role, self._new_maps) in DELEGATES for role in ("input", "mapper")):
            machine.record(Act.ASK_SPLIT, (), "asks each split for its format and its mapper, for MultipleInputs")
        runner = given.first("mapred.map.runner.class", default=f"{OLD}/MapRunner")
        if not self._new_maps and runner != f"{OLD}/MapRunner" and not runner.startswith(SCRIPT_RUNNERS):
            machine.record(Act.UNKNOWN_WITH_SETTINGS, (), f"runs the mapper through {short(runner)}")
        elif task.runs_script:
            task.main_loop = machine.repeat(lambda: self._is_true(reader.advance()), lambda: None)
        else:
            kinds = [(cls, "Mapper") for cls in stages]
            context = Context(machine, conf, emit, reader.advance, reader.current)
            self._pipe(task, kinds, context, is_chain=stages != [mapper], takes=(0, 1))
        reader.close()
        close_outlet()

    def _outlet(self, conf: Node, outlet: Outlet) -> tuple[Emit, Callable[[], object]]:
        """Give what takes a map's record, and what closes it. Both note in `outlet` what they do."""
        machine = self._machine
        before = set(machine.state.slots)
        with self._noting(outlet.events):
            emit, close = self._shuffle(conf, outlet) if self._given.reducers else self._output(conf, self._new_maps)
        cells = (slot for slot in machine.state.slots if not isinstance(slot, int) and slot not in before)
        opened = {cell: machine.state.slots[cell] for cell in cells if not cell[0].is_shared}

        def noting_emit(key: Node, value: Node) -> None:
            events: list[Event] = []
            with self._noting(events):
                emit(key, value)
            outlet.events += [event for event in events if event.act is Act.ASK_SPLIT]

        def noting_close() -> None:
            changed = (cell for cell, first in opened.items() if machine.state.slots.get(cell, first) is not first)
            outlet.writes = {cell: machine.written.get(cell, machine.place) for cell in changed}
            with self._noting(outlet.events):
                close()

        return noting_emit, noting_close

    @contextlib.contextmanager
    def _noting(self, events: list[Event]) -> Iterator[None]:
        """Add to the list what the task does meanwhile."""
        first = len(self._machine.events)
        yield
        events += self._machine.events[first:]

    def _reduce(self, reducer: str, task: Task, *, keys_vary: bool = False) -> None:
        machine, given = self._machine, self._given
        conf = new_conf(machine)
        if task.role is Role.COMBINE:
            emit, close = self._shuffle(conf)
        else:
            machine.may_open_part = True
            with self._noting(task.opening):
                emit, close = self._output(conf, self._new_reduces)
            machine.may_open_part = False
        stages = [(reducer, "Reducer")]
        if is_chain := reducer in CHAINS:
            stages = [(given.first("mapreduce.chain.reducer.reducer.class"), "Reducer")]
            stages += [(cls, "Mapper") for cls in self._chain("reducer")]
        task.runs_script = reducer.startswith(SCRIPT_RUNNERS)
        if not task.runs_script:
            is_new = machine.classes.is_a(reducer, f"{NEW}/Reducer")
            values = Values(machine, conf, refills_key=is_new, keys_vary=keys_vary)
            current = [values.key, values.value, values.reference]
            context = Context(machine, conf, emit, values.next_key, current.__getitem__)
            self._pipe(task, stages, context, is_chain=is_chain, takes=(0, 2), values=values)
        close()
        form = self._output_format(self._new_reduces)
        if task.role is Role.REDUCE and not is_library(form) and not part_file.is_closed(machine):
            task.own_writer = short(form)

    def _chain(self, role: str) -> list[str]:
        size = int(self._given.text(f"mapreduce.chain.{role}.size") or 0)
        return [self._given.first(f"mapreduce.chain.{role}.mapper.class.{number}") for number in range(size)]

    def _pipe(
        self,
        task: Task,
        classes: list[tuple[str, str]],
        outer: Context,
        *,
        is_chain: bool,
        takes: tuple[int, int],
        values: Values | None = None,
    ) -> None:
        """Run the stages, of which each hands what it emits to the next.

        `takes` says which two of the outer context's current things the first stage is called with.
        """
        machine, emit = self._machine, outer.emit
        assert outer.advance and outer.current
        advance, current = outer.advance, outer.current
        stages: list[Stage] = []
        for number, (cls, kind) in reversed(list(enumerate(classes))):
            conf = new_conf(machine, is_as_submitted=False) if is_chain else outer.conf
            context = Context(machine, conf, emit) if number else Context(machine, conf, emit, advance, current)
            stage = Stage(machine, cls, kind, context)
            stages.insert(0, stage)
            stage.start()
            emit = functools.partial(self._hand_on, stage)
        first = stages[0]

        def take() -> None:
            first.take(*map(current, takes))
            task.changes_key = bool(values and machine.is_live and values.has_key_changed())

        if not first.has_own_loop:
            task.main_loop = machine.repeat(lambda: self._is_true(advance()), take)
        for stage in stages:
            stage.finish()

    def _hand_on(self, stage: Stage, key: Node, value: Node) -> None:
        """Give a record to a chain's next mapper, which may get copies or the objects themselves."""
        machine = self._machine

        def take_themselves() -> Node:
            stage.take(key, value)
            return NOTHING

        def take_copies() -> Node:
            stage.take(copy_of(machine, key), copy_of(machine, value))
            return NOTHING

        machine.cases(NOTHING, [take_themselves, take_copies])

    def _is_true(self, answer: Node) -> Node:
        return self._graph.test("ne", answer, self._graph.constant(0))

    def _input_types(self, mapper: str) -> tuple[str, ...]:
        """Give the classes that the mapper takes. One that passes its records on must take what the job shuffles."""
        given = self._given
        method = self._map_method(mapper)
        if not method:
            return WRITABLE, WRITABLE
        if method.owner in PASSING_ON and given.reducers:
            return (given.key_class, given.value_class)[:: PASSING_ON[method.owner]]
        parameters, _ = signature(method.type)
        declared = map(class_of, parameters[:2])
        return tuple(WRITABLE if cls == OBJECT else cls for cls in declared)

    def _map_method(self, mapper: str) -> Method | None:
        """Find the nearest `map` that is not a compiler's bridge, since only that declares the real types."""
        if mapper.startswith(SCRIPT_RUNNERS):
            return None
        classes = self._machine.classes
        for parent in classes.parents(mapper):
            for method in classes[parent].methods.values():
                if method.name == "map" and not method.access & BRIDGE and len(signature(method.type)[0]) > 2:
                    return method
        return None

    def _reader(self, form: str, conf: Node, task: Task) -> Reader:
        """Open the input."""
        machine, api = self._machine, NEW if self._new_maps else OLD
        split = self._graph.make("split", (), None, value_of(f"{api}/InputSplit"))
        context, base = Context(machine, conf).reference, f"{api}/RecordReader"
        opener = functools.partial(machine.send, instantiate(machine, form, conf), f"{api}/InputFormat")
        if self._new_maps:
            reader = opener("createRecordReader", f"(L{api}/InputSplit;{ATTEMPT})L{base};", split, context)
        else:
            descriptor = f"(L{api}/InputSplit;{JOB_CONF}{REPORTER})L{base};"
            reader = opener("getRecordReader", descriptor, split, conf, context)
        if not is_library(form) and not self._is_hadoops_reader(form):
            task.own_reader = short(form)
        send = functools.partial(machine.send, reader, base)
        close = functools.partial(send, "close", "()V")
        if self._new_maps:
            send("initialize", f"(L{api}/InputSplit;{ATTEMPT})V", split, context)
            getters = "getCurrentKey", "getCurrentValue"
            return Reader(lambda: send("nextKeyValue", "()Z"), lambda part: send(getters[part], f"(){ANY}"), close)
        record = [send(name, f"(){ANY}") for name in ("createKey", "createValue")]
        return Reader(lambda: send("next", f"({ANY}{ANY})Z", *record), record.__getitem__, close)

    def _is_hadoops_reader(self, form: str) -> bool:
        classes = self._machine.classes
        makers = "createRecordReader", "getRecordReader"
        own = [classes[owner] for owner in classes.parents(form) if not is_library(owner)]
        return not any(name in makers for file in own for name, _ in file.methods)

    def _shuffle(self, conf: Node, outlet: Outlet | None = None) -> tuple[Emit, Callable[[], object]]:
        """Give what emits a record to the shuffle, and what closes it. A combiner has no outlet, and no partitioner."""
        machine, is_new = self._machine, self._new_maps
        api, hashing = (NEW, "lib/partition") if is_new else (OLD, "lib")
        partitioner = None
        # With one reducer Hadoop makes no partitioner. More are added only under Hadoop's own, or ours.
        if outlet and (self._given.reducers > 1 or not self._role("partitioner", is_new)):
            default = f"{api}/{hashing}/HashPartitioner"
            partitioner = instantiate(machine, self._role("partitioner", is_new, default, default), conf)

        def emit(key: Node, value: Node) -> None:
            partition = NOTHING
            if partitioner:
                count = self._graph.make("reducers")
                base, descriptor = f"{api}/Partitioner", f"({ANY}{ANY}I)I"
                partition = machine.send(partitioner, base, "getPartition", descriptor, key, value, count)
            chosen = [partition] if self._given.reducers > 1 else []
            machine.record(Act.EMIT, [self._key_bytes(key, outlet), serialize(machine, value), *chosen])
            machine.may_throw()

        return emit, lambda: None

    def _key_bytes(self, key: Node, outlet: Outlet | None) -> Node:
        """Serialize a key, and note in the outlet if the job's own code does more meanwhile than write."""
        machine = self._machine
        if not outlet or all(obj.sort is not Sort.INSTANCE for obj in key.refs):
            return serialize(machine, key)
        began, before = self._graph.tick(), dict(machine.state.slots)
        events: list[Event] = []
        with self._noting(events):
            data = serialize(machine, key)
        written = (slot for slot, node in machine.state.slots.items() if before.get(slot) is not node)
        owners = (slot[0] for slot in written if not isinstance(slot, int))
        outlet.key_has_effects |= any(owner.is_shared or owner.born < began for owner in owners)
        outlet.key_has_effects |= any(event.act not in (Act.FAIL, Act.GROW) for event in events)
        outlet.key_has_effects |= any(node.op == Source.CHANCE and node.age > began for node in sources([data]))
        return data

    def _output_format(self, is_new: bool) -> str:
        """Give the format that writes the job's output, looking through Hadoop's lazy one."""
        given = self._given
        if is_new:
            form = given.first("mapreduce.job.outputformat.class", default=f"{NEW}/lib/output/TextOutputFormat")
        else:
            form = given.first("mapred.output.format.class", default=f"{OLD}/TextOutputFormat")
        if form in (f"{NEW}/lib/output/LazyOutputFormat", f"{OLD}/lib/LazyOutputFormat"):
            return given.first("mapreduce.output.lazyoutputformat.outputformat")
        return form

    def _send_to_output(self, receiver: Node, owner: str, name: str, descriptor: str, *arguments: Node) -> Node:
        self._machine.is_in_output = True
        result = self._machine.send(receiver, owner, name, descriptor, *arguments)
        self._machine.is_in_output = False
        return result

    def _output(self, conf: Node, is_new: bool) -> tuple[Emit, Callable[[], object]]:
        """Open the job's output. Give what writes a record to it, and what closes it."""
        machine = self._machine
        api = NEW if is_new else OLD
        form = self._output_format(is_new)
        committer = machine.classes.method(form, "getOutputCommitter", f"({ATTEMPT})L{NEW}/OutputCommitter;")
        if committer and not committer.owner.startswith(NEW):
            machine.record(Act.UNKNOWN, (), f"commits the output through {short(committer.owner)}")
        context, base = Context(machine, conf).reference, f"{api}/RecordWriter"
        output_format = instantiate(machine, form, conf)
        opener = functools.partial(self._send_to_output, output_format, f"{api}/OutputFormat", "getRecordWriter")
        if is_new:
            writer = opener(f"({ATTEMPT})L{base};", context)
        else:
            name = self._graph.make("file name", (), None, STRING)
            file_system = self._graph.make("file system", (), None, value_of(FILE_SYSTEM))
            descriptor = f"(L{FILE_SYSTEM};{JOB_CONF}Ljava/lang/String;Lorg/apache/hadoop/util/Progressable;)L{base};"
            writer = opener(descriptor, file_system, conf, name, context)
        send = functools.partial(self._send_to_output, writer, base)
        return (
            functools.partial(send, "write", f"({ANY}{ANY})V"),
            functools.partial(send, "close", f"({ATTEMPT if is_new else REPORTER})V", context),
        )
