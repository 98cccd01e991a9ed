"""Reads one queue's limits under each of YARN's two schedulers.

The ResourceManager reports a queue's shares and use. The rest is only in the gateway's copy of the scheduler's file.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple
lazy from xml.etree import ElementTree

from mradvisor.hadoop import queues
from mradvisor.hadoop.messages.cluster import QueueReport, YarnFacts
from mradvisor.hadoop.queues import CAPACITY
from mradvisor.model.job import Job

# memory-mb=2048,vcores=2 or memory-mb=2G (ResourceUtils.parseResourcesString)
ALLOCATION = re.compile(r"memory-mb\s*=\s*(\d{1,9})\s*([mg]?)", re.IGNORECASE)
# 4096 mb, 4 vcores | 50% memory, 25% cpu | memory-mb=4096, vcores=50% (FairSchedulerConfiguration)
AMOUNT = r"(\d{1,12}(?:\.\d*)?)\s*(%?)"
FAIR_MEMORY = re.compile(rf"memory-mb\s*=\s*{AMOUNT}|{AMOUNT}\s*(?:mb|memory)|^{AMOUNT}$", re.IGNORECASE)
FAIR_VCORES = re.compile(rf"vcores\s*=\s*{AMOUNT}|{AMOUNT}\s*(?:vcores|cpu)|^{AMOUNT}$", re.IGNORECASE)
# The defaults of AllocationFileParser and FairSchedulerConfiguration.
FAIR_MASTERS_SHARE, FAIR_STEP_MB = 0.5, 1024
FAIR_STEPS = "yarn.resource-types.memory-mb.increment-allocation", "yarn.scheduler.increment-allocation-mb"


class Partition(NamedTuple):
    """All the nodes with one label."""

    label: str
    memory_mb: int
    vcores: int
    used_mb: int


class Ceilings(NamedTuple):
    """What one queue allows, its parents aside. None is no limit, or none that is known."""

    memory_mb: float | None = None
    vcores: float | None = None
    user_mb: float | None = None
    masters_mb: float | None = None


def lineage(path: str) -> Iterator[str]:
    """List the queue, and then its parents up to root."""
    while path:
        yield path
        path = path.rpartition(".")[0]


def _positive(text: str | None) -> float | None:
    """Read a number. Both schedulers write -1 for no limit."""
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if 0 < number < math.inf else None


class Capacity:
    has_labels = True
    admits_first_master = True  # AbstractLeafQueue.activateApplications
    step_mb = None

    def __init__(self, job: Job, yarn: YarnFacts, reports: dict[str, QueueReport]) -> None:
        self._reports = reports
        self._values = queues.capacity_values(job, yarn.scheduler)
        self._is_current = queues.follows_file(job)
        self.declared = set(queues.capacity_paths(self._values, "root"))
        self.counts_vcores = "Dominant" in self._values.get(f"{CAPACITY}resource-calculator", "")
        """The default calculator looks at memory alone."""

    def _text(self, path: str, name: str) -> str:
        return self._values.get(f"{CAPACITY}{path}.{name}", "").strip()

    def default_label(self, path: str) -> str:
        if report := self._reports.get(path):
            return report.default_label.strip()
        return next(filter(None, (self._text(queue, "default-node-label-expression") for queue in lineage(path))), "")

    def container_max_mb(self, path: str) -> float | None:
        """Take the nearest that is set (QueueAllocationSettings). A queue made on demand may follow any template."""
        inherited = next(filter(None, map(self._own_container_max_mb, lineage(path))), None)
        if path in self.declared:
            return inherited
        keys = (key.removeprefix(CAPACITY) for key in self._values if "template.maximum-allocation" in key)
        of_templates = [self._own_container_max_mb(key.rpartition(".")[0]) for key in keys]
        return min(filter(None, [inherited, *of_templates]), default=None)

    def _own_container_max_mb(self, path: str) -> float | None:
        if not (allocation := self._text(path, "maximum-allocation")):
            return _positive(self._text(path, "maximum-allocation-mb"))
        if not (memory := ALLOCATION.search(allocation)):
            return None
        return int(memory[1]) * (1024 if memory[2].lower() == "g" else 1)

    def ceilings(self, path: str, partition: Partition) -> Ceilings:
        report = self._reports.get(path)
        shares = report.shares.get(partition.label) if report else None
        if not shares or not shares.maximum > 0:
            return Ceilings()
        memory_mb = shares.maximum * partition.memory_mb
        # UsersManager.computeUserLimit: a queue that is guaranteed nothing has no such limit.
        user_share = shares.guaranteed * (self._user_limit_factor(path) or 0)
        return Ceilings(
            memory_mb=memory_mb,
            vcores=shares.maximum * partition.vcores if self.counts_vcores else None,
            user_mb=user_share * partition.memory_mb if user_share > 0 else None,
            masters_mb=shares.masters * memory_mb if shares.masters > 0 else None,
        )

    def _user_limit_factor(self, path: str) -> float | None:
        if path not in self.declared or not self._is_current:
            return None
        for_all = self._values.get(f"{CAPACITY}user-limit-factor", "").strip()
        return _positive(self._text(path, "user-limit-factor") or for_all or "1")


class Fair:
    has_labels = False
    admits_first_master = False  # FSLeafQueue.canRunAppAM
    counts_vcores = True
    """Under any policy, a container must fit its node in every resource (FSAppAttempt.assignContainer)."""

    def __init__(self, job: Job, yarn: YarnFacts, reports: dict[str, QueueReport]) -> None:
        self._reports = reports
        try:
            self._file = ElementTree.fromstring(yarn.allocations or b"<allocations/>")
            self._elements = dict(queues.fair_elements(self._file, "root"))
        except SyntaxError, ValueError, LookupError:  # The ResourceManager cannot be running on such a file.
            self._file, self._elements = ElementTree.Element("allocations"), dict[str, ElementTree.Element]()
        self.declared = set(self._elements)
        steps = (_positive(job.text(name).removesuffix("Mi")) for name in FAIR_STEPS)
        self.step_mb = math.ceil(next(filter(None, steps), FAIR_STEP_MB))

    def _text(self, path: str, tag: str) -> str:
        return self._elements[path].findtext(tag, "").strip() if path in self._elements else ""

    def default_label(self, path: str) -> str:
        return ""

    def container_max_mb(self, path: str) -> float | None:
        written = (self._text(queue, "maxContainerAllocation") for queue in lineage(path))
        return _fair_amount(FAIR_MEMORY, next(filter(None, written), ""), whole=0)

    def ceilings(self, path: str, partition: Partition) -> Ceilings:
        report = self._reports.get(path)
        written = self._max_resources(path)
        memory_mb = (report.max_mb if report else 0) or _fair_amount(FAIR_MEMORY, written, partition.memory_mb)
        # No report has the most vcores: QueueInfoPBImpl.setMaxResourceVCore writes them into the field of the least.
        vcores = _fair_amount(FAIR_VCORES, written, partition.vcores)
        # FSLeafQueue.computeMaxAMResource: a share of the queue's fair share, which an idle queue does not have yet.
        due_mb = report.fair_share * partition.memory_mb if report else 0
        if not due_mb > 0:
            due_mb = min(memory_mb or math.inf, max(1, partition.memory_mb - partition.used_mb))
        written_share = self._text(path, "maxAMShare") or self._file.findtext("queueMaxAMShareDefault")
        masters_share = _positive(written_share) if written_share else FAIR_MASTERS_SHARE
        return Ceilings(memory_mb=memory_mb, vcores=vcores, masters_mb=masters_share and masters_share * due_mb)

    def _max_resources(self, path: str) -> str:
        if path == "root":
            return ""
        if path in self.declared:
            own = self._text(path, "maxResources")
        else:
            own = self._text(path.rpartition(".")[0], "maxChildResources")
        return own or self._file.findtext("queueMaxResourcesDefault", "").strip()


def _fair_amount(resource: re.Pattern[str], text: str, whole: int) -> float | None:
    if not (found := resource.search(text)):
        return None
    number, percent = (group for group in found.groups() if group is not None)
    return float(number) * (whole / 100 if percent else 1) or None


def of(job: Job, yarn: YarnFacts, reports: dict[str, QueueReport]) -> Capacity | Fair:
    """Tell the scheduler by its answer, in which only the capacity scheduler has shares, or else by the site file."""
    is_fair = not any(report.shares for report in reports.values()) if reports else queues.is_fair(job)
    return Fair(job, yarn, reports) if is_fair else Capacity(job, yarn, reports)
