"""Tasks spend their time collecting garbage, which means that their heap is nearly full."""

from collections.abc import Iterator

from mradvisor.findings import losses, sizing
from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration

# Of the tasks' time. With room enough, collecting takes about the second share.
SHARE, USUAL_SHARE = 0.1, 0.03
REUSE = "reuse Writables in place of making one for each record"


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks_in_containers():
        if tasks.gc_seconds < SHARE * tasks.total_seconds:
            continue
        heap_mb, granted_mb = seen.job.heap_mb(task), seen.granted_mb(task)
        evidence = f"{task} tasks spend {duration(tasks.gc_seconds)} of {duration(tasks.total_seconds)} "
        evidence += f"collecting garbage, in a heap of {heap_mb:,} MB"
        loss = losses.of_work(seen, task, tasks.gc_seconds - USUAL_SHARE * tasks.total_seconds)
        if seen.made_smaller(task):
            own_mb = seen.execution.as_job(tuned=False).container_mb(task)
            advice = "mradvisor had made their container smaller; a size that the job sets itself is kept"
            yield Found(evidence, advice, {settings.TASK_MB[task]: own_mb}, loss)
        elif 1.5 * heap_mb <= granted_mb * sizing.HEAP_SHARE and not seen.setup.runs_children:
            values = sizing.with_heap(seen, task, round(granted_mb * sizing.HEAP_SHARE))
            yield Found(evidence, f"let the heap fill their {granted_mb:,} MB container, and {REUSE}", values, loss)
        else:
            values = sizing.grown(seen, task, 1.5 * max(granted_mb, heap_mb / sizing.HEAP_SHARE))
            # The larger containers take about the memory that their shorter time gives back.
            advice = f"give them half as much again, and {REUSE}" if values else REUSE
            yield Found(evidence, advice, values, loss._replace(mb_seconds=0))
