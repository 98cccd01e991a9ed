"""Turns the CPU cost and the data flow of one set of a profile into a point, to measure distances between.

DTW warps duration away, and noise counts as distance, so the curve of a CPU series alone tells few jobs apart.
"""

import math

from mradvisor.model.profile import Profile, SetProfile


def of(measured: SetProfile, profile: Profile) -> list[float]:
    """Return weighted logarithms of ratios. Each has a floor, so that "hardly any" and "none" are alike.

    CPU weighs least, since it also follows the code's style, the JVM and the machine's load.
    """
    counters, flow = measured.counters, profile.flow
    size = max(1, measured.record_bytes)
    is_map_only = counters["MAP_OUTPUT_RECORDS"] > 0 and counters["REDUCE_INPUT_RECORDS"] == 0
    mapped_per_byte = flow.output_per_byte if is_map_only else counters["MAP_OUTPUT_BYTES"] / size
    keys_per_record = min(1.0, counters["REDUCE_INPUT_GROUPS"] / max(1, counters["MAP_OUTPUT_RECORDS"]))
    return [
        0.35 * math.log(profile.costs.map_per_byte / profile.yardstick_seconds + 2e-6),
        0.35 * math.log(measured.cpu_seconds / size / profile.yardstick_seconds + 1e-6),
        0.6 * math.log(counters["MAP_OUTPUT_RECORDS"] / size + 3e-4),
        0.7 * math.log(mapped_per_byte + 0.03),
        0.4 * math.log(flow.output_per_byte + 0.02),
        0.3 * math.log(keys_per_record + 0.01),
        0.4 * math.log(1 - keys_per_record + 0.02),
        0.7 * (counters["COMBINE_INPUT_RECORDS"] > 0),
        0.8 * is_map_only,
        1.5 * profile.runs_children,
    ]
