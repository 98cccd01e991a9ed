"""Finds how much of the heap a job's maps and reducers hold, and whether that grows with what they read."""

import itertools
from typing import NamedTuple

from mradvisor.hadoop.messages.probe import Role, Weighing
from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.probe.jvm import Jvm, LapFailedError
from mradvisor.probe.sample import Sample

SORT_MB = 8
# A slow job's sample is small, and growth would not show in it. So it gets more here, up to a quick job's.
MAX_BYTES, PIECES = 384 << 10, 16
# Hadoop's own objects move a weight by about a kilobyte. A reducer is compared only once, so it gets more leeway.
MAP_NOISE_BYTES, REDUCER_NOISE_BYTES = 2 << 10, 64 << 10
# A mapper grows if it twice gains this share of its sample. Less is a small table that is filling up.
GROWTH_SHARE = 0.02
GROWS = Objection(why=Why.MAPPER_STATE, detail="what the mapper holds grows with the records that it reads")
NOT_WEIGHED = Objection(why=Why.OPAQUE, detail="a mapper could not be weighed at the end of its records")


class Held(NamedTuple):
    map_mb: float
    unbounded: Objection | None
    reducer_mb: float | None


def _peak_bytes(task: Weighing) -> int:
    return max(0, *task.weights) + task.step_bytes


def _gains(task: Weighing) -> list[int]:
    return [later - earlier for earlier, later in itertools.pairwise(task.weights)]


def weigh(job: Job, jvm: Jvm, sample: Sample, piece_bytes: int) -> Held:
    """Run one map for each of the job's mappers, and one reducer."""
    values: dict[str, object] = {
        settings.REDUCERS: min(1, job.reducers),
        settings.SORT_MB: SORT_MB,
        settings.SPILL_SHARE: 0.8,
        settings.SHUFFLE_KEPT_SHARE: 0,
        "io.seqfile.compress.blocksize": 1024,  # A block that is still filling would look like growth.
    }
    budget_bytes = min(MAX_BYTES, PIECES * piece_bytes)
    try:
        lap = jvm.lap(sample.pieces(sample.mappers, budget_bytes), values, weighs=True)
    except LapFailedError as failed:
        return Held(0.0, failed.objection, None)

    def tasks(role: Role) -> list[Weighing]:
        return [weighing for weighing in lap.report.weighings if weighing.role is role]

    mappers = tasks(Role.MAPPER)
    buffer_bytes = SORT_MB * MB if job.reducers else 0
    mapper_bytes = max(map(_peak_bytes, mappers), default=0) - buffer_bytes
    combiner_bytes = sum(_peak_bytes(combiner) - combiner.weights[0] for combiner in tasks(Role.COMBINER))
    unbounded, noise_bytes = None, max(MAP_NOISE_BYTES, GROWTH_SHARE * budget_bytes)
    if len(mappers) < sample.mappers or not sample.covers_all_mappers:
        unbounded = NOT_WEIGHED
    elif any(len(gains) > 1 and min(gains) > noise_bytes for gains in map(_gains, mappers)):
        unbounded = GROWS  # One gain alone is a buffer that has met a long record.
    reducer_mb = _reducer_mb(tasks(Role.REDUCER)) if job.reducers else 0.0
    return Held(max(0, mapper_bytes + combiner_bytes) / MB, unbounded, reducer_mb)


def _reducer_mb(reducers: list[Weighing]) -> float | None:
    """Give None if it grows. Its first gain is what it is made with and takes for one key; later ones come by key."""
    if not reducers or sum(_gains(reducers[0])[1:]) > REDUCER_NOISE_BYTES:
        return None
    return _peak_bytes(reducers[0]) / MB
