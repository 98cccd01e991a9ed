"""Tasks hold memory that they never use, and that other tasks could."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings

USED = 0.4


def find(seen: Seen) -> Iterator[Found]:
    if seen.outcome.state != "SUCCEEDED":
        return
    for task, tasks in seen.tasks_in_containers():
        container = seen.job.container_mb(task)
        sort_mb = seen.job.number(settings.SORT_MB) if task == "map" else 0
        needed = max(settings.PLAIN_CONTAINER_MB, 1.5 * tasks.peak_mb, 2 * sort_mb)
        ours = settings.TASK_MB[task] in seen.changed
        if not ours and 0 < tasks.peak_mb <= USED * container and needed + 512 <= container:
            yield Found(
                f"no {task} task used more than {tasks.peak_mb:,} MB of its {container:,} MB container",
                "ask for half as much again as the peak, if the input will not grow",
                seen.sized(task, needed),
            )
