"""What an engine says of its jobs. Each answer here is right for a driver that a person wrote."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar

from mradvisor.model.job import Job, Task
from mradvisor.model.proof import Proof

# Each of these returns only when the job has ended.
WAITING_CALLS = "org.apache.hadoop.mapreduce.Job.waitForCompletion", "org.apache.hadoop.mapred.JobClient.runJob"
# It submits its jobs, and polls until all have ended.
JOB_CONTROL = "org.apache.hadoop.mapreduce.lib.jobcontrol.JobControl.run"


class Engine(ABC):
    name: ClassVar[str]
    """It is stored with each job."""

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

    def command_words(self, job: Job) -> set[str]:
        """Give the words of the commands that tasks run. A script that one names is part of the job's identity."""
        return set()

    def input_bytes(self, job: Job) -> int:
        """Say how much data the job reads."""
        return job.split_bytes

    def runs_children(self, job: Job) -> bool:
        """Say whether some task starts a process, which then shares its container."""
        return False

    def is_script(self, job: Job, task: Task) -> bool:
        """Say whether the task's JVM only passes records on, and holds none of the job's objects."""
        return False

    def guaranteed(self, job: Job, of_code: Proof) -> Proof:
        """Amend the proof of the job's bytecode by what the engine itself guarantees about splits and order."""
        return of_code

    def driver_waits(self, calls: Collection[str], command: str) -> bool:
        """Say whether the driver follows the job to its end.

        `calls` are the "class.method" names on the submitting thread's stack. `command` is the JVM's main class with
        its arguments, and is empty if that is not known.
        """
        return any(call in calls for call in (*WAITING_CALLS, JOB_CONTROL))

    def advice(self, values: Mapping[str, str]) -> str:
        """Write settings as the engine's users give them."""
        return shlex.join(f"-D{name}={value}" for name, value in values.items())
