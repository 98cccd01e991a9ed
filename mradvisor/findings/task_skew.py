"""One task runs far longer than the others, and the job waits for it."""

from collections.abc import Iterator

from mradvisor.findings.seen import NOTABLE_SECONDS, Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration, size

SKEW = 3


def find(seen: Seen) -> Iterator[Found]:
    for task, tasks in seen.tasks():
        if tasks.count < 2 or tasks.longest_seconds < max(NOTABLE_SECONDS, SKEW * tasks.median_seconds):
            continue
        evidence = f"the longest {task} task takes {seen.about}{duration(tasks.longest_seconds)}"
        evidence += f", and the median one {duration(tasks.median_seconds)}"
        if tasks.most_records < 2 * tasks.median_records:
            advice = "their inputs are alike, so look for a slow node or a slow record; a second attempt may outrun it"
            yield Found(evidence, advice, {f"mapreduce.{task}.speculative": "true"})
        elif task == "map" and not seen.count_is_ours(task):  # For reducers, key_skew has said it.
            mean_bytes = seen.execution.input_bytes // tasks.count
            yield Found(
                f"{evidence}; they read {tasks.most_records:,} and {tasks.median_records:,} records",
                f"even the splits out at {size(mean_bytes)}, cutting any file that cannot be split",
                {settings.MAX_SPLIT: mean_bytes},
            )
