"""Runs each of a job's tasks through the machine, and gives every obstacle to changing how they run."""

import contextlib
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from mradvisor.model import settings
from mradvisor.model.job import ROLES, Job
from mradvisor.model.proof import Aspect, Proof, Refusal
from mradvisor.model.reasons import Objection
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
from mradvisor.proof.rules import REASONS, Obstacle, Rule, obstacle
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
    # With no reducer there are no values to order.
    return found if given.reducers else [replace(each, aspects=each.aspects - {"order"}) for each in found]


def _guarded(machine: Machine) -> list[Obstacle]:
    """Give the obstacles. Whatever keeps the machine from finishing refuses everything."""
    given = machine.given
    try:
        with _deep_recursion():
            return list(dict.fromkeys(_obstacles(machine)))
    except UnreadableError as unreadable:
        problem = f"needs {unreadable}"
    except (TooLargeError, RecursionError):
        problem = "is where the code became too large to follow"
    except DamagedError as damage:
        problem = f"leads to damaged code: {damage}"
    except (LookupError, ValueError, TypeError, AttributeError):  # Bytecode that the JVM's verifier would refuse.
        problem = "leads to code that does not fit together"
    found = [obstacle(Rule.UNKNOWN_CODE, f"{machine.place} {problem}", *CHANGES, *_rerun(given))]
    if given.reducers and given.first(*ROLES["combiner"]):
        found.append(combiner.unproved(f"the combiner was not proved, since {found[0]}"))
    return found


def proof(found: list[Obstacle]) -> Proof:
    """Keep, for each aspect, the first obstacle that is lifted in each way."""
    firsts: dict[Aspect, dict[object, Refusal]] = {}
    for each in found:
        objection = Objection(why=REASONS[each.rule], detail=each.detail)
        for aspect in sorted(each.aspects):
            refusal = Refusal(objection=objection, lifted_by=each.lifted_by(aspect), needs_trial=each.needs_trial)
            firsts.setdefault(aspect, {}).setdefault((objection.why, refusal.lifted_by, refusal.needs_trial), refusal)
    return Proof(
        refusals={aspect: tuple(refusals.values()) for aspect, refusals in firsts.items()},
        growth=next((Objection(why=REASONS[each.rule], detail=each.detail) for each in found if each.may_grow), None),
        settings_read=tuple(sorted({each.setting for each in found} - {""})),
    )


@contextlib.contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def _rerun(given: Given) -> tuple[Aspect, ...]:
    """In local mode a second run would find whatever the first had left in the JVM."""
    return ("rerun",) if given.is_local else ()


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
        return [
            task
            for task in (self.sorting.task, self.grouping and self.grouping.task, self.combine, self.reduce)
            if task
        ]


def _shuffle(machine: Machine, scripts: Scripts, maps: list[Task]) -> Shuffle:
    sorting = keys.compare(machine, keys.SORTING)
    grouping = keys.compare(machine, keys.GROUPING) if machine.given.text(keys.GROUPING) else None
    key_order = keys.order_of(sorting, maps)
    keys_vary = bool(grouping) or not (key_order and key_order.is_total)
    return Shuffle(sorting, grouping, key_order, scripts.combine(), scripts.reduce(keys_vary=keys_vary))


def _obstacles(machine: Machine) -> Iterator[Obstacle]:
    given, scripts = machine.given, Scripts(machine)
    maps = list(scripts.maps())
    shuffle = _shuffle(machine, scripts, maps) if given.reducers else None
    tasks = [*maps, *(shuffle.tasks if shuffle else [])]
    if shuffle and given.text(keys.COMBINING):
        tasks.append(keys.compare(machine, keys.COMBINING).task)
    changed = {cell: place for task in tasks for cell, place in task.writes.items()}
    _drop_unseen_leavings(machine, tasks)
    observed = {*Act} - {Act.GROW, Act.UNKNOWN, Act.UNKNOWN_WITH_SETTINGS}
    if not given.is_local:
        observed.remove(Act.PRINT)  # It goes to the task's log.
    if shuffle:
        yield from _of_order(shuffle, maps, given, observed, changed)
    yield from driver.obstacles(given, has_combiner=bool(shuffle and shuffle.combine))
    yield from splits.of_settings(given)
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
    key_order, grouping = shuffle.key_order or keys.UNORDERED, shuffle.grouping
    if not shuffle.key_order:
        yield obstacle(
            Rule.KEY_ORDER, f"{short(shuffle.sorting.name)} is not shown to compare keys part by part", "order"
        )
    elif grouping and order.Taint(key_order).of([grouping.result]):
        yield obstacle(Rule.KEY_ORDER, f"{short(grouping.name)} groups by what the sort does not order", "order")
    reduced = [event for event in shuffle.reduce.events if event.act in observed]
    yield from order.obstacles(reduced, [] if shuffle.combine else maps, key_order, changed)
    if shuffle.combine:
        if given.text(keys.COMBINING):
            yield combiner.unproved("the combiner groups keys in a way of its own")
        yield from combiner.obstacles(shuffle.combine, reduced, maps, key_order, observed, changed)


def _drop_unseen_leavings(machine: Machine, tasks: list[Task]) -> None:
    """Keep the events for what tasks leave in static fields only where another task or the driver may find it."""
    given = machine.given
    found = set().union(*(task.reads() for task in tasks)) if given.shares_jvm else set()

    def is_seen(cell: Cell) -> bool:
        return cell in found or (given.is_local and driver.may_read(machine, cell))

    for task in tasks:
        task.events = [event for event in task.events if not event.cell or is_seen(event.cell)]


def _unknown(task: Task, given: Given) -> Iterator[Obstacle]:
    """Code that is not known may do anything, but a mapper cannot notice the order of values without the settings."""
    if task.runs_script:
        aspects: list[Aspect] = ["uber", "threads", "splits" if task.role is Role.MAP else "order"]
        yield obstacle(Rule.UNKNOWN_CODE, f"the job's {task.role} is a script, which cannot be inspected", *aspects)
    for event in task.events:
        if event.is_unknown or (event.act is Act.FOREIGN_CALL and given.is_local):
            aspects = ["uber", "threads", *_rerun(given)]
            is_mapper, has_settings = task.role is Role.MAP, event.act is Act.UNKNOWN_WITH_SETTINGS
            aspects += ["splits"] if is_mapper or has_settings else []
            aspects += ["order"] if has_settings or not is_mapper else []
            yield obstacle(Rule.UNKNOWN_CODE, event, *aspects)


def _tuned(task: Task, observed: set[Act]) -> Iterator[Obstacle]:
    seen: set[Node] = set()
    for event in task.events:
        for node in sources(event.causes, seen=seen) if event.act in observed else ():
            if node.op == Source.TUNED:
                name = node.detail if node.detail in settings.TUNABLE else ""
                yield Obstacle(Rule.TUNED_SETTING, frozenset(CHANGES), f"{event}, which depends on {node.detail}", name)


def _unaccounted(machine: Machine) -> Iterator[Obstacle]:
    """Refuse a class of the job's own that Hadoop would load for a part that no script plays, such as a codec's."""
    for name in machine.given.text(LOADERS).split():
        if name.startswith(ACCOUNTED_FOR) and "codec" not in name:
            continue
        for cls in machine.given.first(name).split(","):
            if not cls.strip().startswith("org/apache/hadoop/") and cls.strip() and machine.classes.exists(cls.strip()):
                detail = f"Hadoop loads {short(cls)} for {name}, and that is not followed"
                yield obstacle(Rule.UNKNOWN_CODE, detail, *CHANGES)
