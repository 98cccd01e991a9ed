"""One set of a profile in, its CPU cost and data flow out, as a point whose distances mean "twice as much" at 0.7.

DTW warps duration away, and noise counts as distance, so the shape of a CPU series alone tells few jobs apart.
"""

import math

from mradvisor.model.profile import Profile, SetProfile


def of(one: SetProfile, profile: Profile) -> list[float]:
    """Logarithms of ratios, each with a floor so that "hardly any" and "none" are alike."""
    counters, size = one.counters, max(1, one.record_bytes)
    emitted = counters["MAP_OUTPUT_RECORDS"] + 1
    # Each task's fixed cost would swamp a small sample's CPU per byte, so the fitted unit costs stand in for it.
    costs, flow = profile.costs, profile.flow
    per_byte = costs.map_per_byte + flow.records_per_byte * (16 * costs.sort_per_comparison + costs.spill_per_record)
    return [
        math.log(per_byte / profile.yardstick_seconds + 1e-7),
        math.log(emitted / size + 1e-4) / 2,
        math.log(counters["MAP_OUTPUT_BYTES"] / size + 0.01),
        math.log(counters["REDUCE_INPUT_RECORDS"] / emitted + 0.05) / 2,
        math.log(counters["REDUCE_INPUT_GROUPS"] / (counters["REDUCE_INPUT_RECORDS"] + 1) + 0.05),
    ]
