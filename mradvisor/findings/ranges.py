"""A setting's value in, what is wrong with it out. The limits are MapTask's and MergeManagerImpl's."""

import math
import re
from typing import NamedTuple

from mradvisor.model import settings


class Fault(NamedTuple):
    wanted: str
    nearest: object


# name: (least, most, Hadoop's default). Whole numbers where the default is one.
RANGES: dict[str, tuple[float, float, float]] = {
    settings.SORT_MB: (1, 2047, 100),
    settings.SORT_FACTOR: (2, math.inf, 10),
    settings.SPILL_SHARE: (0.0001, 1, 0.8),
    settings.SLOW_START: (0, 1, 0.05),
    settings.SHUFFLE_SHARE: (0.0001, 1, 0.7),
    settings.SHUFFLE_SEGMENT_SHARE: (0, 1, 0.25),
    settings.SHUFFLE_MERGE_SHARE: (0.0001, 1, 0.66),
    settings.SHUFFLE_KEPT_SHARE: (0, 1, 0.0),
    settings.PARALLEL_COPIES: (1, math.inf, 5),
    settings.IO_BUFFER: (1, math.inf, 4096),
    settings.TIMEOUT: (-math.inf, math.inf, 600_000),
    settings.MASTER_MB: (1, math.inf, 1536),
    "mapreduce.job.heap.memory-mb.ratio": (0.0001, 1, 0.8),
    **dict.fromkeys((settings.MAP_MB, settings.REDUCE_MB), (-1, math.inf, 1024)),
    **dict.fromkeys((settings.MIN_SPLIT, settings.MAX_SPLIT), (0, math.inf, 128 << 20)),
}
FLAGS = {settings.UBER, settings.COMPRESS, *settings.SPECULATION}


def fault(name: str, value: str) -> Fault | None:
    value = value.strip().lower()
    if name in FLAGS and value not in ("true", "false", ""):
        return Fault("true or false", str(value in ("yes", "on", "1")).lower())
    if name not in RANGES or not value or "${" in value:
        return None
    least, most, default = RANGES[name]
    whole = isinstance(default, int)
    if sized := re.fullmatch(r"(\d+) ?([kmg])b?", value):
        count = int(sized[1]) << 10 * " kmg".index(sized[2])
        return Fault("a plain number, with no unit", count >> 20 if name.endswith("mb") else count)
    if not re.fullmatch(r"[-+]?\d+" if whole else r"[-+]?(\d+\.?\d*|\.\d+)(e-?\d+)?", value):
        return Fault("a whole number" if whole else "a number", default)
    if not least <= (number := float(value)) <= most:
        nearest = number / 100 if not whole and 1 < number <= 100 else default
        return Fault(f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}", nearest)
    return None
