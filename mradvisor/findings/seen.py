"""What every rule reads, whether the job was launched by us, read from its history, or only probed."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor.findings import ranges
from mradvisor.model.advice import Advice
from mradvisor.model.job import Job, Task, heap_mb
from mradvisor.model.outcome import Outcome, Tasks

# Below this, a phase is too short for its shape to matter.
NOTABLE_SECONDS = 20


class Found(NamedTuple):
    evidence: str
    advice: str
    values: Mapping[str, object] = {}


class Seen:
    def __init__(self, advice: Advice) -> None:
        if advice.outcome and advice.outcome.rescue:  # The run that was the job's own, and that its driver saw.
            advice = replace(advice, outcome=advice.outcome.rescue, settings=(), maps=advice.maps_before)
        self.advice, self.setup = advice, advice.setup
        ended = advice.outcome if advice.outcome and (advice.outcome.counters or advice.outcome.failure) else None
        self.outcome = ended or advice.expected or Outcome()
        self.counters = Counter(self.outcome.counters)
        self.about = "" if ended else "about "
        """Goes before a figure, which without a full run is the model's."""
        self.values = self.setup.values | {change.name: change.after for change in advice.settings if ended}
        usable = {name: value for name, value in self.values.items() if not ranges.fault(name, value)}
        self.job = Job(values=usable, chosen=frozenset(self.setup.chosen), final=frozenset(), splits=(), block_bytes=0)
        self.maps = (ended.maps if ended else None) or advice.maps_before
        self.in_containers = bool(self.values) and not self.job.is_local and not self.outcome.uber

    def tasks(self) -> Iterator[tuple[Task, Tasks]]:
        if self.outcome.map_tasks:
            yield "map", self.outcome.map_tasks
        if self.outcome.reduce_tasks:
            yield "reduce", self.outcome.reduce_tasks

    def sized(self, task: Task, container_mb: float, new_heap_mb: float | None = None) -> dict[str, object]:
        """The settings for a container of at least that size. A heap that was set by hand does not follow by itself."""
        container_mb = math.ceil(container_mb / 512) * 512
        values: dict[str, object] = {f"mapreduce.{task}.memory.mb": container_mb}
        if overruling := self.job.memory_resource_key(task):
            values[overruling] = container_mb
        options = self.job.text(self.job.options_key(task))
        if new_heap_mb or heap_mb(options):
            others = [option for option in options.split() if not option.startswith("-Xmx")]
            heap = f"-Xmx{round(new_heap_mb or container_mb * 0.8)}m"
            values[f"mapreduce.{task}.java.opts"] = " ".join([*others, heap])
        return values
