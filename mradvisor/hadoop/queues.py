"""Works out which queues a job may land in, from the gateway's copy of the scheduler's files.

No call asks a ResourceManager where it would place a job. So this follows CSMappingPlacementRule and the fair
scheduler's QueuePlacementPolicy, and keeps every outcome that the gateway cannot rule out. A user's groups are among
those, since the ResourceManager looks them up on its own host.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
lazy from xml.etree import ElementTree

from mradvisor.model.job import UNKNOWN, Job

DEFAULT = "default"
ANY = f"root.{UNKNOWN}"
CAPACITY = "yarn.scheduler.capacity."
PLACERS = "yarn.scheduler.queue-placement-rules"
# MappingRuleCreator.createAction
JSON_TARGETS = {
    "user": "%user",
    "applicationName": "%application",
    "primaryGroup": "%primary_group",
    "secondaryGroup": "%secondary_group",
    "primaryGroupUser": "%primary_group.%user",
    "secondaryGroupUser": "%secondary_group.%user",
}


class Mapping(NamedTuple):
    kind: str
    """`u` for a user, `g` for a group, `a` for an application's name."""
    source: str
    target: str


def possible(job: Job, scheduler: dict[str, str], allocations: bytes | None) -> frozenset[str]:
    """List the queues' full paths. `scheduler` holds capacity-scheduler.xml, and `allocations` fair-scheduler.xml."""
    asked = job.queue or DEFAULT
    if job.is_local:
        return frozenset([_rooted(asked)])
    try:
        if is_fair(job):
            found = frozenset(_fair(job, asked, allocations))
        else:
            found = frozenset(_capacity(job, asked, scheduler))
    except SyntaxError, ValueError, LookupError, TypeError:  # The ResourceManager cannot be running on such a file.
        found = frozenset()
    return found or frozenset([ANY])


def is_fair(job: Job) -> bool:
    return "FairScheduler" in job.text("yarn.resourcemanager.scheduler.class")


def follows_file(job: Job) -> bool:
    """Tell whether the capacity scheduler reads its file. Otherwise the file only seeded a store."""
    return job.text("yarn.scheduler.configuration.store.class") in ("", "file")


def capacity_values(job: Job, scheduler: dict[str, str]) -> dict[str, str]:
    return job.values | {name: value for name, value in scheduler.items() if name not in job.final}


def fair_elements(parent: ElementTree.Element, path: str) -> Iterator[tuple[str, ElementTree.Element]]:
    """List the queues below an element of the fair scheduler's file, each with its path."""
    for queue in (child for child in parent if child.tag in ("queue", "pool")):
        name = queue.attrib["name"].strip()
        own = path if path == name == "root" else f"{path}.{name}"
        yield own, queue
        yield from fair_elements(queue, own)


def _rooted(name: str) -> str:
    return name if name.startswith("root.") else f"root.{name}"


def _cleaned(name: str) -> str:
    return name.replace(".", "_dot_")


def _items(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]


def _capacity(job: Job, asked: str, scheduler: dict[str, str]) -> Iterator[str]:
    values = capacity_values(job, scheduler if follows_file(job) else {})
    declared = list(capacity_paths(values, "root"))
    if not set(_items(values.get(PLACERS, ""))) <= {"user-group", "app-name"} or (asked == DEFAULT and not declared):
        yield ANY
        return
    overrides = values.get(f"{CAPACITY}queue-mappings-override.enable", "").strip().lower() == "true"
    mappings = _mappings(values) if asked == DEFAULT or overrides else []
    known = {"%user": _cleaned(job.user), "%application": job.name, "%specified": asked}
    for kind, source, target in mappings:
        own = job.name if kind == "a" else job.user
        if kind != "g" and source not in (own, "%user", "%application", "*"):
            continue
        if "%specified" in target and asked == DEFAULT:
            continue
        name = re.sub(r"%[a-z_]+", lambda variable: known.get(variable[0], UNKNOWN), target)
        paths = _resolved(name, declared)
        yield from paths
        if len(paths) > 1 or paths[0] not in declared:
            yield _rooted(DEFAULT)  # A queue that cannot be made sends the job there, or on to the next rule.
        elif kind != "g":
            return
    yield from _resolved(asked, declared)


def capacity_paths(values: dict[str, str], parent: str) -> Iterator[str]:
    for name in _items(values.get(f"{CAPACITY}{parent}.queues", "")):
        yield f"{parent}.{name}"
        yield from capacity_paths(values, f"{parent}.{name}")


def _resolved(name: str, declared: list[str]) -> list[str]:
    """Give the full paths that a name may stand for. Its first part can be a queue at any depth."""
    if name.startswith("root."):
        return [name]
    first, dot, rest = name.partition(".")
    found = [f"{path}{dot}{rest}" for path in declared if path.endswith(f".{first}")]
    return found or [f"root.{name}", f"{ANY}.{name}"]


def _mappings(values: dict[str, str]) -> Iterable[Mapping]:
    if values.get(f"{CAPACITY}mapping-rule-format", "").strip() == "json":
        return _json_mappings(values)
    by_name = [f"a:{item}" for item in _items(values.get(f"{PLACERS}.app-name", ""))]
    items = [*_items(values.get(f"{CAPACITY}queue-mappings", "")), *by_name]
    return [Mapping(*map(str.strip, item.split(":"))) for item in items]


def _json_mappings(values: dict[str, str]) -> Iterator[Mapping]:
    inline = values.get(f"{CAPACITY}mapping-rule-json", "").strip()
    if not inline and values.get(f"{CAPACITY}mapping-rule-json-file"):
        yield Mapping("u", "%user", ANY)  # That file is on the ResourceManager's host.
    for rule in json.loads(inline)["rules"] if inline else []:
        policy = rule["policy"]
        if policy in JSON_TARGETS:
            target = ".".join(filter(None, [rule.get("parentQueue"), JSON_TARGETS[policy]]))
        else:
            targets = {"specified": "%specified", "custom": rule.get("customPlacement"), "defaultQueue": "root.default"}
            target = targets.get(policy) or ANY
        if policy != "reject":
            yield Mapping(rule["type"][0], rule["matches"], target)


def _fair(job: Job, asked: str, allocations: bytes | None) -> Iterator[str]:
    if allocations is None:
        yield ANY if asked == DEFAULT else _rooted(asked)
        return

    def target(rule: ElementTree.Element) -> str:
        kind, user = rule.attrib["name"], _cleaned(job.user)
        leaves = {"specified": asked, "user": user, "nestedUserQueue": user, "default": rule.get("queue", DEFAULT)}
        parents = [target(parent) for parent in rule.findall("rule")[-1:]]
        return _rooted(".".join([*parents, leaves.get(kind, UNKNOWN)]))

    root = ElementTree.fromstring(allocations)
    existing = dict(fair_elements(root, "root"))
    rules = root.findall("queuePlacementPolicy/rule")
    if not rules:
        create = job.text("yarn.scheduler.fair.allow-undeclared-pools").lower() or "true"
        by_user = job.text("yarn.scheduler.fair.user-as-default-queue").lower() != "false"
        rules = [ElementTree.Element("rule", name=kind, create=create) for kind in ["specified", "user"][: 1 + by_user]]
        rules.append(ElementTree.Element("rule", name=DEFAULT))
    for rule in rules:
        if rule.attrib["name"] == "reject":
            return
        if asked == DEFAULT and any(part.attrib["name"] == "specified" for part in rule.iter("rule")):
            continue
        path = target(rule)
        yield path
        creates = all(part.get("create", "true").lower() == "true" for part in rule.iter("rule"))
        if UNKNOWN not in path and (creates or path in existing):
            return
