"""Tasks spend their time collecting garbage, which means that their heap is nearly full."""

from collections.abc import Iterator

from mradvisor.findings.seen import HEAP_SHARE, Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration

SHARE = 0.1


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks_in_containers():
        if tasks.gc_seconds >= max(2.0, SHARE * tasks.total_seconds):
            evidence = f"{task} tasks spend {duration(tasks.gc_seconds)} of {duration(tasks.total_seconds)} "
            evidence += f"collecting garbage, in a heap of {seen.job.heap_mb(task):,} MB"
            if seen.made_smaller(task):
                own_mb = seen.execution.as_job(tuned=False).container_mb(task)
                advice = "mradvisor had made their container smaller; a size that the job sets itself is kept"
                yield Found(evidence, advice, {settings.TASK_MB[task]: own_mb})
                continue
            yield Found(
                evidence,
                "give them half as much again, and reuse Writables in place of making one for each record",
                seen.sized(task, 1.5 * max(seen.job.container_mb(task), seen.job.heap_mb(task) / HEAP_SHARE)),
            )
