"""What every rule reads, whether the job was launched by us, read from its history, or only probed."""

import copy
import functools
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor import engines
from mradvisor.model import skew, usage
from mradvisor.model.decision import Decision
from mradvisor.model.execution import Execution
from mradvisor.model.job import Jvm, Task
from mradvisor.model.outcome import Outcome, Tasks
from mradvisor.model.shape import UNTUNED

# Below this, a phase is too short for its shape to matter.
NOTABLE_SECONDS = 20


class Loss(NamedTuple):
    """What one run loses to a fault."""

    seconds: float = 0.0
    mb_seconds: float = 0.0
    core_seconds: float = 0.0


class Found(NamedTuple):
    evidence: str
    advice: str
    values: Mapping[str, object] = {}
    loss: Loss | None = None
    """With one, the finding is raised only if that is a notable share of the run. Without, it always is."""
    is_fatal: bool = False
    """Whether the job cannot succeed with it."""


class Seen:
    def __init__(self, execution: Execution, decision: Decision | None, *, is_launching: bool = False) -> None:
        self.execution, self.decision, self.setup = execution, decision, execution.setup
        self.engine = engines.named(execution.engine)
        # A rescue is the submission that was the job's own, and that its driver saw.
        last = execution.rescue or execution.outcome
        ended = last if last and (last.counters or last.failure or last.state in ("FAILED", "KILLED")) else None
        expected = decision.plan.expected if decision else None
        self.outcome = ended or expected or Outcome()
        self.counters = Counter(self.outcome.counters)
        self.about = "" if ended else "about "
        """Goes before a figure, which without a full run is the model's."""
        is_tuned = is_launching or bool(ended and not execution.rescue)
        self.changed = execution.changed if is_tuned else {}
        self.values = execution.values(tuned=is_tuned)
        self.job = execution.as_job(tuned=is_tuned)
        self.maps = (ended.maps if ended else None) or execution.maps
        self.in_containers = bool(self.values) and not self.job.is_local and not self.outcome.uber
        self.kinds: tuple[Task, ...] = ("map", "reduce") if execution.reducers else ("map",)
        self.cluster = decision.cluster if decision else None
        planned = decision.plan if decision else execution.note
        self.shape = (planned.shape if planned and is_tuned else None) or UNTUNED
        """Of the plan that the figures come from."""
        self.seconds = max(0.0, (self.outcome.seconds or 0) - self.outcome.waited_seconds)
        """The job's, less any wait in a queue. 0 if they are not known."""

    @functools.cached_property
    def used(self) -> usage.Usage:
        return usage.Usage(0, 0) if self.job.is_local else usage.of_submission(self.outcome, self.job)

    def with_values(self, values: Mapping[str, object]) -> Seen:
        """Give the job as it would be with part of a cure, to work out the rest."""
        cured = copy.copy(self)
        cured.job = replace(self.job, values=self.job.values | {name: str(value) for name, value in values.items()})
        return cured

    def granted_mb(self, jvm: Jvm) -> int:
        """Give the container's real size, which is more than was asked for where the scheduler rounds up."""
        failure = self.outcome.failure
        if self.cluster and not (failure and failure.granted_mb) and not self.counters["MB_MILLIS_MAPS"]:
            return self.cluster.rounded_mb(self.job.container_mb(jvm))
        return usage.granted_mb(self.outcome, self.job, jvm)

    @property
    def hottest_key_share(self) -> float:
        sampled_share = self.decision.probe.hottest_key_share if self.decision else 0.0
        reducers, records = self.outcome.reduce_tasks, self.counters["REDUCE_INPUT_RECORDS"]
        return skew.in_run(reducers, records, sampled_share, by_ranges=bool(self.shape.key_ranges))

    def count_is_ours(self, task: Task) -> bool:
        """Tell whether the plan chose how many such tasks ran. Advice to set that would only stop the tuning."""
        return bool(self.shape.maps if task == "map" else self.shape.key_ranges)

    def for_reducers(self, count: int) -> dict[str, object]:
        return self.engine.values_for_reducers(self.execution, count)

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

    def of_kind(self, task: Task) -> Tasks | None:
        return self.outcome.map_tasks if task == "map" else self.outcome.reduce_tasks
