"""Finds the tasks whose results depend on a setting that a plan may change, by its name or through an accessor."""

from collections.abc import Container, Iterator

from mradvisor.model import settings
from mradvisor.proof.effect import Source
from mradvisor.proof.events import Act, short
from mradvisor.proof.given import Given
from mradvisor.proof.graph import Node, sources
from mradvisor.proof.plays.settings import UNNAMED
from mradvisor.proof.rules import EVERY_CHANGE, Obstacle, Rule, obstacle, pinned
from mradvisor.proof.tasks import Role, Task

OF_MAP_OUTPUT = settings.COMPRESS, settings.CODEC, settings.COLLECTOR
# What sizes a JVM's heap, or fills it. In uber mode a task's JVM is the master's.
OF_MAP_HEAP = settings.MAP_MB, settings.MAP_OPTIONS, *OF_MAP_OUTPUT
OF_REDUCE_HEAP = settings.REDUCE_MB, settings.REDUCE_OPTIONS, *OF_MAP_OUTPUT
OF_MASTER_HEAP = settings.MASTER_MB, settings.MASTER_OPTIONS
OF_HEAP = {Role.MAP: OF_MAP_HEAP, Role.REDUCE: OF_REDUCE_HEAP}
# Code that goes through the settings is refused every class of change. These need none, but it would find them too.
UNPROVED = settings.ARCHIVES, settings.MAP_MB, settings.REDUCE_MB, *OF_MAP_OUTPUT
# The accessors, for where the code that calls them could not be followed.
ACCESSORS = {
    "get(Local)?CacheArchives|getArchive(ClassPaths|Timestamps)": (settings.ARCHIVES,),
    "getCompressMapOutput|getMapOutputCompressorClass": OF_MAP_OUTPUT,
    "maxMemory|freeMemory|totalMemory|getHeapMemoryUsage|getMemoryFor(Map|Reduce)Task": OF_MAP_HEAP + OF_REDUCE_HEAP,
}


def obstacles(task: Task, given: Given, observed: Container[Act]) -> Iterator[Obstacle]:
    seen: set[Node] = set()
    for event in task.events:
        if event.act not in observed:
            continue
        for node in sources(event.causes, seen=seen):
            if node.op not in (Source.TUNED, Source.ARCHIVES, Source.JVM):
                continue
            detail = f"{event}, which depends on {node.detail}"
            if node.op == Source.TUNED:
                yield obstacle(Rule.TUNED_SETTING, detail, *EVERY_CHANGE)
            yield from pinned(detail, *_settings_behind(node, task, given))


def _settings_behind(source: Node, task: Task, given: Given) -> tuple[str, ...]:
    what = str(source.detail)
    if source.op == Source.TUNED:
        is_any = what == UNNAMED or what.endswith((".iterator", ".spliterator", ".forEach"))
        return UNPROVED if is_any else _tunable(what)
    # The class path, which lists the archives, is among the JVM's properties and in its environment.
    if source.op == Source.ARCHIVES or what.startswith(("System.getProperty", "System.getenv")):
        return (settings.ARCHIVES,)
    if what.startswith("Runtime."):
        of_master = OF_MASTER_HEAP if given.flag(settings.UBER) else ()
        return OF_HEAP.get(task.role, OF_MAP_HEAP + OF_REDUCE_HEAP) + of_master
    return ()


def _tunable(name: str) -> tuple[str, ...]:
    """Give the setting's present name, if it is one that a plan may change."""
    name = settings.CURRENT_NAMES.get(name, name)
    return (name,) if name in settings.TUNABLE else ()


def of_variables(given: Given) -> Iterator[Obstacle]:
    for name in sorted(given.variables()):
        yield from pinned(f"another setting is made from {name}", *_tunable(name))


def of_unknown_code(given: Given) -> Iterator[Obstacle]:
    """Keep each setting whose accessor the job's jar names."""
    for accessors, names in ACCESSORS.items():
        for cls, accessor in given.classes_with(accessors).items():
            yield from pinned(f"{short(cls)} calls {accessor}", *names)
