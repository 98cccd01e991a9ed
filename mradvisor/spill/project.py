"""A plan's spill rhythm in, the full job's interfered share and its cost in seconds out.

The paper predicts from a trace that exists. For a plan that has not run, the trace is laid out from the probe's
timings: each task alternates between filling and sorting its buffer, and writing it.
"""

import functools
import math

import numpy as np

from mradvisor.model.record import MB
from mradvisor.spill import markov

# The share settles long before these sizes, and they bound the work for each candidate plan.
MAX_TASKS, MAX_SPILLS, MAX_REQUESTS = 16, 24, 32
# Assumed, not measured: how much tasks' cycles differ, and how far apart containers of one wave start.
CYCLE_DEVIATION, START_SPREAD_SECONDS = 0.15, 2.0
# A 7,200 rpm disk's mean seek and half turn; Linux writes a file back in chunks of 4 MB (MIN_WRITEBACK_PAGES).
SEEK_SECONDS, WRITEBACK_BYTES = 0.0125, 4 * MB


@functools.lru_cache(maxsize=1024)
def interfered_share(
    concurrent: int, spills: int, cycle_seconds: float, write_seconds: float, spill_bytes: float, request_bytes: int
) -> float:
    if concurrent < 2 or spills < 1 or spill_bytes <= 0:
        return 0.0
    tasks, spills = min(concurrent, MAX_TASKS), min(spills, MAX_SPILLS)
    requests = min(MAX_REQUESTS, math.ceil(spill_bytes / request_bytes))
    waves = MAX_SPILLS // spills
    random = np.random.default_rng(0)
    cycles = cycle_seconds * random.lognormal(0, CYCLE_DEVIATION, (waves, tasks, spills))
    ends = random.uniform(0, START_SPREAD_SECONDS, (waves, tasks, 1)) + cycles.cumsum(axis=2)
    ends += (np.arange(waves) * 2 * ends.max())[:, None, None]
    times = ends[..., None] - write_seconds * np.linspace(1, 0, requests)
    owners = np.broadcast_to(np.arange(tasks)[None, :, None, None], times.shape)
    sizes = np.full(times.shape, request_bytes)
    sizes[..., -1] = spill_bytes % request_bytes or request_bytes
    order = np.argsort(times, axis=None)
    return markov.interfered_share(owners.ravel()[order], sizes.ravel()[order])


def penalty_seconds(share: float, node_spill_bytes: float, spill_bytes: float, spinning: bool) -> float:
    """One seek for each interfered chunk of write-back. Flash does not seek."""
    return share * node_spill_bytes / max(1.0, min(spill_bytes, WRITEBACK_BYTES)) * SEEK_SECONDS if spinning else 0.0
