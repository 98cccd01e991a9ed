"""The cures for a job that ran out of some kind of memory, or asked for too much. failed_run.py picks among them."""

import math

from mradvisor.findings import sizing
from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.job import Jvm, Task
from mradvisor.model.outcome import Cause, Failure
from mradvisor.model.record import MB

AT_MAXIMUM = "the cluster grants no larger container"
# Below this share of the heap, the shuffle's buffer is not what fills it.
SMALL_SHUFFLE_SHARE = 0.25
# Over the address space that a container had when it was killed.
VIRTUAL_MARGIN = 1.2


def jvm_of(seen: Seen, failure: Failure) -> Jvm:
    return "master" if failure.task == "master" or seen.outcome.uber else task_of(failure)


def task_of(failure: Failure) -> Task:
    return "reduce" if failure.task == "reduce" else "map"


def _heap_mb(seen: Seen, failure: Failure) -> int:
    is_masters = failure.task == "master" and not seen.job.is_local
    return seen.job.master_heap_mb if is_masters else sizing.heap_of(seen, task_of(failure))


def _out_of_heap(seen: Seen, failure: Failure, who: str) -> str:
    heap_mb = _heap_mb(seen, failure)
    if seen.job.is_local:
        return f"{who} ran out of the driver's heap, which had {heap_mb:,} MB free"
    is_borrowed = seen.outcome.uber and failure.task != "master"
    return f"{who} ran out of {"the master's" if is_borrowed else 'its'} {heap_mb:,} MB heap"


def heap(seen: Seen, failure: Failure, who: str) -> Found:
    heap_mb, sort_mb = _heap_mb(seen, failure), int(seen.job.number(settings.SORT_MB))
    evidence = _out_of_heap(seen, failure, who)
    if failure.task == "map" and seen.execution.reducers and sort_mb > 0.7 * heap_mb:
        evidence += f", of which the sort buffer asks for {sort_mb:,} MB"
        return Found(evidence, "make the buffer a quarter of the heap", sizing.sort_buffer(heap_mb))
    if seen.job.is_local:
        wanted_mb = math.ceil(max(1024, 2.5 * heap_mb) / sizing.STEP_MB) * sizing.STEP_MB
        variable = settings.DRIVER_OPTIONS
        export = f'export {variable}="${variable} -Xmx{wanted_mb}m"'
        return Found(evidence, f"local mode ignores the tasks' own options, so give the driver more: `{export}`")
    jvm = jvm_of(seen, failure)
    granted_mb = seen.granted_mb(jvm)
    if 2 * heap_mb <= granted_mb * sizing.HEAP_SHARE and not seen.setup.runs_children:
        values = sizing.with_heap(seen, jvm, round(granted_mb * sizing.HEAP_SHARE))
        return Found(evidence, f"let the heap fill its {granted_mb:,} MB container", values)
    if values := sizing.grown(seen, jvm, max(2 * granted_mb, heap_mb * 5 // 2)):
        return Found(evidence, "enlarge the heap with its container, or hold fewer records at once", values)
    return Found(evidence, f"{AT_MAXIMUM}, so hold fewer records at once, or use more tasks")


def shuffle_heap(seen: Seen, failure: Failure, who: str) -> Found:
    job, heap_mb = seen.job, _heap_mb(seen, failure)
    share, base_bytes = job.number(settings.SHUFFLE_SHARE), job.number_or(settings.SHUFFLE_BYTES, 0)
    is_base_too_large = base_bytes > heap_mb * MB > 0
    if share <= SMALL_SHUFFLE_SHARE and not is_base_too_large:
        return heap(seen, failure, who)
    values: sizing.Values = {settings.SHUFFLE_SHARE: round(min(share, max(0.2, share / 2)), 2)}
    if is_base_too_large:
        values[settings.SHUFFLE_BYTES] = heap_mb * MB
    return Found(
        f"{_out_of_heap(seen, failure, who)} in the shuffle, whose buffer may take {share:.0%} of it",
        "lower that share; a larger heap would not help, since the buffer grows with it",
        values,
    )


def killed(seen: Seen, failure: Failure, who: str) -> Found:
    jvm, heap_mb = jvm_of(seen, failure), _heap_mb(seen, failure)
    granted_mb = seen.granted_mb(jvm)
    if failure.cause is Cause.VIRTUAL:
        return _for_virtual_memory(seen, failure, who)
    used = f", at {failure.used_mb:,} MB" if failure.used_mb else ""
    evidence = f"YARN killed {who} for passing the physical memory limit of its {granted_mb:,} MB container{used}"
    wanted_mb = max(2 * granted_mb, heap_mb * 3 // 2, (failure.used_mb or 0) * 5 // 4)
    if values := sizing.grown(seen, jvm, wanted_mb, heap_mb):
        return Found(evidence, "enlarge the container and not the heap, since the room is needed beside it", values)
    smaller_heap = sizing.smaller_heap(seen, jvm, min(heap_mb * 3 // 4, granted_mb // 2))
    return Found(evidence, f"{AT_MAXIMUM}, so leave more of it beside the heap", smaller_heap)


def _for_virtual_memory(seen: Seen, failure: Failure, who: str) -> Found:
    """The limit is the container's size times the node's ratio, which the message gives away."""
    jvm, used_mb, allowed_mb = jvm_of(seen, failure), failure.used_virtual_mb, failure.allowed_virtual_mb
    granted_mb = seen.granted_mb(jvm)
    evidence = f"YARN killed {who} for passing the virtual memory limit of its {granted_mb:,} MB container"
    wanted_mb = 2.0 * granted_mb
    if used_mb and allowed_mb:
        evidence += f": it had reserved {used_mb:,} MB of address space, and may have {allowed_mb:,}"
        wanted_mb = max(granted_mb + 1, granted_mb * VIRTUAL_MARGIN * used_mb / allowed_mb)
    of_site = "have the nodes' yarn.nodemanager.vmem-check-enabled set to false, since that space costs no memory"
    if wanted_mb > sizing.most_mb(seen, jvm):
        return Found(evidence, f"no container is large enough, so {of_site}")
    values = sizing.sized(seen, jvm, wanted_mb, _heap_mb(seen, failure))
    return Found(evidence, f"enlarge the container and keep the heap, or {of_site}", values)


def above_maximum(seen: Seen, failure: Failure, who: str) -> Found:
    """The master names only the first kind of task that is too large, so the other is held to the limit too."""
    named = jvm_of(seen, failure)
    asked_mb = failure.asked_mb or seen.job.container_mb(named)
    asked_cores, most_cores = failure.asked_cores or 0, failure.limit_cores or 0
    values: sizing.Values = {}
    faults = []
    if asked_cores > most_cores > 0:
        faults.append(f"{asked_cores:,} vcores, and the scheduler grants at most {most_cores:,}")
        values[settings.CORES[named]] = max(1, most_cores - 1)  # The master has one too.
    if not faults or asked_mb > (failure.limit_mb or math.inf):
        granted = f"at most {failure.limit_mb:,} MB" if failure.limit_mb else "less"
        faults.append(f"{asked_mb:,} MB, and the scheduler grants {granted}")
    if failure.limit_mb:
        jvms: list[Jvm] = ["master", *seen.kinds]
        for jvm in jvms:
            if (asked_mb if jvm == named else seen.job.container_mb(jvm)) > failure.limit_mb:
                values |= sizing.sized(seen.with_values(values), jvm, failure.limit_mb)
    advice = "ask for what fits under the maximum, with room for the job's other containers"
    return Found(f"{who} asked for {'; and for '.join(faults)}", advice, values)
