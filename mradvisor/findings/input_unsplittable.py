"""A large file that cannot be split is read by one map, however many cores there are."""

import math
from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model.record import MB
from mradvisor.model.units import size

LARGE_BYTES, SPLIT_BYTES = 256 * MB, 128 * MB


def find(seen: Seen) -> Iterator[Found]:
    largest = seen.setup.unsplittable_bytes
    if largest >= LARGE_BYTES:
        yield Found(
            f"one map must read a file of {size(largest)} whole",
            f"store it as bzip2 or a block-compressed SequenceFile, or as {math.ceil(largest / SPLIT_BYTES)} files",
        )
