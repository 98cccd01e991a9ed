"""Finds what is wrong with a job. Each finding has its evidence, and a value or a change of code.

One rule a file. The order here is the order in reports.
"""

from collections.abc import Mapping
from types import ModuleType

from mradvisor.findings import (
    cannot_start,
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
    losses,
    options_ignored,
    reducer_single,
    reducers_early,
    repeated_spills,
    settings_dead,
    settings_out_of_range,
    settings_shadowed,
    slow_shuffle,
    task_skew,
    tasks_too_long,
    tasks_too_short,
)
from mradvisor.findings.seen import Found, Loss, Seen
from mradvisor.model.decision import Decision
from mradvisor.model.execution import Execution
from mradvisor.model.job import HIDDEN
from mradvisor.model.report import Finding

RULES = (
    failed_run,
    cannot_start,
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
    reducers_early,
    large_cache,
    settings_shadowed,
    settings_dead,
)


def find(execution: Execution, decision: Decision | None = None) -> tuple[Finding, ...]:
    return of(Seen(execution, decision))


def of(seen: Seen) -> tuple[Finding, ...]:
    return tuple(
        _finding(seen, rule, found)
        for rule in RULES
        for found in rule.find(seen)
        if rule is failed_run or found.loss is None or losses.is_notable(seen, found.loss)
    )


def fatal(execution: Execution, decision: Decision) -> Finding | None:
    """Find a reason that the job, as it is about to be launched, cannot succeed."""
    seen = Seen(execution, decision, is_launching=True)
    rules = cannot_start, settings_out_of_range
    return next((_finding(seen, rule, found) for rule in rules for found in rule.find(seen) if found.is_fatal), None)


def pasteable(seen: Seen, advice: str, advised: Mapping[str, object]) -> tuple[str, dict[str, str]]:
    """Say in words what could not be pasted: options that were not kept, and settings that the site has fixed."""
    values = {name: str(value) for name, value in advised.items()}
    for name, value in list(values.items()):
        if HIDDEN in value:
            del values[name]
            advice += f"; in {name}, keep the other options and end with {value.split()[-1]}"
    if fixed := [name for name in values if name in seen.setup.final]:
        advice += f"; the site marks {', '.join(fixed)} final, so only its administrator can change that"
    return advice, values


def _finding(seen: Seen, rule: ModuleType, found: Found) -> Finding:
    advice, values = pasteable(seen, found.advice, found.values)
    loss = found.loss or Loss()
    return Finding(
        rule=rule.__name__.rpartition(".")[2].replace("_", "-"),
        evidence=found.evidence,
        advice=advice,
        values=values,
        lost_seconds=round(loss.seconds, 1),
        wasted_mb_seconds=round(loss.mb_seconds),
        wasted_core_seconds=round(loss.core_seconds, 1),
    )
