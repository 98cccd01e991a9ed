"""Each file gets a map of its own, and a map's start costs more than reading a small file."""

import math
from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import Found, Seen
from mradvisor.model.record import MB
from mradvisor.model.units import plural, size

SPLIT_BYTES = 128 * MB
# Joining is worth a change of code if it leaves at most one map in so many.
FEWER = 4


def find(seen: Seen) -> Iterator[Found]:
    files, total = seen.setup.files, seen.execution.input_bytes
    if not 0 < files <= seen.maps or seen.count_is_ours("map") or seen.setup.splitting == "other":
        return
    maps = max(math.ceil(total / SPLIT_BYTES), losses.enough_tasks(seen, "map"))
    if files < FEWER * maps:
        return
    split_bytes = SPLIT_BYTES if maps <= math.ceil(total / SPLIT_BYTES) or not total else math.ceil(total / maps)
    how = "let each map read more of them" if seen.setup.splitting == "combined" else seen.engine.joining_files
    yield Found(
        f"{files:,} files of {size(total / files)} on average each get a map",
        f"for about {plural(maps, 'map')} in all, {how}",
        seen.engine.values_for_joined_files(split_bytes),
        losses.of_work(seen, "map", (seen.maps - maps) * losses.start_seconds(seen, "map")),
    )
