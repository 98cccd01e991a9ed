"""A job as its driver submitted it. It holds the whole configuration, secrets included, so it is never stored."""

import functools
import math
import re
from typing import Literal

from mradvisor.model import settings
from mradvisor.model.errors import WrongSettingError
from mradvisor.model.record import MB, Record

# In a queue's path, this stands for a part that only the scheduler knows.
UNKNOWN = "*"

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
    r"|--add-opens=java\.\w+/[\w.]+=ALL-UNNAMED"
    r"|-D(file\.encoding|sun\.jnu\.encoding|user\.(timezone|language|country)|java\.awt\.headless)=[\w/+-]{1,40}"
)
# Stands for text that is not kept.
HIDDEN = "…"


class Split(Record, frozen=True):
    path: str
    start: int
    length: int
    cuttable: bool
    """A plain range of an uncompressed file, which the job's reader can enter at any byte."""
    tag: str = ""
    """Under MultipleInputs, the mapper that reads it."""
    hosts: tuple[str, ...] = ()
    """Those that hold its bytes. An object store or a local disk has none."""


class Host(Record, frozen=True):
    """A node that runs containers."""

    name: str
    rack: str
    memory_mb: int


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
    java_home: str = ""
    """The driver's."""
    container_class_path: str = ""
    """With the gateway's values for its variables."""
    old_names: frozenset[str] = frozenset()
    """Deprecated names that the configuration knows a value under."""
    unexpanded: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The settings that are made from others, with each ${name} as it was written."""
    running_classes: frozenset[str] = frozenset()
    """Those on any of the driver's stacks as it submits the job."""
    driver_waits: bool = True
    """Whether the driver is seen to follow the job to its end."""
    writes_files: bool = True
    """Whether its output is a folder of files."""
    ends_on_full_heap: bool = False
    """Whether the driver's JVM runs the tasks, and is told to end if its heap fills."""
    has_neighbour: bool = False
    """Whether it shares the driver's heap with another job."""
    has_exposed_neighbour: bool = False
    """Whether it shares the driver's heap with a job that could not be submitted again."""
    more_paths: tuple[str, ...] = ()
    """The files inside combined and composite splits."""
    hides_paths: bool = False
    """Whether some split is of a class that may read files which it does not name."""
    queues: frozenset[str] = frozenset()
    """The full path of each queue that the job may land in. Empty if that has not been worked out."""
    hosts: tuple[Host, ...] = ()
    """Where its maps can ask to run. Empty in local mode and in a dry run."""
    sources: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The file that each chosen setting comes from, if code did not set it."""
    site_values: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """What a new configuration holds. It is asked for only where a tool may have copied it."""
    seen: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The ends of its engine's trails."""
    more_folders: tuple[str, ...] = ()
    """What its engine says that it reads."""

    def of_site(self, name: str) -> str:
        return self.site_values.get(name, "").strip()

    def all_seen(self, *trails: str) -> tuple[str, ...] | None:
        """Give the ends of all these trails, or None if one could not be followed."""
        if not all(trail in self.seen for trail in trails):
            return None
        return tuple(end for trail in trails for end in self.seen[trail])

    def text(self, name: str) -> str:
        return self.values.get(name, "").strip()

    def number(self, name: str) -> float:
        """Give the job's value, or else Hadoop's default."""
        return self.number_or(name, settings.default(name))

    def number_or(self, name: str, otherwise: float) -> float:
        """Give the job's value for a setting that has no fixed default."""
        value = self.text(name)
        try:
            return float(value or otherwise)
        except ValueError:
            fault = settings.TABLE[name].fault(value)
            wanted = f"{fault.wanted}, such as {fault.nearest}" if fault else "a number"
            raise WrongSettingError(f"{name} is {value[:50]!r}, but must be {wanted}") from None

    def flag(self, name: str) -> bool:
        return self.text(name).lower() == "true"

    def items(self, name: str) -> list[str]:
        return [item.strip() for item in self.text(name).split(",") if item.strip()]

    def shown(self, name: str) -> str | None:
        """Give the value, less any JVM option that could hold a secret."""
        value = self.values.get(name)
        if value and name.endswith("opts"):
            return " ".join(option if HARMLESS_OPTION.fullmatch(option) else HIDDEN for option in value.split())
        return value

    def role(self, role: str) -> str:
        """Name the class that plays the role, or "" for Hadoop's default."""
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
        return self.text(settings.FRAMEWORK) in ("", "local")

    @property
    def reducers(self) -> int:
        return int(self.number(settings.REDUCERS))

    @functools.cached_property
    def split_bytes(self) -> int:
        return sum(split.length for split in self.splits)

    def options_key(self, jvm: Jvm) -> str:
        """Name the JVM's options. A task's own replace the shared ones (JobConf.getConfiguredTaskJavaOpts)."""
        if jvm == "master":
            return settings.MASTER_OPTIONS
        own = settings.TASK_OPTIONS[jvm]
        return own if own in self.values else settings.CHILD_OPTIONS

    def options(self, jvm: Jvm) -> str:
        """Give the JVM's options from the job's configuration, the administrator's first."""
        return f"{self.text(settings.ADMIN_OPTIONS[jvm])} {self.text(self.options_key(jvm))}"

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
        """Size a container as TaskAttemptImpl.populateResourceCapability and YARNRunner do."""
        if (key := self.memory_resource_key(jvm)) and (asked := RESOURCE.fullmatch(self.text(key))):
            unit = asked[2] or "Mi"
            base = 1024 if unit.endswith("i") else 1000
            unit_bytes: int = base ** " KMGTP".index(unit[0].upper())
            return int(asked[1]) * unit_bytes // MB
        if jvm == "master":
            return int(self.number(settings.MASTER_MB))
        return self.required_mb(jvm)

    def required_mb(self, task: Task) -> int:
        """Size a task's container by the usual key, or else by its heap (JobConf.getMemoryRequired)."""
        if (set_mb := int(self.number(settings.TASK_MB[task]))) > 0:
            return set_mb
        return math.ceil(self.set_heap_mb(task) / self._heap_share) or settings.PLAIN_CONTAINER_MB

    def heap_mb(self, task: Task) -> int:
        """Size a task's heap (JobConf.getTaskJavaOpts). It does not follow a container that a resource key sizes."""
        return self.set_heap_mb(task) or math.ceil(self.required_mb(task) * self._heap_share)

    @property
    def master_heap_mb(self) -> int:
        return self.set_heap_mb("master") or settings.PLAIN_MASTER_HEAP_MB

    @property
    def _heap_share(self) -> float:
        share = self.number(settings.HEAP_SHARE)
        return share if 0 < share <= 1 else settings.default(settings.HEAP_SHARE)


def heap_mb(options: str) -> int:
    """Read the last -Xmx, as the JVM does. Give 0 if there is none."""
    found = HEAP_OPTION.findall(options)
    if not found:
        return 0
    count, unit = found[-1]
    unit_bytes: int = 1024 ** " kmgt".index(unit.lower() or " ")
    return int(count) * unit_bytes // MB
