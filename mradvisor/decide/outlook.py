"""Adds what the model predicts to a plan: times, phases, spills, and the untuned job's counts."""

import math
import statistics

from msgspec.structs import replace

from mradvisor.decide import cost, experience, interference
from mradvisor.decide.search import Search
from mradvisor.decide.situation import Situation
from mradvisor.model.outcome import Outcome, Tasks
from mradvisor.model.plan import Plan, Spill
from mradvisor.model.reference import ScaledSettings
from mradvisor.model.shape import UNTUNED, Shape
from mradvisor.spill import markov, project


def correction(situation: Situation, search: Search) -> float:
    """Compare the job's latest full runs with the model: as it is now, if their input was much the same."""
    ratios = []
    for past in experience.good(situation.past)[: experience.LATEST]:
        growth = (situation.input_bytes + 1) / (past.input_bytes + 1)
        if past.shape and 1 / experience.SAME_INPUT < growth < experience.SAME_INPUT:
            ratios.append((past.seconds or 0) * math.sqrt(growth) / search.forecast(past.shape).seconds)
        elif past.model_seconds:
            ratios.append((past.seconds or 0) / past.model_seconds)
    return statistics.median(ratios) if ratios else 1.0


def predicted(situation: Situation, search: Search, shape: Shape, plan: Plan) -> Plan:
    if not situation.measures:
        return replace(plan, predicted_seconds=next((past.seconds for past in experience.good(situation.past)), None))
    tuned, untuned, scale = search.forecast(shape), search.forecast(UNTUNED), correction(situation, search)
    plan = replace(
        plan,
        model_seconds=tuned.seconds,
        predicted_seconds=round(tuned.seconds * scale, 1),
        predicted_seconds_untuned=round(untuned.seconds * scale, 1),
    )
    if not situation.profile:
        return plan
    spill_records = tuned.work.largest_map.spill_records
    return replace(
        plan,
        spill=_spill(situation, shape, tuned, untuned),
        scaled=ScaledSettings(
            records_per_spill=min(200_000_000, round(spill_records)) if spill_records >= 1000 else None,
            waves=min(1000, math.ceil(tuned.work.maps / situation.room.threads)) or None,
        ),
        phases=cost.phases(tuned, shape, scale),
        phases_untuned=cost.phases(untuned, UNTUNED, scale),
        expected=_expected(situation, untuned, scale),
    )


def _spill(situation: Situation, shape: Shape, tuned: cost.Forecast, untuned: cost.Forecast) -> Spill:
    after = interference.rhythm(situation, tuned.work, tuned.running_maps)
    before = interference.rhythm(situation, untuned.work, untuned.running_maps)
    in_probe = None
    if situation.profile and (trace := situation.profile.trace).tasks:
        states = markov.of_tasks(trace.tasks, trace.sizes)
        in_probe = markov.interfered_share(situation.probes_chain, states)
    stretch = max(1.0, after.tasks / after.cores)
    return Spill(
        interfered_share=project.interfered_share(after, situation.io_buffer_bytes(shape)),
        interfered_share_before=project.interfered_share(before, situation.io_buffer_bytes(UNTUNED)),
        interfered_share_in_probe=in_probe,
        spills_per_map=after.spills,
        concurrent_maps=after.tasks,
        penalty_seconds=interference.penalty_seconds(situation, tuned.work, tuned.running_maps),
        spill_bytes=after.spill_bytes,
        cycle_seconds=after.cycle_seconds * stretch if after.spills else 0.0,
        write_seconds=after.write_seconds * stretch,
    )


def _expected(situation: Situation, untuned: cost.Forecast, scale: float) -> Outcome:
    work, profile = untuned.work, situation.profile
    assert profile
    sample = max(profile.sets, key=lambda measured: measured.record_bytes).counters
    flow, mean_map = work.flow, work.mean_map
    emitted = situation.input_bytes * flow.records_per_byte
    shuffled = work.maps * mean_map.output_records
    read = emitted * sample["MAP_INPUT_RECORDS"] / max(1, sample["MAP_OUTPUT_RECORDS"])
    # At most: a larger input has no more keys for each record than its sample.
    keys = min(shuffled, emitted * sample["REDUCE_INPUT_GROUPS"] / max(1, sample["MAP_OUTPUT_RECORDS"]))
    counts = {
        "MAP_OUTPUT_RECORDS": emitted,
        "MAP_OUTPUT_BYTES": emitted * flow.record_bytes,
        "COMBINE_INPUT_RECORDS": emitted * bool(sample["COMBINE_INPUT_RECORDS"]),
        "SPILLED_RECORDS": work.maps * mean_map.spilled_records + shuffled,
        "REDUCE_SHUFFLE_BYTES": work.maps * mean_map.output_bytes * work.compression.share,
        "REDUCE_INPUT_RECORDS": shuffled,
        "REDUCE_INPUT_GROUPS": keys,
        "BYTES_WRITTEN": work.output_bytes,
    }

    def tasks(count: int, seconds: float, records: float, largest: float) -> Tasks | None:
        if not count:
            return None
        return Tasks(
            count=count,
            median_seconds=round(seconds * scale, 1),
            longest_seconds=round(seconds * scale * largest, 1),
            total_seconds=round(seconds * scale * count, 1),
            median_records=round(records / count),
            most_records=round(records / count * largest),
        )

    largest = situation.cuts.layout(None)[1] * work.maps / max(1, situation.job.split_bytes)
    return Outcome(
        seconds=round(untuned.seconds * scale, 1),
        counters={name: round(count) for name, count in counts.items()},
        map_tasks=tasks(work.maps, untuned.map_task_seconds, read, max(1.0, largest)),
        reduce_tasks=tasks(work.reducers, untuned.reduce_task_seconds, shuffled, work.skew),
    )
