"""What every rule reads, whether the job was launched by us, read from its history, or only probed."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mradvisor.model import settings, skew
from mradvisor.model.decision import Decision
from mradvisor.model.execution import Execution
from mradvisor.model.job import Jvm, Task, heap_mb
from mradvisor.model.outcome import Outcome, Tasks
from mradvisor.model.shape import UNTUNED

# Below this, a phase is too short for its shape to matter.
NOTABLE_SECONDS = 20
# Of a container, in the sizes that we advise.
HEAP_SHARE = settings.default(settings.HEAP_SHARE)


class Found(NamedTuple):
    evidence: str
    advice: str
    values: Mapping[str, object] = {}


class Seen:
    def __init__(self, execution: Execution, decision: Decision | None) -> None:
        self.execution, self.decision, self.setup = execution, decision, execution.setup
        # A rescue is the submission that was the job's own, and that its driver saw.
        last = execution.rescue or execution.outcome
        ended = last if last and (last.counters or last.failure) else None
        expected = decision.plan.expected if decision else None
        self.outcome = ended or expected or Outcome()
        self.counters = Counter(self.outcome.counters)
        self.about = "" if ended else "about "
        """Goes before a figure, which without a full run is the model's."""
        is_tuned = bool(ended and not execution.rescue)
        self.changed = execution.changed if is_tuned else {}
        self.values = execution.values(tuned=is_tuned)
        self.job = execution.as_job(tuned=is_tuned)
        self.maps = (ended.maps if ended else None) or execution.maps
        self.in_containers = bool(self.values) and not self.job.is_local and not self.outcome.uber
        self.shape = (decision.plan.shape if decision and is_tuned else None) or UNTUNED
        """Of the plan that the figures come from."""

    @property
    def hottest_key_share(self) -> float:
        sampled_share = self.decision.probe.hottest_key_share if self.decision else 0.0
        reducers, records = self.outcome.reduce_tasks, self.counters["REDUCE_INPUT_RECORDS"]
        return skew.in_run(reducers, records, sampled_share, by_ranges=bool(self.shape.key_ranges))

    def count_is_ours(self, task: Task) -> bool:
        """Tell whether the plan chose how many such tasks ran. Advice to set that would only stop the tuning."""
        return bool(self.shape.maps if task == "map" else self.shape.key_ranges)

    def made_smaller(self, jvm: Jvm) -> bool:
        """Tell whether the plan gave that JVM a smaller container than the job's own."""
        return self.job.container_mb(jvm) < self.execution.as_job(tuned=False).container_mb(jvm)

    def tasks_in_containers(self) -> Iterator[tuple[Task, Tasks]]:
        if self.in_containers:
            yield from self.tasks()

    def tasks(self) -> Iterator[tuple[Task, Tasks]]:
        if self.outcome.map_tasks:
            yield "map", self.outcome.map_tasks
        if self.outcome.reduce_tasks:
            yield "reduce", self.outcome.reduce_tasks

    def sized(self, task: Task, container_mb: float, new_heap_mb: float | None = None) -> dict[str, object]:
        """Give the settings for a container of at least that size. A heap that was set by hand is set again."""
        container_mb = math.ceil(container_mb / 512) * 512
        values: dict[str, object] = {settings.TASK_MB[task]: container_mb}
        if overruling := self.job.memory_resource_key(task):
            values[overruling] = container_mb
        options = self.job.text(self.job.options_key(task))
        if new_heap_mb or heap_mb(options):
            others = [option for option in options.split() if not option.startswith("-Xmx")]
            heap = f"-Xmx{round(new_heap_mb or container_mb * HEAP_SHARE)}m"
            values[settings.TASK_OPTIONS[task]] = " ".join([*others, heap])
        return values
