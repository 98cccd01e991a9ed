"""Runs each of a job's tasks through the machine, and gives every obstacle to changing how they run."""

import contextlib
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from mradvisor import error_log
from mradvisor.model import settings
from mradvisor.model.job import ROLES, Job
from mradvisor.model.proof import Aspect, Proof, Refusal
from mradvisor.proof import combiner, driver, keys, order, sharing, splits
from mradvisor.proof.classes import Classes, ReadClasses, UnreadableError
from mradvisor.proof.classfile import DamagedError
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, short
from mradvisor.proof.given import LOADERS, Given
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.machine import Machine
from mradvisor.proof.objects import Cell
from mradvisor.proof.paths import TooLargeError
from mradvisor.proof.plays.state import DateChangesError
from mradvisor.proof.rules import Obstacle, Rule, obstacle, rerun_if_local
from mradvisor.proof.tasks import Role, Scripts, Task

CHANGES: tuple[Aspect, ...] = "order", "splits", "uber", "threads"
# A guard is as deep as the conditions on its path are many.
RECURSION_LIMIT = 20_000
# The settings whose classes the scripts run, or that only the driver uses.
ACCOUNTED_FOR = (
    *(key for pair in ROLES.values() for key in pair),
    *(keys.SORTING, keys.GROUPING, keys.COMBINING, "mapreduce.job.outputformat.class", "mapred.output.format.class"),
    *("mapreduce.map.output.", "mapreduce.job.output.", "mapreduce.chain.", "mapreduce.input.", "mapred.map.runner"),
    *("mapreduce.output.lazyoutputformat.", "mapreduce.job.classloader", "mapreduce.job.classpath"),
)


def obstacles(job: Job, read_classes: ReadClasses) -> list[Obstacle]:
    return find(Classes(read_classes), Given(job))


def find(classes: Classes, given: Given) -> list[Obstacle]:
    try:
        found = _guarded(Machine(classes, given))
    except DateChangesError:
        found = _guarded(Machine(classes, given, dates_change=True))
    found = [replace(hindrance, aspects=_with_levers(hindrance)) for hindrance in found]
    if given.reducers:
        return found
    # With no reducer there are no values to order.
    return [replace(hindrance, aspects=hindrance.aspects - {"order"}) for hindrance in found]


def _with_levers(hindrance: Obstacle) -> frozenset[Aspect]:
    """Refuse the changes to what a task is wherever other splits or a shared JVM are refused."""
    aspects = hindrance.aspects
    if aspects & {"splits", "uber"}:
        aspects |= {"files", "turns"}
    return aspects | {"ranges"} if "uber" in aspects else aspects


def _guarded(machine: Machine) -> list[Obstacle]:
    """Give the obstacles. Whatever keeps the machine from finishing refuses everything."""
    given = machine.given
    try:
        with _deep_recursion():
            return list(dict.fromkeys(_obstacles(machine)))
    except UnreadableError as unreadable:
        problem = f"needs {unreadable}"
    except TooLargeError, RecursionError:
        problem = "is where the code became too large to follow"
    except DamagedError as damage:
        problem = f"leads to damaged code: {damage}"
    except (LookupError, ValueError, TypeError, AttributeError) as error:
        # It is bytecode that the JVM's verifier would refuse, or else a fault of ours.
        error_log.swallowed("proving a job", error)
        problem = "leads to code that does not fit together"
    found = [obstacle(Rule.UNKNOWN_CODE, f"{machine.place} {problem}", *CHANGES, *rerun_if_local(given))]
    if given.reducers and given.first(*ROLES["combiner"]):
        found.append(combiner.unproved(f"the combiner was not proved, since {found[0]}"))
    return found


def proof(found: list[Obstacle]) -> Proof:
    """Keep, for each aspect, the first obstacle that is lifted in each way."""
    firsts: dict[Aspect, dict[object, Refusal]] = {}
    for hindrance in found:
        objection, needs_trial = hindrance.objection, hindrance.needs_trial
        for aspect in sorted(hindrance.aspects):
            word = hindrance.lifted_by(aspect)
            refusal = Refusal(objection=objection, lifted_by=word, needs_trial=needs_trial)
            of_aspect = firsts.setdefault(aspect, {})
            of_aspect.setdefault((objection.why, word, needs_trial), refusal)
    growing = (hindrance.objection for hindrance in found if hindrance.may_grow)
    settings_read = {hindrance.setting for hindrance in found if hindrance.setting}
    return Proof(
        refusals={aspect: tuple(refusals.values()) for aspect, refusals in firsts.items()},
        growth=next(growing, None),
        settings_read=tuple(sorted(settings_read)),
    )


@contextlib.contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


@dataclass
class Shuffle:
    """What runs between the maps and the output."""

    sorting: keys.Comparison
    grouping: keys.Comparison | None
    key_order: keys.KeyOrder | None
    combine: Task | None
    reduce: Task

    @property
    def tasks(self) -> list[Task]:
        grouping = self.grouping.task if self.grouping else None
        return [task for task in (self.sorting.task, grouping, self.combine, self.reduce) if task]


def _shuffle(machine: Machine, scripts: Scripts, maps: list[Task]) -> Shuffle:
    sorting = keys.compare(machine, keys.SORTING)
    grouping = keys.compare(machine, keys.GROUPING) if machine.given.text(keys.GROUPING) else None
    key_order = keys.order_of(sorting, maps)
    ties_are_alike = key_order is not None and key_order.is_total
    keys_vary = grouping is not None or not ties_are_alike
    return Shuffle(sorting, grouping, key_order, scripts.combine(), scripts.reduce(keys_vary=keys_vary))


def _run_tasks(machine: Machine) -> tuple[list[Task], Shuffle | None, list[Task]]:
    """Give the maps, what follows them if the job has reducers, and all of the job's tasks."""
    scripts = Scripts(machine)
    maps = list(scripts.maps())
    if not machine.given.reducers:
        return maps, None, maps
    shuffle = _shuffle(machine, scripts, maps)
    tasks = [*maps, *shuffle.tasks]
    if machine.given.text(keys.COMBINING):
        tasks.append(keys.compare(machine, keys.COMBINING).task)
    return maps, shuffle, tasks


def _observed_acts(given: Given) -> set[Act]:
    """Give the acts that count as a job's results."""
    observed = set(Act) - {Act.GROW, Act.UNKNOWN, Act.UNKNOWN_WITH_SETTINGS}
    if not given.is_local:
        observed.remove(Act.PRINT)  # It goes to the task's log.
    return observed


def _obstacles(machine: Machine) -> Iterator[Obstacle]:
    """Run every task, and then apply each rule to what the tasks were seen to do."""
    given = machine.given
    maps, shuffle, tasks = _run_tasks(machine)
    changed = {cell: place for task in tasks for cell, place in task.writes.items()}
    _drop_unseen_leavings(machine, tasks)
    observed = _observed_acts(given)
    if shuffle:
        yield from _of_order(shuffle, maps, given, observed, changed)
    yield from driver.obstacles(given, has_combiner=bool(shuffle and shuffle.combine))
    yield from splits.of_settings(given)
    for cls, asked in given.classes_with(r"getInputSplit|map\.input\.file").items():
        yield obstacle(Rule.TASK_BOUND, f"{short(cls)} asks for its split by {asked}", "files")
    if shuffle:
        for found in splits.obstacles(shuffle.reduce, observed, machine.written):
            yield obstacle(Rule.ONCE_PER_TASK, found, "ranges")
        if shuffle.grouping or not shuffle.key_order:
            yield obstacle(Rule.KEY_ORDER, "the job's keys are not shown to be grouped as they are sorted", "ranges")
        for cls in given.classes_with("getNumReduceTasks"):
            yield obstacle(Rule.TASK_BOUND, f"{short(cls)} asks for the number of reducers", "ranges")
    for task in maps:
        yield from splits.obstacles(task, observed, machine.written)
    for task in tasks:
        yield from sharing.obstacles(task, given, observed, changed)
        yield from _unknown(task, given)
        yield from _tuned(task, observed)
    for cell in changed.keys() & machine.statics.read_at_start:
        yield obstacle(Rule.STATIC_LEFT, f"{changed[cell]} changes what a static initializer reads", *CHANGES)
    yield from _unaccounted(machine)
    for name in sorted(given.variables() & settings.TUNABLE.keys()):
        yield Obstacle(Rule.TUNED_SETTING, frozenset(), f"another setting is made from {name}", name)


def _of_order(
    shuffle: Shuffle, maps: list[Task], given: Given, observed: set[Act], changed: Container[Cell]
) -> Iterator[Obstacle]:
    key_order = shuffle.key_order or keys.UNORDERED
    grouping = shuffle.grouping
    if not shuffle.key_order:
        detail = f"{short(shuffle.sorting.name)} is not shown to compare keys part by part"
        yield obstacle(Rule.KEY_ORDER, detail, "order")
    elif grouping and order.Taint(key_order).of([grouping.result]):
        yield obstacle(Rule.KEY_ORDER, f"{short(grouping.name)} groups by what the sort does not order", "order")
    reduced = [event for event in shuffle.reduce.events if event.act in observed]
    uncombined_maps = [] if shuffle.combine else maps
    yield from order.obstacles(reduced, uncombined_maps, key_order, changed)
    if shuffle.combine:
        if given.text(keys.COMBINING):
            yield combiner.unproved("the combiner groups keys in a way of its own")
        yield from combiner.obstacles(shuffle.combine, reduced, maps, key_order, observed, changed)


def _drop_unseen_leavings(machine: Machine, tasks: list[Task]) -> None:
    """Keep the events for what tasks leave in static fields only where another task or the driver may find it."""
    given = machine.given
    read_by_tasks: set[Cell] = set()
    if given.shares_jvm:
        read_by_tasks = {cell for task in tasks for cell in task.reads()}

    def is_seen(cell: Cell) -> bool:
        return cell in read_by_tasks or (given.is_local and driver.may_read(machine, cell))

    for task in tasks:
        task.events = [event for event in task.events if not event.cell or is_seen(event.cell)]


def _unknown(task: Task, given: Given) -> Iterator[Obstacle]:
    """Refuse code that is not known. Only through the settings could a mapper notice order, or a reducer the splits."""
    own_aspect: Aspect = "splits" if task.role is Role.MAP else "order"
    if task.runs_script:
        detail = f"the job's {task.role} is a script, which cannot be inspected"
        yield obstacle(Rule.UNKNOWN_CODE, detail, "uber", "threads", own_aspect)
    for event in task.events:
        if event.is_unknown or (event.act is Act.FOREIGN_CALL and given.is_local):
            aspects = CHANGES if event.act is Act.UNKNOWN_WITH_SETTINGS else ("uber", "threads", own_aspect)
            yield obstacle(Rule.UNKNOWN_CODE, event, *aspects, *rerun_if_local(given))


def _tuned(task: Task, observed: set[Act]) -> Iterator[Obstacle]:
    """Refuse every change if a result depends on a setting that a plan may change."""
    seen: set[Node] = set()
    for event in task.events:
        if event.act not in observed:
            continue
        for node in sources(event.causes, seen=seen):
            if node.op == Source.TUNED:
                name = node.detail if node.detail in settings.TUNABLE else ""
                yield Obstacle(Rule.TUNED_SETTING, frozenset(CHANGES), f"{event}, which depends on {node.detail}", name)


def _unaccounted(machine: Machine) -> Iterator[Obstacle]:
    """Refuse a class of the job's own that Hadoop would load for a part that no script plays, such as a codec's."""
    for name in machine.given.text(LOADERS).split():
        if name.startswith(ACCOUNTED_FOR) and "codec" not in name:
            continue
        for listed in machine.given.first(name).split(","):
            cls = listed.strip()
            if cls and not cls.startswith("org/apache/hadoop/") and machine.classes.exists(cls):
                detail = f"Hadoop loads {short(listed)} for {name}, and that is not followed"
                yield obstacle(Rule.UNKNOWN_CODE, detail, *CHANGES)
