"""The cost model's constants. The defaults are first guesses; plans use constants.json, which is fitted to real runs.

`python -m benchmarks.calibration.fit` makes that file; docs/predictions.md has the method. Seconds are one core's.
"""

import functools
from pathlib import Path

import msgspec

from mradvisor.model.record import Record

FITTED = Path(__file__).with_name("constants.json")


class Constants(Record, frozen=True):
    yardstick_seconds: float = 0.004
    """The probe's yardstick on the machine that the rest holds for. It is measured, and not fitted."""

    # A job's waits.
    master_wait_seconds: float = 2.0
    """From submission to the master's first request, with the commit at the end."""
    placement_seconds: float = 0.6
    """NodeManagers report once a second, and a container is placed only then."""
    heartbeats_per_container: float = 1.5
    event_seconds: float = 0.5
    """A reducer that is waiting asks for finished maps once a second (EventFetcher.SLEEP_TIME)."""
    close_seconds: float = 0.7
    """The output, the job's history and its copies are closed one after another, and some of them have to wait."""
    local_job_seconds: float = 1.0
    local_task_seconds: float = 0.1
    local_optimizing: float = 0.5
    """The share of the compiling that a job in local mode waits for."""
    local_work: float = 1.0
    """What a task's work takes in local mode, where one JVM stays warm and the files are at hand..."""
    local_spare_core: float = 0.85
    """...and what is left of a map's if a core is free for its spills and its garbage."""
    uber_task_seconds: float = 0.06

    # Starting JVMs, and compiling.
    master_seconds: float = 7.0
    quick_master_seconds: float = 4.0
    """With the quick compiler only."""
    jvm_seconds: float = 3.6
    quick_jvm_seconds: float = 2.4
    archived_master: float = 0.55
    archived_task: float = 0.7
    """What a class-data archive leaves of a start."""
    optimizing_seconds: float = 3.0
    """The most that optimizing a task's code takes..."""
    optimizing_per_second: float = 2.0
    """...and what a short task spends on it for each second of its work."""
    late_optimizing: float = 0.5
    """What is left of that when it begins late."""
    master_optimizing: float = 0.7
    """What it takes in a master, which does the work of all tasks, against what it takes in one task."""
    on_spare_core: float = 0.4
    quick_on_spare_core: float = 0.25
    """The shares that a spare core takes on: of the optimizing compiler's work, and of a quick start."""
    unoptimized: float = 3.0
    """How many times as long the same Java takes from the quick compiler."""
    default_collector: float = 1.15
    """What the default collector's write barriers and small pages make of a task's time."""
    counted_start: float = 0.3
    counted_work: float = 0.9
    """The shares of a task's start, and of its work, that its CPU counter shows. The node's daemons do some of each."""

    # Sharing a node.
    crowding: float = 0.05
    """More busy tasks than cores push each other out of the caches, and take this share longer."""
    crowded_start: float = 0.3
    """The share of its start that is lost when a reducer starts, and then waits, on a core that a map is using."""
    straggling: float = 0.05
    """The slowest task of a wave takes this share longer than the mean one, by chance."""
    shared_heap_seconds_per_byte: float = 6e-9
    """In uber mode the collector has every task's buffers to move. It is for each byte that is shuffled."""
    felt_read_seeks: float = 0.8
    felt_write_seeks: float = 0.4
    """The shares of a disk's seek time that a job waits for. It computes during the rest."""
    job_seeks: float = 500.0
    """What a master's disk spends on the job's own files and folders."""

    # A task's work. A probe is over before the compiler is done, so each of its costs is scaled for a long task.
    warm_map: float = 0.8
    warm_sort: float = 1.0
    warm_spill: float = 0.7
    warm_reduce: float = 0.4
    slowdown_per_doubling: float = 0.13
    """A sort slows by this share for each doubling of its records past the CPU's caches."""
    merge_comparisons: float = 22.0
    merge_comparisons_per_level: float = 0.7
    """Reading, comparing and writing one record again in a merge: a fixed part, and one for each heap level."""
    spill_seconds: float = 0.006
    """Opening a spill and its index, and reading them back. Without libhadoop each of those forks `chmod`."""
    segment_seconds: float = 1e-4
    """Each spill has a segment for each reducer, with a writer and a checksum of its own."""
    buffer_seconds_per_mb: float = 0.0003
    """A map clears its whole buffer first, however little it emits."""
    copy_seconds_per_byte: float = 0.8e-9
    read_seconds_per_byte: float = 1.5e-9
    output_seconds_per_byte: float = 1.5e-9
    system_call_seconds: float = 3e-6
    open_seconds: float = 0.005
    """Asking the NameNode for a file's blocks, and connecting to one."""
    fetch_seconds: float = 0.002
    """Fetching one map's output."""
    native_share: float = 0.4
    """What is left of sorting and merging under the native collector."""
    codec_seconds: float = 1.0
    """How many times as long a codec takes in a task as it does through IFile alone."""


@functools.cache
def fitted() -> Constants:
    return msgspec.json.decode(FITTED.read_bytes(), type=Constants)
