"""The settings that mradvisor is measured against."""

import os
from typing import NamedTuple

from benchmarks.cases import Case
from benchmarks.where import Where
from mradvisor import driver_jvm
from mradvisor.decide import cost, jvm_options
from mradvisor.decide.rules import file_close
from mradvisor.decide.situation import LARGE_IO_BUFFER_BYTES
from mradvisor.model import settings
from mradvisor.model.footprint import YOUNG_MB

CORES = os.cpu_count() or 1
NAMES = "stock", "guide", "rules", "site"
# Apache's cluster-setup guide, with reducers by its tutorial's rule.
GUIDE = {
    settings.MAP_MB: 1536,
    settings.MAP_OPTIONS: "-Xmx1024m",
    settings.REDUCE_MB: 3072,
    settings.REDUCE_OPTIONS: "-Xmx2560m",
    settings.SORT_MB: 512,
    settings.SORT_FACTOR: 100,
    settings.PARALLEL_COPIES: 50,
    settings.REDUCERS: 2,
}
# A blend of Ambari's, EMR's and Cloudera's rules. Its sizes follow the node.
RULES = {
    settings.SORT_FACTOR: 100,
    settings.COMPRESS: "true",
    settings.CODEC: "org.apache.hadoop.io.compress.SnappyCodec",
    settings.PARALLEL_COPIES: 30,
    settings.SLOW_START: 0.8,
    **dict.fromkeys(settings.SPECULATION, "false"),
}
RULES_ON_WORKERS = {settings.MAP_MB: 2048, settings.REDUCE_MB: 2048, settings.SORT_MB: 700}
RULES_ON_ONE_MACHINE = {settings.MAP_MB: 3072, settings.REDUCE_MB: 3072, settings.SORT_MB: 1024, settings.REDUCERS: 2}
TASK_FLAGS = jvm_options.SERIAL, f"-Xmn{YOUNG_MB}m", jvm_options.HUGE_PAGES, *jvm_options.LATE_OPTIMIZER
# One tuned site file has the rules, and each setting of ours that needs no knowledge of the job.
FOR_ANY_JOB = {
    settings.PROGRESS_POLL: cost.QUICK_POLL_MS,
    settings.COMPLETION_POLL: cost.QUICK_POLL_MS,
    settings.HEARTBEAT: cost.QUICK_HEARTBEAT_MS,
    settings.CLOSE_DELAY: file_close.QUICK_MS,
    settings.CLOSE_RETRIES: 9,  # As long in all as Hadoop's five, which begin at 400 ms.
    settings.IO_BUFFER: LARGE_IO_BUFFER_BYTES,
    **dict.fromkeys(settings.TASK_OPTIONS.values(), " ".join(TASK_FLAGS)),
    settings.MASTER_OPTIONS: f"-Xmx{settings.PLAIN_MASTER_HEAP_MB}m {jvm_options.QUICK_COMPILER} {jvm_options.SERIAL}",
}
LOCAL_THREADS = {settings.LOCAL_THREADS: CORES, settings.LOCAL_REDUCE_THREADS: CORES}


class Given(NamedTuple):
    """What a plain `hadoop jar` is given."""

    values: dict[str, str]
    driver_flags: str = ""


def usual(where: Where) -> tuple[str, ...]:
    """The guide's sizes are for a node of 8 GB."""
    return tuple(name for name in NAMES if name != "guide" or not where.workers)


def given(name: str, case: Case, where: Where) -> Given:
    if name == "stock":
        return Given({})
    values = dict(GUIDE if name == "guide" else _rules(where))
    if name == "site":
        values |= FOR_ANY_JOB
    if where.is_local:
        values |= LOCAL_THREADS
    if not case.takes_reducers:
        del values[settings.REDUCERS]
    flags = driver_jvm.flags({}) if name == "site" else []
    return Given({key: str(value) for key, value in values.items()}, " ".join(flags))


def _rules(where: Where) -> dict:
    if where.workers:
        return RULES | RULES_ON_WORKERS | {settings.REDUCERS: where.workers}
    return RULES | RULES_ON_ONE_MACHINE
