"""What code learns from its job's settings. A value is not known to the proof, unless it names a class or a setting."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mradvisor.model import settings
from mradvisor.proof import library
from mradvisor.proof.effect import Call, Effect, Source
from mradvisor.proof.events import Act
from mradvisor.proof.given import VARIABLE
from mradvisor.proof.graph import NOTHING, Node, bare, sources
from mradvisor.proof.heap import HAS_SETTINGS
from mradvisor.proof.objects import (
    CONTENT,
    STRING,
)
from mradvisor.proof.plays.registry import play

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine


# What Hadoop sets anew for each task, under its new names and its old.
OF_TASK = re.compile(r"(mapred|mapreduce)\.(task\.(id|partition|attempt\.id|output\.dir)|tip\.id|work\.output\.dir)")
OF_SPLIT = re.compile(r"(mapreduce\.)?map\.input\.(start|length)")
OF_FILE = re.compile(r".*map\.input\.file")
OF_CONTAINER = re.compile(
    r"((mapred|mapreduce)\.(job\.|cluster\.)?|job\.)local\.dir|mapreduce\.task\.uberized|env\..*|user\.dir|java\.io\.tmpdir"
)
# Besides the tunable settings: what follows from them, and our own notes.
FOLLOWING = settings.MAPS_HINT, *settings.ATTEMPTS.values(), settings.RUN_ID, settings.CHANGED
# The classes for which a plan may put its own, and their settings.
OF_WRAPPERS = re.compile(
    r"mapreduce\.job\.(inputformat|map|partitioner|outputformat)\.class|mapreduce\.totalorderpartitioner\..*"
    r"|mapred\.(input\.format|mapper|map\.runner|partitioner|output\.format|output\.committer)\.class"
    r"|mapreduce\.outputcommitter\..*"
)
# The list of archives, and those that Hadoop makes from it.
OF_ARCHIVES = re.compile(r"(mapred|mapreduce)\.(job\.)?(cache\.(local\.?|sharedcache\.)?|classpath\.)[aA]rchives.*")
SOURCES = {
    Source.TASK: OF_TASK,
    Source.SPLIT: OF_SPLIT,
    Source.FILE: OF_FILE,
    Source.JVM: OF_CONTAINER,
    Source.ARCHIVES: OF_ARCHIVES,
}
HADOOP_PREFIXES = "mapred.", "mapreduce.", "map.input.", "io.", "yarn.", "dfs.", "job.local.", "mradvisor."
UNNAMED = "a setting whose name is not known"
# What `beginning_of` puts where a text goes on with something that is not known.
REST = "\0"


def beginning_of(machine: Machine, node: Node, *, of_setting: bool = False) -> str:
    """Give as much of a string as is known before the job runs. A setting's name may be in any static field."""
    node = bare(node)
    if node.op == "constant" and node.refs == STRING:
        return str(node.detail)
    if node.op == "constant" and isinstance(node.detail, int):
        return REST  # It could be a character as well as a number.
    if node.op == "left" and node.inputs and of_setting:
        return beginning_of(machine, node.inputs[0])
    if node.op == "setting" and node.detail:
        value = machine.given.text(node.detail)
        return value or (beginning_of(machine, node.inputs[1]) if node.inputs[1:] else REST)
    if node.op == "joined" and len(node.detail) == 1:
        first, *others = str(node.detail[0]).split("\1")
        parts = [beginning_of(machine, part, of_setting=of_setting) for part in node.inputs[1:]]
        return first + "".join(part + other for part, other in zip(parts, others, strict=True))
    if node.op == "call" and node.detail == ("toString", "()Ljava/lang/String;") and len(node.inputs) == 2:
        return _built(machine, node.inputs[1], of_setting)
    return REST


def _built(machine: Machine, content: Node, of_setting: bool) -> str:
    """Give the known beginning of a StringBuilder, which is how Java 8 joins strings."""
    content = bare(content)
    if content.op == "change" and content.detail == "append":
        last = beginning_of(machine, content.inputs[1], of_setting=of_setting) if len(content.inputs) == 2 else REST
        return _built(machine, content.inputs[0], of_setting) + last
    return "" if content is NOTHING else REST


def text_of(machine: Machine, node: Node) -> str | None:
    text = beginning_of(machine, node)
    return None if REST in text else text


def origins_of(machine: Machine, name: str, *, is_cut: bool = False) -> list[Node]:
    """Give a source for each thing that a setting's value follows. A name that is cut stands for all that begin so."""
    graph = machine.graph
    name = name.lstrip() if is_cut else name.strip()  # Configuration.handleDeprecation trims it.
    names = machine.given.variables(name, is_whole=not is_cut) | (set() if is_cut else {name})
    origins = [graph.make(source, (), used) for used in sorted(names) if (source := _source_of(used))]
    if is_cut and any(name.startswith(prefix) or prefix.startswith(name) for prefix in HADOOP_PREFIXES):
        return [graph.make(Source.TUNED, (), UNNAMED), *origins]
    return origins


def _may_hold_variable(values: list[Node]) -> bool:
    """Say whether the code writes "${" into a value, where Hadoop would put another setting's value."""
    texts = (node for node in sources(values, lambda node: node.op == "guard") if node.op in ("constant", "joined"))
    return any("${" in str(text.detail) for text in texts)


def _origins_of_default(machine: Machine, defaults: list[Node]) -> list[Node]:
    """Give the sources behind the variables in a default value, which Configuration.get expands too."""
    if not _may_hold_variable(defaults):
        return []
    text = text_of(machine, defaults[0])
    if text is None or text.count("${") != len(VARIABLE.findall(text)) or ":-" in text:
        return [machine.graph.make(Source.TUNED, (), "a variable in a default value")]
    return [origin for name in VARIABLE.findall(text) for origin in origins_of(machine, name)]


@play
def setting(machine: Machine, call: Call, effect: Effect) -> Node | None:
    graph = machine.graph
    name, rest, _ = beginning_of(machine, call.arguments[0], of_setting=True).partition(REST)
    is_cut = bool(rest)
    name = name if is_cut else name.strip()
    origins = [*origins_of(machine, name, is_cut=is_cut), *_origins_of_default(machine, call.arguments[1:])]
    for origin in origins:
        if origin.op in (Source.SPLIT, Source.FILE):
            machine.record(Act.ASK_SPLIT, (), f"reads {origin.detail}")
    value = library.apply(machine, effect, call)
    if origins:
        value = graph.make("call", [value, *origins], None, value.refs)
    is_as_submitted = all(machine.held(obj, CONTENT).op == "settings" for obj in call.objects)
    if call.name in ("get", "getTrimmed") and is_as_submitted and not is_cut and not origins:
        return graph.make("setting", [value, *call.arguments[1:]], name, value.refs)
    return value


def _source_of(name: str) -> str:
    """Say what the setting's value follows, under any of its names, if it is not the same in every task and plan."""
    for source, pattern in SOURCES.items():
        if pattern.fullmatch(name):
            return source
    name = settings.CURRENT_NAMES.get(name, name)
    if name == settings.REDUCERS:
        return Source.REDUCERS
    is_tuned = (
        name in settings.TUNABLE or name in FOLLOWING or name.startswith(settings.BEFORE) or OF_WRAPPERS.fullmatch(name)
    )
    return Source.TUNED if is_tuned else ""


@play
def set_setting(machine: Machine, call: Call, effect: Effect) -> Node | None:
    if any(obj.about == HAS_SETTINGS for obj in call.objects):
        if _may_hold_variable(call.arguments[1:]):
            return machine.unknown("makes one setting from another", call.operands)
        machine.record(Act.CONFIGURE, call.arguments)
    return None


@play
def new_settings(machine: Machine, call: Call, effect: Effect) -> Node | None:
    """Make a Configuration. A copy of the task's holds the same settings, but Hadoop does not read it."""
    result = library.apply(machine, effect, call)
    if any(obj.about == HAS_SETTINGS for argument in call.arguments for obj in argument.refs):
        call.objects[0].about = HAS_SETTINGS
    return result
