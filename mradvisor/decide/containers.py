"""Fits a container around a JVM's needs, and says where the size is not ours to cut."""

import functools
import math
import re
from collections.abc import Callable, Hashable
from typing import NamedTuple, ParamSpec, TypeVar, cast

from mradvisor.decide import surroundings
from mradvisor.decide.rule import fixed
from mradvisor.decide.situation import Situation
from mradvisor.model import footprint, settings
from mradvisor.model.job import Jvm, heap_mb
from mradvisor.model.outcome import Cause
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.setting import Setting, Unit

CHECKS_VIRTUAL = settings._row(Setting("yarn.nodemanager.vmem-check-enabled", Unit.FLAG, default=True))
VIRTUAL_RATIO = settings._row(Setting("yarn.nodemanager.vmem-pmem-ratio", Unit.SHARE, default=2.1, least=0.99))
# These were chosen for the present heap, and may not fit a smaller one, or take memory beside it that we cannot tell.
SIZING = re.compile(
    r"-Xm[sn]|-Xss|-Xgc|-(java)?agent"
    r"|-XX:[+-]?\w*(HeapSize|NewSize|OldSize|NewRatio|RAM|AggressiveHeap|LargePage|ZGC|Shenandoah|DirectMemory|Stack)"
)
MEMORY = Cause.HEAP, Cause.SHUFFLE_HEAP, Cause.CONTAINER, Cause.VIRTUAL
# A task that lacks memory can also fail to start or to make a thread, seem to hang, or be killed by the kernel.
NOT_MEMORY = set(Cause) - {
    *MEMORY,
    Cause.JVM_OPTIONS,
    Cause.THREADS,
    Cause.TIMEOUT,
    Cause.STUCK,
    Cause.SCRIPT,
    Cause.EXIT,
}

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Size(NamedTuple):
    container_mb: int
    heap_mb: int


class Need(NamedTuple):
    heap_mb: int
    outside_mb: int
    """Resident, beside the heap."""
    virtual_mb: float
    """Address space, beside the heap."""


def cached[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep the results of a function in its first argument, the situation. The search asks thousands of times."""

    @functools.wraps(function)
    def lookup(situation: Situation, *others: Hashable) -> Result:
        key = function, *others
        if key not in situation.works:
            situation.works[key] = cast("Callable[..., Result]", function)(situation, *others)
        return cast("Result", situation.works[key])

    return cast("Callable[Arguments, Result]", lookup)


@cached
def _virtual_ratio(situation: Situation) -> float | None:
    """Give the address space that a node allows for each megabyte of a container. None if it does not check."""
    job = situation.job
    return None if job.text(CHECKS_VIRTUAL).lower() == "false" else job.number(VIRTUAL_RATIO)


def cut(situation: Situation, whole: Size, need: Need) -> Size:
    """Give the smallest container for the need, if it is less than the whole. The heap gets all that is left of it."""
    least_mb: float = need.heap_mb + need.outside_mb
    ratio, virtual_mb = _virtual_ratio(situation), 0.0
    if ratio:
        # The limit shrinks with the container, and the JVM's reservations do not.
        virtual_mb = min(need.virtual_mb, ratio * whole.container_mb - whole.heap_mb)
        least_mb = max(least_mb, (need.heap_mb + virtual_mb) / ratio)
    container_mb = situation.cluster.rounded_mb(footprint.container_mb(least_mb))
    if container_mb >= whole.container_mb:
        return whole
    addressable_mb = ratio * container_mb - virtual_mb if ratio else math.inf
    return Size(container_mb, int(min(whole.heap_mb, container_mb - need.outside_mb, addressable_mb)))


@cached
def objection(situation: Situation, jvm: Jvm) -> Objection | None:
    """Say why the JVM's heap cannot be cut. A heap that somebody chose is a size that they chose."""
    job = situation.job
    setting_heap = [key for key in (settings.ADMIN_OPTIONS[jvm], job.options_key(jvm)) if heap_mb(job.text(key))]
    if chosen := fixed(situation, *(setting_heap or [settings.HEAP_SHARE])):
        return chosen
    if key := job.memory_resource_key(jvm):
        return fixed(situation, key) or Objection(why=Why.LIMITS, detail=f"{key} overrules the container's size")
    if not surroundings.heap_is_ours(job, situation.cluster, jvm):
        return Objection(why=Why.TASK_OPTIONS, detail=f"the {jvm} JVM's heap is not known to follow -Xmx")
    if situation.chooses(jvm, SIZING):
        return Objection(why=Why.TASK_OPTIONS, detail=f"the {jvm} JVM's options size its memory in other ways too")
    return None


def setback(situation: Situation, field: str) -> Objection | None:
    """Find a run that may have lacked memory under that field of the shape, even if its job then succeeded.

    A kill by a control group leaves no cause that we know, so a run is excused only by another cause, or by a
    rescue that failed too.
    """
    for past in situation.past:
        was_cut = past.shape is not None and getattr(past.shape, field)
        had_trouble = past.state == "FAILED" or past.retried or past.cause is not None
        is_excused = past.rescue.state == "FAILED" if past.rescue else past.cause in NOT_MEMORY
        if was_cut and had_trouble and not is_excused and not past.disturbed:
            return Objection(why=Why.FAILED_BEFORE, detail="an attempt failed in a run with a smaller container")
        if past.state == "SUCCEEDED" and past.cause in MEMORY and field != "small_master":
            return Objection(why=Why.FAILED_BEFORE, detail="an attempt of an earlier run ran out of memory")
    return None


@cached
def is_understood(situation: Situation) -> bool:
    """Say whether the proof followed all of the code. What it did not follow may hold anything, anywhere."""
    refusals = situation.proof.refusals
    return all(refusal.objection.why is not Why.OPAQUE for refusal in refusals.get("uber", ()))
