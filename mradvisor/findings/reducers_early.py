"""Reducers start long before the maps end, and hold their containers with nothing to do."""

from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import NOTABLE_SECONDS, Found, Seen
from mradvisor.model import settings
from mradvisor.model.units import duration, plural

LATE_START, EARLY_START = 0.9, 0.5
# What is still spent waiting with the later start, for the last wave of maps.
SHARE_LEFT = 0.3


def find(seen: Seen) -> Iterator[Found]:
    tasks, maps = seen.outcome.reduce_tasks, seen.outcome.map_tasks
    if not tasks or not maps or not seen.in_containers or seen.job.number(settings.SLOW_START) > EARLY_START:
        return
    fetching_seconds = seen.counters["REDUCE_SHUFFLE_BYTES"] * losses.BYTE_SECONDS
    idle_seconds = tasks.waiting_seconds - fetching_seconds
    if idle_seconds >= NOTABLE_SECONDS * tasks.count and settings.SLOW_START not in seen.changed:
        # Of a few maps, the last alone is more than a tenth.
        start = LATE_START if maps.count >= 100 else 1.0
        waited = duration(tasks.waiting_seconds / tasks.count)
        yield Found(
            f"{plural(tasks.count, 'reducer')} waited {waited} for the maps",
            "start them when the maps are done, or nearly",
            {settings.SLOW_START: start},
            losses.of_holding(seen, "reduce", idle_seconds * (1 - SHARE_LEFT)),
        )
