"""mradvisor's own cost: each command, on small and on large input."""

import json
import os
import statistics
import time
from pathlib import Path

from benchmarks import crowd, inputs, workloads
from benchmarks.bench import OURS, Bench, with_driver_flags
from benchmarks.results import table
from mradvisor import driver_jvm
from mradvisor.model import settings

COMMANDS = (
    *("--help", "doctor", "runs", "runs --by-job", "report", "report --html out"),
    *("db list", "db show exim", "db annotate exim note", "db export out"),
    *("db check", "db log", "db prune --days 9999"),
)


def _home(bench: Bench, name: str = "home") -> dict[str, str]:
    return {"MRADVISOR_HOME": str(bench.work / name)}


def _medians(bench: Bench, *commands: list, home: str, repeats: int = 7) -> list[float]:
    """In turn, so that a slow moment falls on all of them."""
    times = [[] for _ in commands]
    for _ in range(repeats):
        for own, command in zip(times, commands, strict=True):
            bench.run("rm", "-rf", "out")
            began = time.monotonic()
            bench.run(*command, variables=_home(bench, home))
            own.append(time.monotonic() - began)
    return [statistics.median(each) for each in times]


def _probes(bench: Bench) -> list[list]:
    small = workloads.prepare("wordcount", bench.hadoop, bench.work, 100)
    (large := bench.work / "large").mkdir()
    for number in range(100):
        os.link(Path(small.source, "text-0"), large / str(number))
    (many := bench.work / "many").mkdir()
    inputs.text(many, 100_000, seed=1)
    for number in range(9_999):
        os.link(many / "text-0", many / str(number))
    rows = []
    for label, source in ("100 MB", small.source), ("10 GB", large), ("10,000 files", many):
        began = time.monotonic()
        words = "advise", "--json", "--probe", "always", *small.head, source, "dry"
        advice = bench.run(*OURS, *words, variables=_home(bench))
        probe = json.loads(advice)["jobs"][0]["probe"]
        rows.append([label, f"{probe['seconds']:.1f}", probe["sets"][0]["repeats"], f"{time.monotonic() - began:.1f}"])
    return rows


def report(bench: Bench) -> None:
    job = workloads.prepare("wordcount", bench.hadoop, bench.work, 1)
    bench.run(*OURS, "--probe", "always", "jar", *job.command("first"), variables=_home(bench))
    # The plain job gets the same settings, so that what is left is our own cost.
    flags = bench.run(*OURS, "report", "--flags", variables=_home(bench)).split()
    assert any(settings.PROGRESS_POLL in flag for flag in flags)
    crowd.fill(bench.work / "home", bench.work / "crowded", references=1000, runs=100_000)
    hadoop, rows = with_driver_flags([bench.hadoop], " ".join(driver_jvm.flags({}))), []
    for home in "home", "crowded":
        pairs = {
            "a known job, beyond Hadoop's time": (["jar", *job.command("out")], ["jar", *job.command("out", flags)]),
            "a subcommand that is passed through, likewise": (["classpath"], ["classpath"]),
        }
        found = {}
        for label, (ours, plain) in pairs.items():
            with_us, without = _medians(bench, [*OURS, *ours], [*hadoop, *plain], home=home)
            found[label] = with_us - without
        for words in COMMANDS:
            [found[words]] = _medians(bench, [*OURS, *words.split()], home=home, repeats=3)
        [found["advise, a known job"]] = _medians(bench, [*OURS, "advise", *job.command("out")], home=home, repeats=3)
        rows.append(found)
    headers = ["Command", "a new database", "1,000 references, 100,000 runs"]
    table("Seconds", headers, ([label, *(f"{each[label]:.2f}" for each in rows)] for label in rows[0]))
    table("WordCount's probe", ["Input", "seconds", "repeats", "the whole dry run"], _probes(bench))
