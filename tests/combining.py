"""Runs jobs whose maps read several splits, and compares them with plain Hadoop."""

import re
import sys
from pathlib import Path

from mradvisor.model.settings import COMBINE
from tests.harness import changed

# The real planner, held to a shape, with the real proof unless REFUSED names what to refuse in its place.
PINNED = """
import dataclasses
from mradvisor import __main__, pipeline
from mradvisor.decide import plan
from mradvisor.model.past import Pin
from mradvisor.model.risk import Reach
from mradvisor.model.shape import Shape
from tests.records import refusing

def decide(situation, real=pipeline.decide):
    refused = REFUSED.get(situation.job.name)
    proof = situation.proof if refused is None else refusing(*refused)
    pin = Pin(run="a test", shape=Shape(maps=MAPS, quick_polling=True))
    return real(dataclasses.replace(situation, pin=pin, proof=proof))

plan._reach = lambda situation: (Reach.JVM, None)  # As if the job had been probed.
pipeline.decide = decide
__main__.main()
"""


def pinned(gateway, maps, refused=None):
    gateway.env["PYTHONPATH"] = str(Path(__file__).parents[1])
    script = PINNED.replace("MAPS", str(maps)).replace("REFUSED.", f"{refused or {}}.")
    return [sys.executable, "-P", "-c", script, "--probe", "never"]


def same_as_plain(gateway, launcher, *words):
    def outcome(command):
        code, said, files = gateway.outcome(command, words)
        return code, re.sub(r"^packageJobJar: .*\n", "", said), files  # Streaming names a temporary jar there.

    expected = outcome([gateway.hadoop])
    assert expected[0] == 0, gateway.last.stderr[-3000:]
    assert outcome(launcher) == expected, gateway.last.stderr[-3000:]
    jobs = gateway.report()
    assert [(job["outcome"]["state"], job["outcome"]["not_taken"]) for job in jobs] == [("SUCCEEDED", [])] * len(jobs)
    return jobs


def runners(jobs):
    return {job["name"]: changed(job).get(COMBINE) for job in jobs}


def naming_script(folder, source):
    """Give the words of a streaming job that puts its file's name and length before each line."""
    script = folder / "name.sh"
    script.write_text('#!/bin/sh\nsed "s|^|$mapreduce_map_input_file $mapreduce_map_input_length |"\n')
    script.chmod(0o755)
    vouched = "-Dmradvisor.stateless=true", "-Dmradvisor.reorder=true"
    return *vouched, "-input", source, "-output", "OUT", "-mapper", script, "-reducer", "sort"
