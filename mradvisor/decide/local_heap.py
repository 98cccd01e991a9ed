"""Shares out the driver's heap, in which all tasks of a local job run.

That heap is not made larger. The JVM starts before any job is seen, and code that is never proved can follow its size,
as Hadoop's own merges do. So our buffers go where the proof and the probe show that the tasks leave room.
"""

from mradvisor.decide import containers, memory, peaks
from mradvisor.decide.rule import fixed
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work, work_of
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape

# Buffers live long, and a collector may keep a third of the heap for young objects (NewRatio=2).
BUFFERS_SHARE = 0.5
# G1 keeps the rest in reserve (G1ReservePercent).
USABLE_SHARE = 0.9
# Over what the probe weighed, and over the shuffle and the hottest key that it or a full run showed.
MARGIN = 2
# Assumed: the keys that reducers work on at once may hold this share of the shuffle, however even they were before.
LEAST_GATHERED_SHARE = 0.2
GROUPING = "mapreduce.job.output.group.comparator.class"
UNKNOWN_MEMORY = Objection(why=Why.LIMITS, detail="what a reducer holds is not known, and all tasks share one heap")
NEIGHBOUR = Objection(why=Why.LIMITS, detail="another job runs in the driver's heap, and may need its room")


def maps_fit(situation: Situation, shape: Shape) -> bool:
    """Tell whether maps that run at once fit. Their buffers may take half of what the mappers leave."""
    threads = situation.threads(shape)
    left_mb = situation.cluster.node_mb - MARGIN * threads * situation.held_mb
    return threads * situation.sort_mb(shape) <= BUFFERS_SHARE * left_mb


def sort_buffer_can_grow(situation: Situation, shape: Shape) -> bool:
    return not situation.job.has_neighbour and peaks.is_bounded(situation, "map") and maps_fit(situation, shape)


def reducers_objection(situation: Situation) -> Objection | None:
    is_unknown = situation.profile and situation.profile.reducer_held_mb is None
    return UNKNOWN_MEMORY if is_unknown else situation.unprobed


def shuffle_objection(situation: Situation) -> Objection | None:
    if situation.job.has_neighbour:
        return NEIGHBOUR
    return reducers_objection(situation) or (None if containers.is_understood(situation) else UNKNOWN_MEMORY)


def _running(situation: Situation, shape: Shape) -> int:
    return max(1, min(situation.reducers(shape), situation.reduce_threads(shape)))


def shared_base_bytes(situation: Situation, shape: Shape) -> int | None:
    """Give what each of our reduce threads sizes its shuffle by, since each would take the whole heap for its own.

    None where the job's own size stays: it decides the order of a key's values.
    """
    if not shape.reduce_threads or shape.shuffle_in_memory:
        return None
    if situation.objection("order") or fixed(situation, settings.SHUFFLE_BYTES):
        return None
    share_bytes = BUFFERS_SHARE * situation.cluster.node_mb * MB / _running(situation, shape)
    return int(min(situation.shuffle_base_bytes, share_bytes))


def _fetched_mb(situation: Situation, shape: Shape, work: Work) -> float:
    """Give what the running reducers fetch into memory: all of their input, or up to MergeManagerImpl's limit."""
    running = _running(situation, shape)
    base_bytes = shared_base_bytes(situation, shape) or situation.shuffle_base_bytes
    input_bytes = min(work.reducers * work.reducer_bytes, running * work.largest_reducer_bytes)
    return min(running * memory.most_fetched_mb(situation, shape, work, base_bytes), MARGIN * input_bytes / MB)


def _gathered_share(situation: Situation, shape: Shape) -> float:
    """Give the share of the shuffle that reducers may hold at once. The hottest key is not the largest group."""
    seen_share = situation.hottest_key_share
    if not seen_share or situation.job.text(GROUPING):
        return 1.0
    return min(1.0, max(LEAST_GATHERED_SHARE, MARGIN * _running(situation, shape) * seen_share))


def reducers_fit(situation: Situation, shape: Shape) -> bool:
    """Tell whether the running reducers' own objects, their shuffles and the values that they gather fit together."""
    if not situation.profile or (held_mb := situation.profile.reducer_held_mb) is None:
        return False
    work, free_mb = work_of(situation, shape), situation.cluster.node_mb
    fetched_mb = _fetched_mb(situation, shape, work)
    if shape.shuffle_in_memory and fetched_mb > BUFFERS_SHARE * free_mb:
        return False
    gathered_mb = memory.gathered_mb(situation, work, "reduce") * _gathered_share(situation, shape)
    return MARGIN * held_mb * _running(situation, shape) + fetched_mb + gathered_mb <= USABLE_SHARE * free_mb
