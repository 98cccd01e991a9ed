"""What an engine says of its jobs. Each answer here is right for a driver that a person wrote."""

import math
import shlex
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar

from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.execution import Execution
from mradvisor.model.job import Job, Task
from mradvisor.model.plan import Change
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import Objection
from mradvisor.model.trail import Trail

# Each of these returns only when the job has ended.
WAITING_CALLS = "org.apache.hadoop.mapreduce.Job.waitForCompletion", "org.apache.hadoop.mapred.JobClient.runJob"
# It submits its jobs, and polls until all have ended.
JOB_CONTROL = "org.apache.hadoop.mapreduce.lib.jobcontrol.JobControl.run"


class Engine(ABC):
    name: ClassVar[str]
    """It is stored with each job."""
    title: ClassVar[str]
    """As its users write it."""
    trails: ClassVar[Mapping[str, Trail]] = {}
    """What to look up in the driver. The job has each one's ends in `seen`, unless it could not be followed."""
    unprobed: ClassVar[Objection | None] = None
    """Why none of its jobs is probed."""
    has_own_terms: ClassVar[bool] = False
    """Whether its users give settings otherwise than by -D."""
    runs_scripts_of_jobs: ClassVar[bool] = False
    """Whether its settings hold for all the jobs of a script or a query, and its plan names each job's output."""
    slowness: ClassVar[float] = 1
    """How many times as long its tasks take over a byte as a quick job in plain Java does."""
    staged_scripts: ClassVar[tuple[str, ...]] = ()
    """The scripts that it writes anew for each run, and that are no part of a job's identity."""
    joining_files: ClassVar[str] = (
        "call job.setInputFormatClass(CombineTextInputFormat.class), if the mapper does not ask for its file"
    )
    """How its users give several small files to one map."""
    adding_combiner: ClassVar[str | None] = "call job.setCombinerClass(…) with it"
    removing_combiner: ClassVar[str | None] = "remove job.setCombinerClass(…)"
    """None where that is not the user's choice."""

    @abstractmethod
    def recognises(self, job: Job) -> bool: ...

    def job_name(self, job: Job) -> str:
        """Give the name that reports and listings show."""
        return job.name

    def chosen(self, job: Job) -> frozenset[str]:
        """Name the settings that the user chose. They are never tuned, and they are part of the job's identity."""
        return job.chosen

    def identifying_settings(self, job: Job) -> dict[str, str]:
        """Give the settings that tell this job from another. The fingerprint takes paths and dates out of them."""
        return {name: job.values[name] for name in job.chosen}

    def recurring_marks(self, job: Job) -> tuple[str, ...]:
        """Give what tells this job from another, as far as its history shows it. Dates and ids are taken out."""
        return self.job_name(job), job.role("mapper"), job.role("reducer"), *self.commands(job).values()

    def without_values(self, name: str) -> str:
        """Take any data that the engine puts into a job's name out of it."""
        return name

    def commands(self, job: Job) -> dict[str, str]:
        """Give the command that records are piped through, for each of map, combine and reduce that has one."""
        return {}

    def input_bytes(self, job: Job) -> int:
        """Say how much data the job reads."""
        return job.split_bytes

    def input_folders(self, job: Job) -> tuple[str, ...]:
        """Name what the job reads, beside what Hadoop's own settings name."""
        return ()

    def output_folders(self, job: Job) -> tuple[str, ...]:
        """Name the folders that hold all that the job's tasks write. Name none if that is not known to be files."""
        return (job.text(settings.OUTPUT),) if job.writes_files else ()

    def mark_bytes(self, job: Job) -> int:
        """Give the length of the random mark that each output file begins with and repeats, or 0."""
        return 0

    def runs_children(self, job: Job) -> bool:
        """Say whether some task starts a process, which then shares its container."""
        return False

    def is_script(self, job: Job, task: Task) -> bool:
        """Say whether the task's JVM only passes records on, and holds none of the job's objects."""
        return False

    def probe_seconds(self, job: Job) -> float:
        """Say about how long a probe takes. Scripts are started for each of its tasks."""
        return 11.0 if self.runs_children(job) else 7.0

    def guaranteed(self, job: Job) -> Proof | None:
        """Say what the engine itself guarantees, in place of a proof. With None, the job's code is proved."""
        return None

    def driver_waits(self, calls: Collection[str], command: str) -> bool:
        """Say whether the driver follows the job to its end.

        `calls` are the "class.method" names on the submitting thread's stack. `command` is the JVM's main class with
        its arguments, and is empty if that is not known.
        """
        return any(call in calls for call in (*WAITING_CALLS, JOB_CONTROL))

    def split_sizes(self, job: Job, maps: int) -> dict[str, str]:
        """Give settings with which its own format makes about so many splits, if the job's plan suits any."""
        return {}

    def most_reducers(self, job: Job) -> int:
        """Say how many reducers are worth having, if the job's plan is made for any number. Otherwise give 0."""
        return 0

    def own_changes(self, job: Job, cluster: Cluster, threads: int) -> Iterator[Change]:
        """Advise on the engine's own settings, which have acted by the time that we see the job.

        `threads` is how many tasks the job can keep busy at once.
        """
        return iter(())

    def values_for_splits(self, execution: Execution, split_bytes: int, *, are_smaller: bool) -> dict[str, object]:
        """Give the settings for splits of that size, or none if no setting is known to act on the job's input."""
        splitting, job = execution.setup.splitting, execution.as_job(tuned=False)
        if splitting == "combined":
            return {settings.MAX_SPLIT: split_bytes}
        if splitting == "other" or (are_smaller and splitting != "sized"):
            return {}
        if not are_smaller:
            is_capped = job.number_or(settings.MAX_SPLIT, math.inf) < split_bytes
            return {settings.MIN_SPLIT: split_bytes} | ({settings.MAX_SPLIT: split_bytes} if is_capped else {})
        values: dict[str, object] = {settings.MAX_SPLIT: split_bytes}
        if job.text(settings.NEW_API) == "false":
            values = {settings.MAPS_HINT: math.ceil(execution.input_bytes / split_bytes)}
        return values | ({settings.MIN_SPLIT: 1} if job.number(settings.MIN_SPLIT) > split_bytes else {})

    def values_for_joined_files(self, split_bytes: int) -> dict[str, object]:
        """Give the settings that go with `joining_files`."""
        return {settings.MAX_SPLIT: split_bytes}

    def values_for_reducers(self, execution: Execution, count: int) -> dict[str, object]:
        return {settings.REDUCERS: count}

    def advice(self, values: Mapping[str, str]) -> str:
        """Write settings as the engine's users give them."""
        return as_flags(values)


def as_flags(values: Mapping[str, str]) -> str:
    return shlex.join(f"-D{name}={value}" for name, value in values.items())
