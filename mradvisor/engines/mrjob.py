"""mrjob: a Python class, each step of which is a streaming job that runs the class's own file."""

import json
import re
from collections.abc import Mapping

from mradvisor.engines.streaming import Streaming
from mradvisor.model.job import Job

# /bin/sh -ex setup-wrapper.sh python3 words.py --step-num=0 --mapper
STEP = re.compile(r"(\S+\.py) --step-num=(\d+) --(mapper|combiner|reducer)")


class MrJob(Streaming):
    name, title = "mrjob", "mrjob"
    has_own_terms = True
    staged_scripts = ("setup-wrapper.sh",)
    joining_files = 'set HADOOP_INPUT_FORMAT = "org.apache.hadoop.mapred.lib.CombineTextInputFormat" in its class'
    adding_combiner, removing_combiner = "make it the step's combiner too", "remove the step's combiner"

    def _step(self, job: Job) -> re.Match[str] | None:
        return STEP.search(" ".join(self.commands(job).values()))

    def recognises(self, job: Job) -> bool:
        return bool(self._step(job))

    def name_from_commands(self, job: Job) -> str:
        step = self._step(job)
        assert step
        return f"{step[1]}, step {int(step[2]) + 1}"

    def advice(self, values: Mapping[str, str]) -> str:
        """Write a part of mrjob.conf. A string in JSON is one in YAML too."""
        lines = (f"      {name}: {json.dumps(value)}" for name, value in values.items())
        return "\n".join(["runners:", "  hadoop:", "    jobconf:" if values else "    jobconf: {}", *lines])
