"""Judges generated programs: sets what the proof grants each beside what the oracle saw it notice."""

import functools
import itertools
import math
import os
import subprocess
import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from mradvisor.model.job import Job, Split
from mradvisor.proof.prove import obstacles
from tests.class_path import ClassPath
from tests.generated import layout, oracle, programs

# Order and splits are claimed twice, since local mode runs tasks in one JVM and shows what they print.
CLAIMS = [
    *(("yarn", aspect) for aspect in ("order", "splits", "uber")),
    *(("local", aspect) for aspect in ("order", "splits", "threads")),
]
WORKERS = min(os.cpu_count() or 1, 4)
MOST_IN_BATCH = 650
DEFAULTS = {"hadoop-common": "core-default.xml", "hadoop-mapreduce-client-core": "mapred-default.xml"}


class Refusal(NamedTuple):
    rule: str
    aspects: frozenset[str]
    text: str


class Verdict(NamedTuple):
    """What the oracle and the proof each say of one program."""

    program: programs.Program
    observation: oracle.Observation
    refusals: dict[str, list[Refusal]]
    """By framework."""

    def in_the_way(self, claim, without=None):
        """List what refuses the claim, as if the proof lacked one rule."""
        framework, aspect = claim
        needed = {"order", "splits"} if aspect == "splits" else {aspect}
        return [refusal for refusal in self.refusals[framework] if refusal.aspects & needed and refusal.rule != without]

    def false_grants(self, without=None):
        return [claim for claim in CLAIMS if claim in self.observation.noticed and not self.in_the_way(claim, without)]

    def __str__(self):
        program = self.program
        lines = [f"{program.package}: {program.miss or 'harmless'}, made of {', '.join(program.fragments)}"]
        lines += [f"{' '.join(claim)}: {what}" for claim, what in self.observation.noticed.items()]
        lines += [f"unreached: {branch}" for branch in self.observation.unreached]
        lines += [f"-D{name}={value}" for name, value in program.settings.items()]
        lines += [line for line in layout.laid_out(program.source).splitlines() if not line.startswith("import ")]
        return "\n".join(lines)


def judge_programs(hadoop, count, seed=0):
    class_path = subprocess.run([hadoop, "classpath"], capture_output=True, text=True, check=True).stdout.strip()
    batches = WORKERS * math.ceil(count / WORKERS / MOST_IN_BATCH)
    edges = [count * number // batches for number in range(batches + 1)]
    ranges = [range(start, end) for start, end in itertools.pairwise(edges)]
    work = functools.partial(judge_batch, Path(hadoop).parents[1], class_path, seed)
    # Newer compilers join strings and reach private members in other ways, so the batches take turns.
    in_java_8 = [(number + seed) % 2 == 0 for number in range(batches)]
    with ProcessPoolExecutor(WORKERS) as pool:
        return [verdict for batch in pool.map(work, ranges, in_java_8) for verdict in batch]


def judge_batch(home, class_path, seed, numbers, java_8):
    batch = [programs.generate(number, seed) for number in numbers]
    defaults = default_settings(home)
    with tempfile.TemporaryDirectory() as folder:
        observations = oracle.observe(batch, Path(folder), class_path, java_8=java_8)
        read_classes = ClassPath([Path(folder, "classes")])
        return [
            Verdict(program, observation, refusals_of(program, defaults, read_classes))
            for program, observation in zip(batch, observations, strict=True)
        ]


def default_settings(home):
    """Read Hadoop's defaults, which a submitted job holds beside its driver's settings."""
    values = {}
    for artifact, file in DEFAULTS.items():
        with zipfile.ZipFile(next((home / "lib").glob(f"{artifact}-[0-9]*.jar"))) as jar:
            properties = ElementTree.fromstring(jar.read(file)).findall("property")
        values |= {entry.findtext("name"): entry.findtext("value") for entry in properties if entry.findtext("value")}
    return values


def refusals_of(program, defaults, read_classes):
    settings = oracle.settings_of(program)
    size = oracle.INPUT.stat().st_size
    splits = tuple(Split(str(oracle.INPUT), start, size // 3, True) for start in range(0, size - 2, size // 3))
    refusals = {}
    for framework in "yarn", "local":
        values = defaults | settings | {"mapreduce.framework.name": framework}
        job = Job(values=values, chosen=frozenset(settings), final=frozenset(), splits=splits, block_bytes=size // 3)
        try:
            found = obstacles(job, read_classes)
        except Exception as error:
            error.add_note(layout.laid_out(program.source))
            raise
        refusals[framework] = [Refusal(str(obstacle.rule), obstacle.aspects, str(obstacle)) for obstacle in found]
    return refusals


def harmless_share(verdicts, claim):
    """Give the share of the harmless programs for which the claim is granted."""
    harmless = [verdict for verdict in verdicts if not verdict.program.miss]
    return sum(not verdict.in_the_way(claim) for verdict in harmless) / len(harmless)
