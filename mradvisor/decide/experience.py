"""Learns from a job's earlier full runs: its real data flow, and which plans proved slower."""

import math
import statistics
from collections.abc import Sequence

from msgspec.structs import replace

from mradvisor.model.past import Past
from mradvisor.model.profile import Costs, Flow, Profile
from mradvisor.model.risk import Reach
from mradvisor.model.shape import UNTUNED, Shape

# Inputs within this factor are as good as the same; within the next, times are compared in proportion.
SAME_INPUT, COMPARABLE_INPUT = 1.1, 2
# One run can be a quarter off by chance. A plan is slower if each of this many runs was, by more than this factor.
PROOF_RUNS, NOISE = 2, 1.15
LATEST = 5
# A job's master, and a task's JVM, take this long whatever the input.
FIXED_JOB_SECONDS, FIXED_TASK_SECONDS = 8.0, 3.0


def good(past: Sequence[Past]) -> list[Past]:
    """Keep those whose time says something of their plan: no kill, failure, retry or preemption."""
    timed = (earlier for earlier in past if earlier.state == "SUCCEEDED" and earlier.seconds)
    return [earlier for earlier in timed if not earlier.disturbed and not earlier.retried]


def _near(past: Sequence[Past], input_bytes: int, factor: float) -> list[Past]:
    return [earlier for earlier in good(past) if 1 / factor <= (earlier.input_bytes + 1) / (input_bytes + 1) <= factor]


def untuned_seconds(past: Sequence[Past], input_bytes: int) -> float | None:
    times = [earlier.seconds or 0 for earlier in _near(past, input_bytes, SAME_INPUT) if earlier.reach <= Reach.POLLING]
    return statistics.median(times[:LATEST]) if times else None


def measures(profile: Profile | None, past: Sequence[Past], input_bytes: int) -> tuple[Flow, Costs] | None:
    """Give the probe's, with the last full run's counts in place of the sample's. With no probe, give that run's."""
    last = next(
        (earlier for earlier in _near(past, input_bytes, 4) if earlier.map_records and earlier.input_bytes), None
    )
    if not last or not last.map_records:
        return (profile.flow, profile.costs) if profile else None
    rate, shuffled = last.map_records / last.input_bytes, last.shuffled_records or 0
    size = (last.map_bytes or 0) / last.map_records
    if profile:
        flow = replace(profile.flow, records_per_byte=rate, record_bytes=size or profile.flow.record_bytes)
        if last.map_tasks and shuffled and flow.combined_share < 1:
            each_map = last.map_records / last.map_tasks.count
            flow = replace(flow, map_records=each_map, map_combined_share=shuffled / last.map_records)
        return flow, profile.costs
    if not last.map_tasks:
        return None
    maps, reducers = (
        max(0.0, tasks.total_seconds - FIXED_TASK_SECONDS * tasks.count) if tasks else 0.0
        for tasks in (last.map_tasks, last.reduce_tasks)
    )
    flow = Flow(
        records_per_byte=rate,
        record_bytes=size,
        output_per_byte=0,
        spill_records=1,
        combined_share=min(1.0, max(1, shuffled) / last.map_records),
        combine_exponent=1,
    )
    return flow, Costs(
        task=0,
        map_per_byte=maps / last.input_bytes,
        sort_per_comparison=0,
        spill_per_record=0,
        reduce_per_record=reducers / max(1, shuffled),
    )


def _kind(shape: Shape) -> Shape:
    """Blur a shape, so that plans which differ only in how they follow the input's size are equal."""
    return replace(
        shape,
        quick_polling=False,
        maps=shape.maps and 1,
        sort_mb=shape.sort_mb and math.ceil(math.log(shape.sort_mb, 4)),
    )


def _times(past: Sequence[Past], input_bytes: int) -> dict[Shape, list[tuple[float, Shape]]]:
    """List the latest runs of each kind of plan: their seconds as if on this input, and their shapes."""
    found: dict[Shape, list[tuple[float, Shape]]] = {}
    for earlier in _near(past, input_bytes, COMPARABLE_INPUT):
        if shape := earlier.shape or (UNTUNED if earlier.reach <= Reach.POLLING else None):
            fixed = min(FIXED_JOB_SECONDS, (earlier.seconds or 0) / 2)
            seconds = fixed + ((earlier.seconds or 0) - fixed) * (input_bytes + 1) / (earlier.input_bytes + 1)
            found.setdefault(_kind(shape), []).append((seconds, shape))
    return {kind: runs[:LATEST] for kind, runs in found.items()}


def faster_than(shape: Shape, past: Sequence[Past], input_bytes: int) -> tuple[Shape, float, float] | None:
    """Find an earlier plan that this one proved slower than, with that plan's seconds and this one's best."""
    times = _times(past, input_bytes)
    own = times.pop(_kind(shape), [])
    if len(own) < PROOF_RUNS or not times:
        return None
    medians = {runs[0][1]: statistics.median(seconds for seconds, _ in runs) for runs in times.values()}
    other, best = min(medians, key=medians.__getitem__), min(seconds for seconds, _ in own)
    return (other, medians[other], best) if best > NOISE * medians[other] else None


def needs_control(shape: Shape, past: Sequence[Past], input_bytes: int, untuned_model_seconds: float) -> bool:
    """Say whether this plan keeps taking longer than the model's untuned job, with no other run to judge it by."""
    times = _times(past, input_bytes)
    own = times.pop(_kind(shape), [])
    return (
        _kind(shape) != UNTUNED
        and not times
        and len(own) >= LATEST
        and min(seconds for seconds, _ in own) > NOISE * untuned_model_seconds
    )
