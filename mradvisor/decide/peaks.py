"""Bounds what a job's maps and reducers hold beside Hadoop's buffers, from the peaks of its full runs."""

import math
from typing import NamedTuple

from mradvisor.decide import containers
from mradvisor.decide.situation import Situation
from mradvisor.model import footprint, settings
from mradvisor.model.job import Task
from mradvisor.model.past import Past
from mradvisor.model.record import MB
from mradvisor.model.risk import Reach
from mradvisor.model.shape import UNTUNED, Shape

# Runs that speak for a task whose memory is bounded. For any other, every run that the store gives us does.
LATEST = 5
# A sample can miss the records that take the most.
PROBE_MARGIN = 2
# Address space differs with a node's cores.
VIRTUAL_MARGIN = 1.1


class Run(NamedTuple):
    past: Past
    shape: Shape
    tasks: int
    peak_mb: int
    virtual_mb: int
    collecting_share: float
    """Of the tasks' time. 0 where they were too many to be reported one by one."""


class Held(NamedTuple):
    peak_mb: int
    runs: int
    fixed_mb: float
    """Whatever the task's input."""
    per_byte_mb: float
    """For each byte of the job's input that falls to the task. 0 where what it holds is bounded."""
    virtual_mb: float
    """The JVM's address space, beside its heap."""

    def mb(self, input_bytes: float) -> float:
        return max(self.fixed_mb, self.per_byte_mb * input_bytes)


def _run(situation: Situation, past: Past, shape: Shape, task: Task) -> Run:
    if tasks := past.map_tasks if task == "map" else past.reduce_tasks:
        collecting_share = tasks.gc_seconds / max(1.0, tasks.total_seconds)
        return Run(past, shape, tasks.count, tasks.peak_mb, tasks.peak_virtual_mb, collecting_share)
    count = past.maps if task == "map" else situation.reducers(shape)
    return Run(past, shape, count or 0, past.peaks_mb.get(task, 0), past.virtual_peaks_mb.get(task, 0), 0.0)


@containers.cached
def runs(situation: Situation, task: Task) -> list[Run]:
    """List the runs that measured the task under a known plan, the latest first."""
    found = []
    for past in situation.past:
        shape = past.shape or (UNTUNED if past.reach <= Reach.POLLING else None)
        if past.state == "SUCCEEDED" and shape and (run := _run(situation, past, shape, task)).tasks and run.peak_mb:
            found.append(run)
    return found


@containers.cached
def is_bounded(situation: Situation, task: Task) -> bool:
    """Say whether the proof and the probe agree that the task keeps nothing which grows with its input."""
    folds = situation.proof.folds_values
    if not situation.profile or not containers.is_understood(situation):
        return False
    if task == "map":
        return not situation.unbounded_memory and (folds or not situation.job.role("combiner"))
    return folds and situation.profile.reducer_held_mb is not None


def _had_our_young(run: Run, task: Task) -> bool:
    """Say whether the task's garbage stayed in a young generation of known size. An uber master's may not have."""
    return not run.shape.uber and (run.shape.lean_maps if task == "map" else run.shape.lean_reducers)


def _sort_buffer_mb(situation: Situation, run: Run) -> float:
    """Java clears its whole buffer. The native collector touches only what it fills."""
    if not situation.job.reducers:
        return 0.0
    emitted_mb = (run.past.map_bytes or 0) / run.tasks / MB
    return min(situation.sort_mb(run.shape), emitted_mb) if run.shape.native_sort else situation.sort_mb(run.shape)


def _shuffle_mb(situation: Situation, run: Run) -> float:
    """Give what the mean reducer had fetched into memory, where its own objects cannot have taken that space over."""
    past = run.past
    fetched_bytes = (past.shuffled_bytes or 0) / run.tasks
    if run.shape.shuffle_in_memory:
        return fetched_bytes / MB
    segment_bytes = fetched_bytes / (past.maps or 1)
    if not is_bounded(situation, "reduce") or segment_bytes > situation.segment_limit_bytes:
        return 0.0
    return min(fetched_bytes, situation.shuffle_base_bytes * situation.job.number(settings.SHUFFLE_SHARE)) / MB


def _held_mb(situation: Situation, run: Run, task: Task) -> float:
    buffer_mb = _sort_buffer_mb(situation, run) if task == "map" else _shuffle_mb(situation, run)
    # What grows may all have been young in a small run.
    young_mb = footprint.YOUNG_MB if _had_our_young(run, task) and is_bounded(situation, task) else 0
    return max(0.0, footprint.held_mb(run.peak_mb, buffer_mb) - young_mb)


def _weighed_mb(situation: Situation, task: Task) -> float:
    """Give the probe's figure, which follows side data that has grown since the runs."""
    profile = situation.profile
    if task == "reduce" and profile and profile.reducer_held_mb is not None:
        return profile.reducer_held_mb
    return situation.held_mb


@containers.cached
def held(situation: Situation, task: Task) -> Held | None:
    """Take the most that any run showed. Each peak is a bound of its own, so no run builds on the last one's size."""
    found, bounded = runs(situation, task), is_bounded(situation, task)
    if not found:
        return None
    if bounded:  # A default collector's peak is mostly garbage, so it counts only while there is no other.
        found = ([run for run in found if _had_our_young(run, task)] or found)[:LATEST]
    shown = [(_held_mb(situation, run, task), run.past.input_bytes / run.tasks) for run in found]
    return Held(
        peak_mb=max(run.peak_mb for run in found),
        runs=len(found),
        fixed_mb=max(PROBE_MARGIN * _weighed_mb(situation, task), *(held_mb for held_mb, _ in shown)),
        per_byte_mb=0.0 if bounded else _per_byte_mb(shown),
        virtual_mb=_virtual_mb(situation, task),
    )


def _per_byte_mb(shown: list[tuple[float, float]]) -> float:
    """Scale from the runs with the most input. In a small one, what a task holds anyway would pass for growth."""
    most_bytes = max(input_bytes for _, input_bytes in shown)
    return max(held_mb for held_mb, _ in shown) / max(1.0, most_bytes)


def _virtual_mb(situation: Situation, task: Task) -> float:
    """Take the closest bound. A run that we made smaller had a heap that is not known, so all of it counts."""
    sizes = []
    for run in runs(situation, task):
        was_cut = run.shape.small_maps or run.shape.small_reducers or run.shape.native_sort
        heap_mb = 0 if was_cut else situation.job.heap_mb(task)
        sizes.append(VIRTUAL_MARGIN * (run.virtual_mb - heap_mb))
    return min((size for size in sizes if size > 0), default=math.inf)
