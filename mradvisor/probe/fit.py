"""Fits data-flow ratios and unit costs to laps of small and large maps."""

import math
from collections.abc import Callable

import numpy as np

from mradvisor.model.profile import Costs, Flow
from mradvisor.probe.laps import Lap

# A reducer that got so few records, and took no longer than an empty task may, has not shown what one costs.
FEW_RECORDS, TASK_SECONDS, USUAL_RECORD_SECONDS = 1000, 0.03, 2e-6


def _spills(lap: Lap) -> int:
    return max(1, len(lap.report.spills))


def _records_per_spill(lap: Lap) -> float:
    return max(1.0, sum(spill.records for spill in lap.report.spills) / _spills(lap))


def _comparisons_per_spill(lap: Lap) -> float:
    records = _records_per_spill(lap)
    return records * math.log2(1 + records)


def _seconds_per_map(lap: Lap) -> float:
    """Give a map's time less its spills'. Those partly overlap it, so a tenth is always left."""
    return max(0.1 * lap.map_seconds, lap.map_seconds - lap.spill_seconds) / lap.maps


def _combined_share(lap: Lap) -> float:
    return lap.counters["COMBINE_OUTPUT_RECORDS"] / (lap.counters["COMBINE_INPUT_RECORDS"] or math.inf) or 1.0


def flow(spread: Lap, medium: Lap, large: Lap) -> Flow:
    """Fit the data flow. `spread` samples several places; `medium` and `large` are one map of two sizes."""
    records = spread.counters["MAP_OUTPUT_RECORDS"]
    lower = medium if _records_per_spill(large) > 1.5 * _records_per_spill(medium) else spread
    growth = _records_per_spill(large) / _records_per_spill(lower)
    slope = math.log(_combined_share(large) / _combined_share(lower)) / math.log(growth) if growth > 1.5 else 0
    return Flow(
        records_per_byte=records / spread.file_bytes,
        record_bytes=spread.counters["MAP_OUTPUT_BYTES"] / max(1, records),
        output_per_byte=spread.output_bytes / spread.file_bytes,
        spill_records=_records_per_spill(large),
        combined_share=_combined_share(large),
        combine_exponent=float(np.clip(1 + slope, 0, 1)),
    )


def _lowest_decile(values: list[float]) -> float:
    """Interpolate it. np.quantile and np.median import numpy.ma, a megabyte that the advisor would then hold."""
    return float(np.interp(0.1, np.linspace(0, 1, len(values)), sorted(values)))


def costs(small: list[Lap], medium: list[Lap]) -> Costs:
    """Fit each cost to the second best of its repeats: the compiler and a shared machine only ever add time."""

    def line(seconds: Callable[[Lap], float], amount: Callable[[Lap], float]) -> tuple[float, float]:
        """Give the fixed part and the cost of a unit. With one size only, or only noise, all of it is by the unit."""
        low, high = (_lowest_decile([seconds(lap) for lap in laps]) for laps in (small, medium))
        less, more = amount(small[0]), amount(medium[0])
        if more < 1.5 * less or more < 1:
            return 0.0, high / max(1.0, more)
        slope = float(np.clip((high - low) / (more - less), 0.1 * high / more, high / more))
        return high - slope * more, slope

    task, map_per_byte = line(_seconds_per_map, lambda lap: lap.file_bytes / lap.maps)
    _, sort_per_comparison = line(lambda lap: lap.sort_seconds / _spills(lap), _comparisons_per_spill)
    _, spill_per_record = line(lambda lap: (lap.spill_seconds - lap.sort_seconds) / _spills(lap), _records_per_spill)
    _, reduce_per_record = line(lambda lap: lap.reduce_seconds, lambda lap: lap.counters["REDUCE_INPUT_RECORDS"])
    if medium[0].counters["REDUCE_INPUT_RECORDS"] < FEW_RECORDS and medium[-1].reduce_seconds < TASK_SECONDS:
        reduce_per_record = min(reduce_per_record, USUAL_RECORD_SECONDS)
    return Costs(
        task=task,
        map_per_byte=map_per_byte,
        sort_per_comparison=sort_per_comparison,
        spill_per_record=spill_per_record,
        reduce_per_record=reduce_per_record,
    )
