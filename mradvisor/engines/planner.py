"""What Pig and Hive have in common: each compiles a script into jobs, whose tasks interpret a plan of operators."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import ClassVar

from mradvisor.engines.engine import Engine
from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.execution import Execution
from mradvisor.model.job import Job
from mradvisor.model.plan import Change
from mradvisor.model.proof import Aspect, Proof, Refusal, Word
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.risk import Kind
from mradvisor.model.units import plural

QUICK_POLL_MS = 100
# A task with less to read than this spends most of its time on starting.
LEAST_TASK_BYTES = 32 * MB
# With less than this, not even a cost model that knows the job is asked.
FEWEST_TASK_BYTES = 2 * MB
MOST_MAP_BYTES = 1024 * MB
# A stage's size is left alone if it is within this factor of the advised one.
NEAR = 1.2
# A date, an hour or a limit that a script is given: '2027-01-08', "03", >= 20270108
PARAMETER = re.compile(r"""(['"])[\d\s:./T-]+\1|(?<=[=<>])\s*\d+\b|\bbetween \d+ and \d+""")


def plain_text(script: str) -> str:
    """Take out of a script what differs between two runs of it: comments, spacing, capitals and parameters."""
    without_comments = re.sub(r"(?m)^\s*--.*", "", script)
    return PARAMETER.sub("?", " ".join(without_comments.lower().split()))


class Planner(Engine):
    has_own_terms = True
    runs_scripts_of_jobs = True
    slowness = 6
    joining_files = "let each map read more of them"
    adding_combiner = removing_combiner = None
    polling: ClassVar[tuple[str, int]]
    """The setting for how long it sleeps between two looks at a job, and its default in milliseconds."""
    map_bytes: ClassVar[str]
    reducer_bytes: ClassVar[str]
    """The settings by which it sizes a stage."""
    joining: ClassVar[Mapping[str, str]]
    """The settings with which it gives several files to one map."""
    split_slack: ClassVar[float]
    """Above 1 if a split stays under the size that is set, and below 1 if it is filled until it reaches that."""

    @abstractmethod
    def stage(self, job: Job) -> Mapping[str, str]:
        """Give the script, and what tells this job from the script's others."""

    @abstractmethod
    def is_estimated(self, job: Job) -> bool:
        """Say whether the number of reducers is the engine's own estimate."""

    @abstractmethod
    def is_plain(self, job: Job) -> bool:
        """Say whether the stage reads files, and only filters, projects, groups and joins their rows.

        A limit, a rank, a sample or a total order gives other rows when the stage has other tasks.
        """

    def split_sizes(self, job: Job, maps: int) -> dict[str, str]:
        maps = min(maps, job.split_bytes // FEWEST_TASK_BYTES)
        if not maps or not self.is_plain(job):
            return {}
        return {self.map_bytes: str(min(MOST_MAP_BYTES, round(job.split_bytes / maps * self.split_slack)))}

    def values_for_splits(self, execution: Execution, split_bytes: int, *, are_smaller: bool) -> dict[str, object]:
        if are_smaller and execution.setup.splitting == "whole":
            return {}
        # Pig joins the splits that the loader's format has cut, so smaller ones take that format's setting too.
        return {self.map_bytes: split_bytes} | ({settings.MAX_SPLIT: split_bytes} if are_smaller else {})

    def values_for_joined_files(self, split_bytes: int) -> dict[str, object]:
        return {self.map_bytes: split_bytes, **self.joining}

    def most_reducers(self, job: Job) -> int:
        is_free = job.reducers and self.is_estimated(job) and self.is_plain(job)
        return max(1, job.split_bytes // FEWEST_TASK_BYTES) if is_free else 0

    def fixed_reducers(self, job: Job, chosen: frozenset[str]) -> frozenset[str]:
        """Count the number of reducers as chosen, unless the plan suits any."""
        if self.most_reducers(job):
            return chosen - {settings.REDUCERS}
        return chosen | ({settings.REDUCERS} & job.values.keys())

    def identifying_settings(self, job: Job) -> dict[str, str]:
        return {**self.stage(job), settings.STATELESS: job.text(settings.STATELESS)}

    def probe_seconds(self, job: Job) -> float:
        return 14.0

    def guaranteed(self, job: Job) -> Proof:
        """No proof follows an interpreter. Both engines run tasks in turn in one JVM, but a user's function may not."""

        def refusal(detail: str, word: Word | None = None, *, needs_trial: bool = False) -> tuple[Refusal, ...]:
            objection = Objection(why=Why.OPAQUE, detail=detail)
            return (Refusal(objection=objection, lifted_by=word, needs_trial=needs_trial),)

        own_tasks: tuple[Aspect, ...] = "splits", "files", "turns", "ranges", "threads"
        refusals = dict.fromkeys(own_tasks, refusal(f"{self.title}'s plan is made for the tasks that it has chosen"))
        refusals["uber"] = refusal(f"a function in {self.title}'s plan may keep state in its JVM", Word.STATELESS)
        if job.reducers:
            detail = f"{self.title}'s plan may show the order of a group's rows"
            refusals["order"] = refusal(detail, Word.REORDER, needs_trial=bool(job.role("combiner")))
        if job.is_local:
            refusals["rerun"] = refusal(f"{self.title}'s tasks leave state in the driver's JVM")
        holding = f"{self.title} fills its tables and bags by the size of the heap"
        return Proof(
            refusals=refusals,
            growth=Objection(why=Why.OPAQUE, detail=holding),
            settings_read=(settings.MAP_MB, settings.REDUCE_MB),
        )

    def own_changes(self, job: Job, cluster: Cluster, threads: int) -> Iterator[Change]:
        name, usual_ms = self.polling
        if job.text(name) in ("", str(usual_ms)):
            reason = f"{self.title} looks at a job only every {usual_ms // 1000} s, and loses half of that at its end"
            yield change(job, name, QUICK_POLL_MS, reason)
        if not cluster.is_local:
            yield from self._sizes(job, threads)

    def _sizes(self, job: Job, threads: int) -> Iterator[Change]:
        tasks = min(threads, job.split_bytes // LEAST_TASK_BYTES)
        if tasks < 1:
            return
        share_bytes = math.ceil(job.split_bytes / tasks / MB) * MB
        cores = plural(threads, "core")
        map_bytes = min(share_bytes, MOST_MAP_BYTES)
        maps = math.ceil(job.split_bytes / map_bytes)
        if not 1 / NEAR < maps / len(job.splits) < NEAR:
            reason = f"about {plural(maps, 'map')} in place of {len(job.splits):,}, for {cores}"
            yield change(job, self.map_bytes, map_bytes, reason, Kind.RESHAPING if job.reducers else Kind.LAYOUT)
        if job.reducers and self.is_estimated(job) and tasks > NEAR * job.reducers:
            reason = f"about {plural(tasks, 'reducer')} in place of {job.reducers:,}, for {cores}"
            yield change(job, self.reducer_bytes, share_bytes, reason, Kind.LAYOUT)


def change(job: Job, name: str, value: object, reason: str, kind: Kind = Kind.NEUTRAL) -> Change:
    return Change(name=name, before=job.values.get(name), after=str(value), reason=reason, kind=kind)
