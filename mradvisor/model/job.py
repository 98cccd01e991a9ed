"""A job as its driver submitted it. It holds the whole configuration, secrets included, so it is never stored."""

import functools
import math
import re
from typing import Literal

from mradvisor.model import settings
from mradvisor.model.record import MB, Record

Task = Literal["map", "reduce"]
Jvm = Literal["map", "reduce", "master"]

# Each role's key in the new API and in the old.
ROLES = {
    "mapper": ("mapreduce.job.map.class", "mapred.mapper.class"),
    "combiner": ("mapreduce.job.combine.class", "mapred.combiner.class"),
    "reducer": ("mapreduce.job.reduce.class", "mapred.reducer.class"),
    "partitioner": ("mapreduce.job.partitioner.class", "mapred.partitioner.class"),
    "input": ("mapreduce.job.inputformat.class", "mapred.input.format.class"),
}
# -Xmx1024m, -Xmx2G, -Xmx858993459
HEAP_OPTION = re.compile(r"(?:^|\s)-Xmx(\d+)([kmgt]?)(?=\s|$)", re.IGNORECASE)
# 2048, 3Gi, 2 G. With no unit, memory is in Mi (ResourceUtils.getRequestedResourcesFromConfig).
RESOURCE = re.compile(r"(\d+) ?(|[kMGTP]|[KMGTP]i)")
HARMLESS_OPTION = re.compile(
    r"-Xm[xsn]\w+|-Xss\w+|-XX:[+-]\w+|-XX:\w+=\d+\w?|-server|-verbose:\w+|-Djava\.net\.preferIPv4Stack=\w+"
)


class Split(Record, frozen=True):
    path: str
    start: int
    length: int
    cuttable: bool
    """A plain range of an uncompressed file, which the job's reader can enter at any byte."""
    tag: str = ""
    """Under MultipleInputs, the mapper that reads it."""


class Job(Record, frozen=True, dict=True):
    values: dict[str, str]
    chosen: frozenset[str]
    """Settings that come from -D, -conf or the driver's code, and not from a site file or a default."""
    final: frozenset[str]
    splits: tuple[Split, ...]
    block_bytes: int
    user: str = ""
    cwd: str = ""
    code_urls: tuple[str, ...] = ()
    class_path: str = ""
    old_names: frozenset[str] = frozenset()
    """Deprecated names that the configuration knows a value under."""
    unexpanded: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The settings that are made from others, with each ${name} as it was written."""
    running_classes: frozenset[str] = frozenset()
    """Those on any of the driver's stacks as it submits the job."""
    driver_waits: bool = True
    """Whether the driver is seen to follow the job to its end."""

    def text(self, name: str) -> str:
        return self.values.get(name, "").strip()

    def number(self, name: str, default: float) -> float:
        return float(self.text(name) or default)

    def flag(self, name: str) -> bool:
        return self.text(name).lower() == "true"

    def items(self, name: str) -> list[str]:
        return [item.strip() for item in self.text(name).split(",") if item.strip()]

    def shown(self, name: str) -> str | None:
        """The value, less any JVM option that could hold a secret."""
        value = self.values.get(name)
        if value and name.endswith("opts"):
            return " ".join(option if HARMLESS_OPTION.fullmatch(option) else "…" for option in value.split())
        return value

    def role(self, role: str) -> str:
        """The class that plays the role, or "" for Hadoop's default."""
        new, old = ROLES[role]
        return self.text(new) or self.text(old)

    @property
    def name(self) -> str:
        return self.text("mapreduce.job.name")

    @property
    def queue(self) -> str:
        return self.text("mapreduce.job.queuename")

    @property
    def is_local(self) -> bool:
        return self.text("mapreduce.framework.name") in ("", "local")

    @property
    def reducers(self) -> int:
        return int(self.number(settings.REDUCERS, 1))

    @property
    def input_bytes(self) -> int:
        return sum(split.length for split in self.splits)

    @property
    def commands(self) -> list[str]:
        """A streaming job's commands, URL-encoded as StreamJob stores them."""
        return [
            command for role in ("map", "combine", "reduce") if (command := self.text(f"stream.{role}.streamprocessor"))
        ]

    @property
    def runs_children(self) -> bool:
        return bool(self.commands or self.text("mapreduce.pipes.executable"))

    def options_key(self, jvm: Jvm) -> str:
        """JobConf.getConfiguredTaskJavaOpts: the task's own options replace the shared ones."""
        if jvm == "master":
            return settings.MASTER_OPTIONS
        own = f"mapreduce.{jvm}.java.opts"
        return own if own in self.values else settings.CHILD_OPTIONS

    def options(self, jvm: Jvm) -> str:
        """Give the JVM's options from the job's configuration, the administrator's first."""
        admin = f"mapreduce.admin.{jvm}.child.java.opts"
        if jvm == "master":
            admin = "yarn.app.mapreduce.am.admin-command-opts"
        return f"{self.text(admin)} {self.text(self.options_key(jvm))}"

    def set_heap_mb(self, jvm: Jvm) -> int:
        return heap_mb(self.options(jvm))

    def resources(self, jvm: Jvm) -> dict[str, str]:
        """Give the keys that ask YARN for a resource by its name, each with that name."""
        prefix = "yarn.app.mapreduce.am.resource." if jvm == "master" else f"mapreduce.{jvm}.resource."
        return {key: key.removeprefix(prefix) for key in self._resource_keys if key.startswith(prefix)}

    @functools.cached_property
    def _resource_keys(self) -> list[str]:
        return [key for key in self.values if ".resource." in key]

    def memory_resource_key(self, jvm: Jvm) -> str | None:
        """Find the key that overrules the usual one for a container's memory."""
        return next((key for key, name in self.resources(jvm).items() if name in settings.MEMORY_RESOURCES), None)

    def container_mb(self, jvm: Jvm) -> int:
        """TaskAttemptImpl.populateResourceCapability, and YARNRunner.generateResourceRequests."""
        if (key := self.memory_resource_key(jvm)) and (asked := RESOURCE.fullmatch(self.text(key))):
            unit = asked[2] or "Mi"
            base = 1024 if unit.endswith("i") else 1000
            return int(int(asked[1]) * base ** " KMGTP".index(unit[0].upper()) // MB)
        return int(self.number(settings.MASTER_MB, 1536)) if jvm == "master" else self.required_mb(jvm)

    def required_mb(self, task: Task) -> int:
        """JobConf.getMemoryRequired."""
        if (set_mb := int(self.number(f"mapreduce.{task}.memory.mb", -1))) > 0:
            return set_mb
        return math.ceil(self.set_heap_mb(task) / self._heap_ratio) or 1024

    def heap_mb(self, task: Task) -> int:
        """JobConf.getTaskJavaOpts. The heap does not follow a container that a resource key sizes."""
        return self.set_heap_mb(task) or math.ceil(self.required_mb(task) * self._heap_ratio)

    @property
    def _heap_ratio(self) -> float:
        ratio = self.number("mapreduce.job.heap.memory-mb.ratio", 0.8)
        return ratio if 0 < ratio <= 1 else 0.8


def heap_mb(options: str) -> int:
    """The last -Xmx, as the JVM takes it; 0 if there is none."""
    found = HEAP_OPTION.findall(options)
    return int(found[-1][0]) * (1 << 10 * " kmgt".index(found[-1][1].lower() or " ")) // MB if found else 0
