"""Finds what is wrong with a job. Each finding has its evidence, and a value or a change of code.

One rule a file. The order here is the order in reports.
"""

from mradvisor.findings import (
    combiner_missing,
    combiner_useless,
    container_oversized,
    container_undersized,
    failed_run,
    garbage_collection,
    input_small_files,
    input_unsplittable,
    key_skew,
    large_cache,
    options_ignored,
    reducer_single,
    repeated_spills,
    settings_dead,
    settings_out_of_range,
    settings_shadowed,
    slow_shuffle,
    task_skew,
    tasks_too_long,
    tasks_too_short,
)
from mradvisor.findings.seen import Seen
from mradvisor.model.decision import Decision
from mradvisor.model.execution import Execution
from mradvisor.model.report import Finding

RULES = (
    failed_run,
    settings_out_of_range,
    options_ignored,
    key_skew,
    task_skew,
    reducer_single,
    input_unsplittable,
    input_small_files,
    combiner_missing,
    combiner_useless,
    repeated_spills,
    garbage_collection,
    container_undersized,
    container_oversized,
    tasks_too_long,
    tasks_too_short,
    slow_shuffle,
    large_cache,
    settings_shadowed,
    settings_dead,
)


def find(execution: Execution, decision: Decision | None = None) -> tuple[Finding, ...]:
    seen = Seen(execution, decision)
    return tuple(
        Finding(
            rule=rule.__name__.rpartition(".")[2].replace("_", "-"),
            evidence=found.evidence,
            advice=found.advice,
            values={name: str(value) for name, value in found.values.items()},
        )
        for rule in RULES
        for found in rule.find(seen)
    )
