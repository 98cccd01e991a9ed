"""Finds how much of the heap a job's maps and reducers hold, and whether that grows with what they read."""

import itertools
from typing import NamedTuple

from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.probe.jvm import Jvm, RunFailedError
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


class _Task(NamedTuple):
    weights: list[int]
    """Live bytes above the heap that no task has used, in the order that they were taken."""
    step_bytes: int
    """The least that any record or key allocated: scratch space, which is gone whenever the task is weighed."""

    @property
    def peak_bytes(self) -> int:
        return max(0, *self.weights) + self.step_bytes

    @property
    def gains(self) -> list[int]:
        return [later - earlier for earlier, later in itertools.pairwise(self.weights)]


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
        reply = jvm.run(sample.pieces(sample.mappers, budget_bytes), values, weigh=True)
    except RunFailedError as failed:
        return Held(0.0, failed.objection, None)

    def tasks(role: str) -> list[_Task]:
        rows = zip(reply.all(f"{role}.weights"), reply.numbers(f"{role}.step_bytes"), strict=True)
        return [_Task(list(map(int, weights.split())), step_bytes) for weights, step_bytes in rows]

    mappers = tasks("mapper")
    map_bytes = max((mapper.peak_bytes for mapper in mappers), default=0) - (SORT_MB * MB if job.reducers else 0)
    map_bytes += sum(combiner.peak_bytes - combiner.weights[0] for combiner in tasks("combiner"))
    unbounded, noise_bytes = None, max(MAP_NOISE_BYTES, GROWTH_SHARE * budget_bytes)
    if len(mappers) < sample.mappers or not sample.covers_all_mappers:
        unbounded = NOT_WEIGHED
    elif any(len(mapper.gains) > 1 and min(mapper.gains) > noise_bytes for mapper in mappers):
        unbounded = GROWS  # One gain alone is a buffer that has met a long record.
    return Held(max(0, map_bytes) / MB, unbounded, _reducer_mb(tasks("reducer")) if job.reducers else 0.0)


def _reducer_mb(reducers: list[_Task]) -> float | None:
    """Its first gain is what it is made with and takes for its first key. Any later one comes with more keys."""
    if not reducers or sum(reducers[0].gains[1:]) > REDUCER_NOISE_BYTES:
        return None
    return reducers[0].peak_bytes / MB
