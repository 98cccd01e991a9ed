"""Hadoop streaming: tasks pipe their records through commands. It guarantees nothing of what those do."""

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


class Streaming(Engine):
    name = "streaming"

    def recognises(self, job: Job) -> bool:
        return INPUTS in job.values or self.runs_children(job)

    def identifying_settings(self, job: Job) -> dict[str, str]:
        values = super().identifying_settings(job)
        return values | {name: unquote_plus(values[name]) for name in COMMANDS.values() if name in values}

    def command_words(self, job: Job) -> set[str]:
        commands = (unquote_plus(job.text(name)) for name in COMMANDS.values())
        return {word for command in commands for word in re.findall(r"[^\s'\"]+", command)}

    def runs_children(self, job: Job) -> bool:
        return any(map(job.text, COMMANDS.values()))

    def is_script(self, job: Job, task: Task) -> bool:
        return bool(job.text(COMMANDS[task]))

    def driver_waits(self, calls: Collection[str], command: str) -> bool:
        """StreamJob waits unless it is given -background. Its options show only if it is the main class."""
        if super().driver_waits(calls, command):
            return True
        is_main_class = SUBMITTING_CALL in calls and all(call.startswith(classes.STOCK_STREAMING) for call in calls)
        return is_main_class and bool(command) and "-background" not in command
