"""Predicts a full job's share of interfered writes from the rhythm in which a plan spills.

The paper predicts from a trace that exists. For a plan that has not run, the trace is laid out from the probe's
timings: each task alternates between filling and sorting its buffer, and writing it.
"""

import functools
import hashlib
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mradvisor.spill import markov

# The share settles long before these sizes, and they bound the work for each candidate plan.
MAX_TASKS = 16
MAX_SPILLS = 16
MAX_REQUESTS = 24
MAX_SLICES = 499
WAVES = 12
# Fitted to real containers: how much tasks' speeds differ, how far apart those of one wave get going, and how long a
# busy task keeps a core.
SPEED_SPREAD = 0.06
START_SPREAD_SECONDS = 0.2
SLICE_SECONDS = 0.003


class Rhythm(NamedTuple):
    """How the maps on one node spill. Times are one core's."""

    tasks: int
    cores: int
    spills: int
    cycle_seconds: float
    write_seconds: float
    spill_bytes: int


def write_ends(rhythm: Rhythm, waves: int = 1) -> NDArray[np.float64]:
    """Return the time at which each spill is written, by wave, task and spill."""
    tasks = min(rhythm.tasks, MAX_TASKS)
    spills = min(rhythm.spills, MAX_SPILLS)
    speeds = 1 + SPEED_SPREAD * (_noise((waves, tasks, 1), seed=1) - 0.5)
    cycles = rhythm.cycle_seconds * np.broadcast_to(speeds, (waves, tasks, spills))
    task_starts = START_SPREAD_SECONDS * _noise((waves, tasks, 1), seed=2)
    ends = task_starts + cycles.cumsum(axis=2)
    wave_starts = np.arange(waves) * ends.max()
    return np.asarray(ends + wave_starts[:, None, None])


@functools.lru_cache(maxsize=1024)
def interfered_share(rhythm: Rhythm, request_bytes: int) -> float:
    """Lay out the requests of all tasks in time, and return the share that the chain finds interfered."""
    if rhythm.tasks < 2 or rhythm.spills < 1 or rhythm.spill_bytes <= 0:
        return 0.0
    all_requests = math.ceil(rhythm.spill_bytes / request_bytes)
    requests = min(MAX_REQUESTS, all_requests)
    ends = write_ends(rhythm, waves=WAVES)
    waves, tasks, _ = ends.shape
    steps = (np.arange(requests) + _noise((*ends.shape, requests), seed=3)) / requests
    # IFile ends each spill with its checksum, in a request of its own.
    checksum_step = steps[..., :1] - 1e-6
    times = ends[..., None] - rhythm.write_seconds * np.concatenate([steps, checksum_step], axis=-1)
    owners = np.broadcast_to(np.arange(waves * tasks).reshape(waves, tasks, 1, 1), times.shape)
    if rhythm.tasks > rhythm.cores:
        # Tasks take turns on the cores, so each one's requests come in bursts. A thinned trace gets longer turns.
        busy = rhythm.cores / rhythm.tasks
        period = SLICE_SECONDS * all_requests / requests
        turns, within = np.divmod(times / period, 1)
        offsets_by_turn = _noise((MAX_SLICES, waves * tasks), seed=4)
        offsets = offsets_by_turn[turns.astype(int) % MAX_SLICES, owners]
        times = turns + (offsets + within * busy) % 1
    order = np.argsort(times, axis=None)
    states = markov.of_tasks(owners.ravel()[order], np.full(times.size, request_bytes))
    return markov.interfered_share(markov.train(states), states)


def _noise(dimensions: tuple[int, ...], seed: int) -> NDArray[np.float64]:
    """Draw uniform numbers that are the same each time."""
    # numpy.random would add several MB to a process that waits beside each job.
    digest = hashlib.shake_128(bytes([seed])).digest(2 * math.prod(dimensions))
    drawn = np.frombuffer(digest, "<u2")
    return np.asarray(drawn.reshape(dimensions) / 65536)
