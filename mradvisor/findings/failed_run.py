"""Why the job failed, or an attempt did before a retry passed."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings
from mradvisor.model.job import Task
from mradvisor.model.outcome import Cause
from mradvisor.model.units import duration


def find(seen: Seen) -> Iterator[Found]:
    if not (failure := seen.outcome.failure):
        return
    task: Task = "reduce" if failure.task == "reduce" else "map"
    job, in_master = seen.job, failure.task == "master" or seen.outcome.uber
    who = "the master" if in_master else f"a {task} task"
    container = job.container_mb("master" if in_master else task)
    heap = job.master_heap_mb if in_master else job.heap_mb(task)

    def sized(container_mb: int, heap_mb: int | None = None) -> dict[str, object]:
        if in_master:
            return {
                job.memory_resource_key("master") or settings.MASTER_MB: container_mb,
                settings.MASTER_OPTIONS: f"-Xmx{heap_mb or container_mb * 4 // 5}m",
            }
        return seen.sized(task, container_mb, heap_mb)

    match failure.cause:
        case Cause.HEAP | Cause.CONTAINER | Cause.VIRTUAL if seen.made_smaller("master" if in_master else task):
            yield Found(
                f"{who} ran out of memory in a container that mradvisor had made smaller, at {container:,} MB",
                "the job is not at fault; its next run has its own size again",
            )
        case Cause.HEAP:
            sort_mb = int(job.number(settings.SORT_MB))
            if task == "map" and seen.execution.reducers and sort_mb > 0.7 * heap:
                evidence = f"{who} ran out of its {heap:,} MB heap, of which the sort buffer asks for {sort_mb:,} MB"
                yield Found(evidence, "make the buffer a quarter of the heap", {settings.SORT_MB: heap // 4})
            else:
                advice = "double the heap with its container, or hold fewer records at once"
                yield Found(f"{who} ran out of its {heap:,} MB heap", advice, sized(max(2 * container, heap * 5 // 2)))
        case Cause.CONTAINER | Cause.VIRTUAL:
            kind = "virtual" if failure.cause is Cause.VIRTUAL else "physical"
            yield Found(
                f"YARN killed {who} for passing the {kind} memory limit of its {container:,} MB container",
                f"enlarge the container and keep the {heap:,} MB heap, since the room is needed beside it",
                sized(max(2 * container, heap * 3 // 2), heap),
            )
        case Cause.ABOVE_MAXIMUM:
            most = failure.limit_mb
            granted = f"at most {most:,} MB" if most else "less"
            yield Found(
                f"{who} asked for {container:,} MB, and the scheduler grants {granted}",
                "ask for no more than the maximum",
                sized(most // 512 * 512 or most) if most else {},
            )
        case Cause.TIMEOUT:
            limit_ms = int(job.number(settings.TIMEOUT))
            yield Found(
                f"{who} reported no progress for {duration(limit_ms / 1000)}",
                "call context.progress() in its long loop, or allow it longer",
                {settings.TIMEOUT: 3 * limit_ms},
            )
        case Cause.EXCEPTION:
            application = seen.outcome.job_id.replace("job", "application")
            yield Found(
                f"{who} threw {failure.exception}",
                f"mend the code or the record; `yarn logs -applicationId {application}` has the message",
            )
        case Cause.CLUSTER:
            yield Found(
                f"{who} was preempted, or lost its node", "the job is not at fault; use a queue with room for it"
            )
