"""Reads from a device's chain how long its sequential runs are, for so many streams at once."""

import functools
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import msgspec

from mradvisor.model.chain import Chain
from mradvisor.spill import markov

# It was trained on the emulated disk of docs/spills.md.
SHIPPED = Path(__file__).with_name("chain.json")
# Fewer requests than this say little of a kind.
ENOUGH_REQUESTS = 200


class Run(NamedTuple):
    bytes_per_seek: float
    interfered_share: float


class Runs:
    """A site's own traces come first, for each kind of request that they have enough of."""

    def __init__(self, trained: Chain) -> None:
        self._sources = _by_kind(trained), _shipped()

    def expected(self, streams: float, *, is_read: bool) -> Run:
        """Give it for that many streams, or else for the nearest number that was seen."""
        wanted = markov.kind(round(streams), is_read=is_read)
        for source in self._sources:
            # Writes that were learned with no number of streams stand for any.
            if found := source.get(wanted) or (None if is_read else source.get(markov.UNCOUNTED)):
                return found
        alike = [kind for kind in _shipped() if markov.is_read(kind) == is_read]
        return _shipped()[min(alike, key=lambda kind: abs(kind - wanted))]


def usable_kinds(chain: Chain) -> int:
    """Count the kinds of request that a chain has enough of."""
    return len(_by_kind(chain))


@functools.cache
def _shipped() -> dict[int, Run]:
    return _by_kind(msgspec.json.decode(SHIPPED.read_bytes(), type=Chain))


def _by_kind(chain: Chain) -> dict[int, Run]:
    """In a chain's steady state, a run's expected length is the mean request over the chance of a break."""
    totals: dict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
    for row in chain.counts.values():
        for state, count in row.items():
            kind, kb, broke = markov.parts(state)
            for place, amount in enumerate((1, kb * 1024, broke)):
                totals[kind][place] += amount * count
    return {
        kind: Run(size_bytes / max(1, breaks), breaks / requests)
        for kind, (requests, size_bytes, breaks) in totals.items()
        if requests >= ENOUGH_REQUESTS
    }
