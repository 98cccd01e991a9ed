"""Probe runs of small and large maps in, data-flow ratios and unit costs out."""

import math
from collections.abc import Callable

import numpy as np

from mradvisor.model.profile import Costs, Flow
from mradvisor.probe.runs import Result

# A reducer that got so few records, and took no longer than an empty task may, has not shown what one costs.
FEW_RECORDS, TASK_SECONDS, USUAL_RECORD_SECONDS = 1000, 0.03, 2e-6


def _records_per_spill(run: Result) -> float:
    return max(1.0, run.total("spill.records") / max(1, len(run.reply.all("spill.records"))))


def _combined_share(run: Result) -> float:
    return run.counters["COMBINE_OUTPUT_RECORDS"] / (run.counters["COMBINE_INPUT_RECORDS"] or math.inf) or 1.0


def flow(spread: Result, medium: Result, large: Result) -> Flow:
    """`spread` samples several places in the input; `medium` and `large` are one map of two sizes."""
    records = spread.counters["MAP_OUTPUT_RECORDS"]
    lower = medium if _records_per_spill(large) > 1.5 * _records_per_spill(medium) else spread
    growth = _records_per_spill(large) / _records_per_spill(lower)
    slope = math.log(_combined_share(large) / _combined_share(lower)) / math.log(growth) if growth > 1.5 else 0
    return Flow(
        records_per_byte=records / spread.file_bytes,
        record_bytes=spread.counters["MAP_OUTPUT_BYTES"] / max(1, records),
        output_per_byte=spread.total("file.bytes") / spread.file_bytes,
        spill_records=_records_per_spill(large),
        combined_share=_combined_share(large),
        combine_exponent=float(np.clip(1 + slope, 0, 1)),
    )


def costs(small: list[Result], medium: list[Result]) -> Costs:
    """Each from the second best of its repeats: the compiler and a shared machine only ever add time."""

    def line(seconds: Callable[[Result], float], amount: Callable[[Result], float]) -> tuple[float, float]:
        """The fixed part and the cost of each unit. With one size only, or only noise, all of it is by the unit."""
        low, high = (float(np.quantile([seconds(run) for run in runs], 0.1)) for runs in (small, medium))
        less, more = amount(small[0]), amount(medium[0])
        if more < 1.5 * less or more < 1:
            return 0.0, high / max(1.0, more)
        slope = float(np.clip((high - low) / (more - less), 0.1 * high / more, high / more))
        return high - slope * more, slope

    def spills(run: Result) -> int:
        return max(1, len(run.reply.all("spill.records")))

    task, map_per_byte = line(
        lambda run: (
            max(0.1 * run.seconds("map.nanos"), run.seconds("map.nanos") - run.seconds("spill.nanos")) / run.maps
        ),
        lambda run: run.file_bytes / run.maps,
    )
    _, sort_per_comparison = line(
        lambda run: run.seconds("spill.sort_nanos") / spills(run),
        lambda run: _records_per_spill(run) * math.log2(1 + _records_per_spill(run)),
    )
    _, spill_per_record = line(
        lambda run: (run.seconds("spill.nanos") - run.seconds("spill.sort_nanos")) / spills(run), _records_per_spill
    )
    _, reduce_per_record = line(
        lambda run: run.seconds("reduce.nanos"), lambda run: run.counters["REDUCE_INPUT_RECORDS"]
    )
    if medium[0].counters["REDUCE_INPUT_RECORDS"] < FEW_RECORDS and medium[-1].seconds("reduce.nanos") < TASK_SECONDS:
        reduce_per_record = min(reduce_per_record, USUAL_RECORD_SECONDS)
    return Costs(
        task=task,
        map_per_byte=map_per_byte,
        sort_per_comparison=sort_per_comparison,
        spill_per_record=spill_per_record,
        reduce_per_record=reduce_per_record,
    )
