"""Hadoop streaming: tasks pipe their records through commands. What those do is for the proof to judge."""

import re
from collections.abc import Collection
from urllib.parse import unquote_plus

from mradvisor.engines.engine import Engine
from mradvisor.model import classes
from mradvisor.model.job import Job, Task

# StreamJob stores each command URL-encoded.
COMMANDS = {role: f"stream.{role}.streamprocessor" for role in ("map", "combine", "reduce")}
# StreamJob sets this for every job, even one whose mapper and reducer are Java classes.
INPUTS = "stream.numinputspecs"
SUBMITTING_CALL = "org.apache.hadoop.streaming.StreamJob.submitAndMonitorJob"
# Hadoop names a job that has no name after its jar.
PACKAGED_NAME = re.compile(r"(streamjob\d*|hadoop-streaming.*)\.jar")
SCRIPT_NAME = re.compile(r".*\.(py|sh|pl|rb|r|awk|js|php|lua)", re.IGNORECASE)


def _program(command: str) -> str:
    names = [word.strip("'\"").rpartition("/")[2] for word in command.split()] or [""]
    return next(filter(SCRIPT_NAME.fullmatch, names[:3]), names[0])


class Streaming(Engine):
    name, title = "streaming", "streaming"
    joining_files = "give -inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat"
    adding_combiner, removing_combiner = "give it as -combiner too", "remove -combiner"

    def recognises(self, job: Job) -> bool:
        return INPUTS in job.values or self.runs_children(job)

    def identifying_settings(self, job: Job) -> dict[str, str]:
        values = super().identifying_settings(job)
        return values | {name: unquote_plus(values[name]) for name in COMMANDS.values() if name in values}

    def job_name(self, job: Job) -> str:
        has_own = job.name and not PACKAGED_NAME.fullmatch(job.name)
        return job.name if has_own else self.name_from_commands(job)

    def name_from_commands(self, job: Job) -> str:
        """Name only scripts and programs, since an argument may be a secret."""
        return " | ".join(map(_program, self.commands(job).values())) or job.name

    def commands(self, job: Job) -> dict[str, str]:
        return {role: unquote_plus(job.text(name)) for role, name in COMMANDS.items() if job.text(name)}

    def runs_children(self, job: Job) -> bool:
        return any(map(job.text, COMMANDS.values()))

    def is_script(self, job: Job, task: Task) -> bool:
        return bool(job.text(COMMANDS[task]))

    def values_for_joined_files(self, split_bytes: int) -> dict[str, object]:
        """Streaming leaves out a line's offset by itself only for TextInputFormat."""
        return super().values_for_joined_files(split_bytes) | {"stream.map.input.ignoreKey": "true"}

    def driver_waits(self, calls: Collection[str], command: str) -> bool:
        """StreamJob waits unless it is given -background. Its options show only if it is the main class."""
        if super().driver_waits(calls, command):
            return True
        is_main_class = SUBMITTING_CALL in calls and all(call.startswith(classes.STOCK_STREAMING) for call in calls)
        return is_main_class and bool(command) and "-background" not in command
