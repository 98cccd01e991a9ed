"""A large file that cannot be split is read by one map, however many cores there are."""

import math
from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import Found, Seen
from mradvisor.model.record import MB
from mradvisor.model.units import size

SPLIT_BYTES = 128 * MB
CURE = "no split size cuts such a file: store it as bzip2 or a block-compressed SequenceFile"


def find(seen: Seen) -> Iterator[Found]:
    largest, tasks = seen.setup.unsplittable_bytes, seen.outcome.map_tasks
    seconds = tasks.longest_seconds if tasks else largest * losses.BYTE_SECONDS
    if largest and max(largest / SPLIT_BYTES, seconds / losses.GOOD_TASK_SECONDS) >= 2:
        pieces = math.ceil(max(largest / SPLIT_BYTES, seconds / losses.GOOD_TASK_SECONDS))
        yield Found(
            f"one map must read a file of {size(largest)} whole",
            f"{CURE}, or as {pieces:,} files",
            loss=losses.of_wait(seen, seconds * (1 - 1 / pieces)),
        )
