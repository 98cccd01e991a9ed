"""Turns the CPU cost and the data flow of one set of a profile into a point, to measure distances between.

A task keeps a core busy whatever it does, so the curve of a CPU series tells few jobs apart.
"""

import math

from mradvisor.model.profile import Profile, SetProfile


def of(measured: SetProfile, profile: Profile) -> list[float]:
    """Return weighted ratios. Their logarithms have floors, so that "hardly any" and "none" are alike.

    What the code does with a record weighs most. Bytes also follow the data's format, and CPU the code's style, the JVM
    and the machine's load.
    """
    counters, flow = measured.counters, profile.flow
    size, emitted = max(1, measured.record_bytes), counters["MAP_OUTPUT_RECORDS"]
    is_map_only = emitted > 0 and counters["REDUCE_INPUT_RECORDS"] == 0
    mapped_per_byte = flow.output_per_byte if is_map_only else counters["MAP_OUTPUT_BYTES"] / size
    # -1 for a map that drops most records, 0 for one that passes each on, and 1 for one that makes many of each.
    fan_out = math.tanh(math.log(emitted / max(1, counters["MAP_INPUT_RECORDS"]) + 1e-3))
    kept_by_reducers = min(1.0, (flow.output_per_byte + 0.003) / (mapped_per_byte + 0.003))
    return [
        0.15 * math.log(profile.costs.map_per_byte / profile.yardstick_seconds + 2e-6),
        0.15 * math.log(measured.cpu_seconds / size / profile.yardstick_seconds + 1e-6),
        0.1 * math.log(emitted / size + 3e-4),
        1.2 * fan_out,
        0.3 * math.log((0 if is_map_only else flow.record_bytes) + 10),
        0.2 * math.log(mapped_per_byte + 0.1),
        0.4 * math.log(flow.output_per_byte + 0.1),
        0.7 * kept_by_reducers,
        0.2 * min(1.0, counters["REDUCE_INPUT_GROUPS"] / max(1, emitted)),
        0.3 * (counters["COMBINE_INPUT_RECORDS"] > 0),
        2.0 * is_map_only,
        1.5 * profile.runs_children,
    ]
