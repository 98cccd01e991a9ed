"""A value that Hadoop cannot read, or that fails a task."""

import re
from collections.abc import Iterator

from mradvisor.findings import sizing
from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.job import Jvm
from mradvisor.model.setting import Fault

# MapTask and MergeManagerImpl throw for these. Hadoop puts up with other wrong values, or never reads them.
CHECKED = {settings.SORT_MB, settings.SPILL_SHARE, *settings.SHUFFLE} - {settings.SHUFFLE_MERGE_SHARE}
# Hadoop's own objects in a task.
LEAST_ROOM_MB = 16
# -Xmx1gb, -Xms512MiB
WRONG_SIZE = re.compile(r"(-Xm[xsn]\d+[kKmMgG])i?[bB]\b")


def find(seen: Seen) -> Iterator[Found]:
    shuffles = bool(seen.execution.reducers)
    for name, value in seen.values.items():
        if name in settings.TABLE and (fault := settings.TABLE[name].fault(value)):
            evidence = f"{name} is {value[:50]!r}, but must be {fault.wanted}"
            yield Found(evidence, "correct it", {name: fault.nearest}, is_fatal=_fails(seen, name, fault))
    if not seen.job.is_local:
        yield from _of_options(seen)
    if shuffles:
        yield from _of_buffers(seen)
    for task in seen.kinds if seen.in_containers else ():
        container_mb, heap_mb = seen.granted_mb(task), seen.job.heap_mb(task)
        if heap_mb > container_mb:
            yield Found(
                f"the {task} heap of {heap_mb:,} MB is larger than its {container_mb:,} MB container",
                "make the container hold it, or YARN kills the task once the heap fills",
                sizing.sized(seen, task, heap_mb / sizing.HEAP_SHARE, heap_mb),
            )


def _fails(seen: Seen, name: str, fault: Fault) -> bool:
    sizes = [] if seen.job.is_local else [settings.MASTER_MB, *map(settings.TASK_MB.get, seen.kinds)]
    is_unreadable = "number" in fault.wanted
    return (bool(seen.execution.reducers) and name in CHECKED) or (is_unreadable and name in sizes)


def _of_options(seen: Seen) -> Iterator[Found]:
    jvms: list[Jvm] = ["master"] if seen.job.flag(settings.UBER) else ["master", *seen.kinds]
    for name in dict.fromkeys(map(seen.job.options_key, jvms)):
        options = seen.job.text(name)
        if wrong := WRONG_SIZE.search(options):
            yield Found(
                f"{name} has {wrong[0]}, with which no JVM starts",
                "give the unit as one letter",
                {name: WRONG_SIZE.sub(r"\1", options)},
                is_fatal=True,
            )


def _of_buffers(seen: Seen) -> Iterator[Found]:
    job = seen.job
    segment, merge = job.number(settings.SHUFFLE_SEGMENT_SHARE), job.number(settings.SHUFFLE_MERGE_SHARE)
    if segment >= merge:
        yield Found(
            f"{settings.SHUFFLE_SEGMENT_SHARE} is {segment}, but must be below the merge's {merge}",
            "lower it, or every reducer fails",
            {settings.SHUFFLE_SEGMENT_SHARE: f"{merge / 2:.3g}"},
            # MergeManagerImpl first cuts a segment down to 2 GB.
            is_fatal=sizing.heap_of(seen, "reduce") * job.number(settings.SHUFFLE_SHARE) * merge < 1900,
        )
    sort_mb, heap_mb = job.number(settings.SORT_MB), sizing.heap_of(seen, "map")
    may_be_uber = job.flag(settings.UBER) and sort_mb < 0.9 * job.master_heap_mb
    has_ended = seen.outcome.failure or seen.outcome.state == "SUCCEEDED"
    if seen.values and 0 < 0.9 * heap_mb < sort_mb and not may_be_uber and not has_ended:
        whose = "the driver's free" if job.is_local else "a map's"
        yield Found(
            f"a sort buffer of {sort_mb:,.0f} MB does not fit {whose} heap of {heap_mb:,} MB",
            "make it a quarter of the heap",
            sizing.sort_buffer(heap_mb),
            is_fatal=sort_mb + (0 if job.is_local else LEAST_ROOM_MB) > heap_mb,
        )
