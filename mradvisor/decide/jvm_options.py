"""Adds flags to a JVM's options without losing, contradicting or disclosing those that are there."""

import re

from mradvisor.decide import surroundings
from mradvisor.model import settings
from mradvisor.model.job import HARMLESS_OPTION, Job

# Each is valid on every Java from 8.
SERIAL, QUICK_COMPILER, HUGE_PAGES = "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+UseTransparentHugePages"
# Fifteen times HotSpot's own. Code that only starts a JVM then never reaches the optimizing compiler, while a task's
# loops still do within a second. Measured from 5 to 200 times: it saves 1 to 3 s of CPU in each JVM.
LATE_OPTIMIZER = [
    f"-XX:Tier4{name}Threshold={15 * count}"
    for name, count in {"Invocation": 5000, "MinInvocation": 600, "Compile": 15000, "BackEdge": 40000}.items()
]
# Two collectors, or a young generation that another option contradicts, stop a JVM from starting.
COLLECTOR = re.compile(r"-XX:[+-](Use\w+GC|AggressiveHeap)\b|-Xmn|-XX:\w*(New(Size|Ratio)|G1|CMS)|-Xgc")
COMPILER = re.compile(r"Tiered|-XX:Tier\d|CompileThreshold|-Xint|-Xcomp|JVMCI")


def may_choose(options: str, what: re.Pattern[str]) -> bool:
    """Tell whether the options make that choice, or hold some that only the worker can read."""
    return bool(what.search(options) or surroundings.UNSEEN.search(options))


def extended(job: Job, key: str, source: str, flags: list[str]) -> str:
    """The options in `source`, then the flags. Options can hold a password, so unknown ones go in by reference."""
    own = job.text(source)
    if not all(map(HARMLESS_OPTION.fullmatch, own.split())):
        own = f"${{{settings.BEFORE if source == key else ''}{source}}}"
    return " ".join([own, *flags]).strip()
