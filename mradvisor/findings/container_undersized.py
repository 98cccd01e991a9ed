"""Tasks came close to the limit at which YARN kills them."""

from collections.abc import Iterator

from mradvisor.findings import sizing
from mradvisor.findings.seen import Found, Seen

FULL = 0.92


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks_in_containers():
        container_mb = seen.granted_mb(task)
        if tasks.peak_mb >= FULL * container_mb:
            values = sizing.grown(seen, task, tasks.peak_mb / 0.75, seen.job.heap_mb(task))
            yield Found(
                f"a {task} task used {tasks.peak_mb:,} MB of its {container_mb:,} MB container",
                "leave a quarter free, with the same heap" if values else "it is the largest there is, so hold less",
                values,
            )
