"""Turns a task's peak into the heap and the container that it needs. Plans and findings both size by this.

Hadoop's peak is the resident memory of the task's processes, read at each progress report and at the end
(Task.updateResourceCounters). It counts garbage too, so it bounds what the task holds from above.
"""

import math

from mradvisor.model.job import Task

# Our young generation.
YOUNG_MB = 64
# A default collector may keep a third of the heap for young objects (NewRatio=2), so what stays alive needs half as
# much again. Ours has a young generation of a fixed size.
GENERATIONS = 1.5
# What a task's JVM takes beside its heap, measured with the whole heap touched. The least was 81 MB, with the serial
# collector and the quick compiler. On Java 25 with 64 cores and Snappy, a map took 158 MB and a reducer 205 with the
# serial collector and huge pages, and 165 and 221 with the defaults (tests/test_containers_on_yarn.py).
LEAST_OUTSIDE_MB, DEFAULT_OUTSIDE_MB = 80, 256
SERIAL_OUTSIDE_MB: dict[Task, int] = {"map": 192, "reduce": 240}
# Assumed: the most that a collector's tables add for each megabyte of heap, beyond the first gigabyte.
TABLES_SHARE = 0.1
# Over a figure that is an upper bound already.
HEADROOM = 1.5
# Hadoop's own objects in a task are 17 MB. The rest is for a record far longer than any seen.
LEAST_ROOM_MB = 128
# A smaller container would be mostly the JVM itself. Sizes go up in steps, so that they do not change with each run.
LEAST_CONTAINER_MB, STEP_MB = 512, 256


def held_mb(peak_mb: float, buffers_mb: float) -> float:
    """Bound what a task's own objects took. Buffers that the peak cannot have held are not taken off."""
    beyond_jvm_mb = max(0.0, peak_mb - LEAST_OUTSIDE_MB)
    return beyond_jvm_mb - buffers_mb if buffers_mb <= beyond_jvm_mb else beyond_jvm_mb


def heap_mb(held_mb: float, buffers_mb: float, *, serial: bool) -> int:
    alive_mb = buffers_mb + max(LEAST_ROOM_MB, HEADROOM * held_mb)
    return math.ceil(alive_mb + YOUNG_MB if serial else alive_mb * GENERATIONS)


def tables_mb(heap_mb: float) -> int:
    return math.ceil(TABLES_SHARE * max(0.0, heap_mb - 1024))


def outside_mb(task: Task, heap_mb: float, *, serial: bool) -> int:
    return (SERIAL_OUTSIDE_MB[task] if serial else DEFAULT_OUTSIDE_MB) + tables_mb(heap_mb)


def container_mb(needed_mb: float) -> int:
    return max(LEAST_CONTAINER_MB, math.ceil(needed_mb / STEP_MB) * STEP_MB)
