"""One task runs far longer than the others, and the job waits for it."""

from collections.abc import Iterator

from mradvisor.findings import losses, resplitting
from mradvisor.findings.seen import NOTABLE_SECONDS, Found, Seen
from mradvisor.model.units import duration

SKEW = 3
SLOW = "their inputs are alike, so look for a slow node or a slow record"


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks():
        if tasks.count < 2 or tasks.longest_seconds < max(NOTABLE_SECONDS, SKEW * tasks.median_seconds):
            continue
        evidence = f"the longest {task} task takes {seen.about}{duration(tasks.longest_seconds)}"
        evidence += f", and the median one {duration(tasks.median_seconds)}"
        if tasks.most_records < 2 * max(1, tasks.median_records):
            loss = losses.of_wait(seen, tasks.longest_seconds - tasks.median_seconds)
            speculation = f"mapreduce.{task}.speculative"
            if seen.job.text(speculation).lower() == "false" and speculation not in seen.changed:
                advice = f"{SLOW}; a second attempt may outrun it, if tasks have no side effects"
                yield Found(evidence, advice, {speculation: "true"}, loss)
            else:
                yield Found(evidence, SLOW, loss=loss)
        elif task == "map" and not seen.count_is_ours(task):  # For reducers, key_skew has said it.
            yield Found(
                f"{evidence}; they read {tasks.most_records:,} and {tasks.median_records:,} records",
                *resplitting.cure(seen, tasks.count, "even the maps' inputs out", are_smaller=True),
                losses.of_wait(seen, tasks.longest_seconds - tasks.total_seconds / tasks.count),
            )
