"""Proves that a reducer's keys can be shared among several tasks, each with a range, whose files are then joined."""

from collections.abc import Container, Iterator, Mapping

from mradvisor.proof import combiner, keys, splits
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, Event, Place, short
from mradvisor.proof.given import Given
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.objects import Cell
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.shuffle import Shuffle
from mradvisor.proof.tasks import Role, Task

# A reducer may do these for each key. The files and the sums that they come to are the same in parts as in one.
JOINABLE = Act.EMIT, Act.COUNT
# These leave no trace, unless what they depend on differs between ranges.
TRACELESS = Act.FAIL, Act.LEAVE, Act.FOREIGN_CALL, Act.EXIT
SIDE_OUTPUT = Act.TASK_FILE, Act.SIDE_EFFECT
# Above zero, these let a job succeed without some of its keys.
DROPPING = "mapreduce.reduce.failures.maxpercent", "mapreduce.reduce.skip.maxgroups"


def obstacles(
    shuffle: Shuffle, maps: list[Task], given: Given, observed: Container[Act], written: Mapping[Cell, Place]
) -> Iterator[Obstacle]:
    for detail in _broken_order(shuffle, maps, given):
        yield obstacle(Rule.RANGE_KEYS, detail, "ranges")
    yield from _of_reducer(shuffle.reduce, observed, written)
    if form := shuffle.reduce.own_writer:
        detail = f"{form} is not seen to write straight to the reducer's usual file, and to close it"
        yield obstacle(Rule.ONCE_PER_REDUCER, detail, "ranges")
    tasks = [*maps, *shuffle.tasks]
    # Where tasks share a JVM a reducer finds what other tasks left, and which those are would change.
    changed = {cell: place for task in tasks for cell, place in task.writes.items()} if given.shares_jvm else {}
    for task in tasks:
        for detail in _bonds(task, observed, changed):
            yield obstacle(Rule.RANGE_BOUND, detail, "ranges")


def of_settings(given: Given) -> Iterator[Obstacle]:
    if any(int(given.text(name) or 0) for name in DROPPING):
        yield obstacle(Rule.RANGE_BOUND, "the job may drop a whole reducer, or keys near a bad one", "ranges")


def _broken_order(shuffle: Shuffle, maps: list[Task], given: Given) -> Iterator[str]:
    """Say why the sort's order may not be the one in which keys are grouped and reduced, or cannot cut ranges."""
    sorting = shuffle.sorting
    if shuffle.grouping or given.text(keys.COMBINING):
        yield "the job groups its keys in a way of its own"
    if not shuffle.key_order:
        yield f"{short(sorting.name)} is not shown to compare keys part by part"
    for cell, place in sorting.task.writes.items():
        if not cell[0].is_per_thread:
            yield f"{place} changes {splits.named(cell)}, which the map's thread would share with its sort"
    if any(task.outlet.key_has_effects for task in maps):
        yield f"{short(given.key_class)}.write does more than write, and would run once more to find each key's range"
    # The old API sorts by bytes, but groups by the objects that it has read, one of which the reducer is given.
    if not given.flag("mapred.reducer.new-api") and sorting.is_own_comparator:
        yield f"{short(sorting.name)} is not shown to group keys as it sorts their bytes"
    if shuffle.reduce.changes_key:
        yield "the reducer changes the key that the next one is compared with"
    for emit in shuffle.combine.emits if shuffle.combine else ():
        if not combiner.is_given_key(emit.inputs[0]):
            yield f"{emit} in the combiner, with a key that may lie in another range"


def _judged(task: Task, observed: Container[Act]) -> Iterator[Event]:
    """A format opens its file by name. If that fails for the one reducer, it does for the first of several."""
    opening = {event for event in task.opening if event.act is Act.FAIL}
    return (event for event in task.events if event.act in observed and event not in opening)


def _of_reducer(task: Task, observed: Container[Act], written: Mapping[Cell, Place]) -> Iterator[Obstacle]:
    """Refuse all that the reducer does but for one key at a time."""
    loop = task.main_loop
    if task.runs_script:
        return
    if not loop:
        yield obstacle(Rule.ONCE_PER_REDUCER, "the reducer takes the place of Hadoop's loop over keys", "ranges")
        return
    seen: set[Node] = set()
    for event in _judged(task, observed):
        if event.act not in (*JOINABLE, *TRACELESS):
            yield obstacle(Rule.ONCE_PER_REDUCER, event, "ranges")
        elif event.act in JOINABLE and loop not in event.loops:
            yield obstacle(Rule.ONCE_PER_REDUCER, f"{event}, once for each reducer", "ranges")
        for node in sources(event.causes, seen=seen):
            if loop.carries(node):
                left = splits.left_by("key", node, written)
                yield obstacle(Rule.CARRIED_KEYS, f"{left}; {event}, which depends on it", "ranges")
            elif node.op == "last" and node.detail is loop:
                yield obstacle(Rule.CARRIED_KEYS, f"{event}, which depends on its task's last key", "ranges")
            elif splits.is_bound_to_task(node, loop):
                yield obstacle(Rule.RANGE_BOUND, f"{event}, which depends on {node.detail}", "ranges")


def _bonds(task: Task, observed: Container[Act], changed: Mapping[Cell, Place]) -> Iterator[str]:
    """Say what ties any of the job's code to one reducer, or puts other files beside that reducer's."""
    refused = {Source.REDUCERS, Source.WORK_FOLDER}
    if task.role in (Role.COMBINE, Role.COMPARE):  # They run in reducers too.
        refused |= {Source.TASK, Source.JVM}
    seen: set[Node] = set()
    for event in _judged(task, observed):
        if event.act in SIDE_OUTPUT:
            yield str(event)
        for node in sources(event.causes, seen=seen):
            if node.op in refused:
                yield f"{event}, which depends on {node.detail}"
            elif node.op == "left" and node.detail in changed and task.role is not Role.MAP:
                left = f"{changed[node.detail]} leaves data in {splits.named(node.detail)}"
                yield f"{left}; in a later task {event}, which depends on it"
