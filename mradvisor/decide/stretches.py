"""Cuts each file anew by itself: adjacent blocks are merged, or cut into more. The job's own format reads them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mradvisor.decide.placement import Placement
from mradvisor.decide.sizes import LEAST_BYTES, Layout, Sizes
from mradvisor.model.job import Job, Split
from mradvisor.model.plan import Range

# FileInputFormat.SPLIT_SLOP: a part may be a tenth over its share.
SLOP = 0.1


class Stretches:
    """Splits that are adjacent in one file, and cut only where a block ends.

    Any other cut was somebody's choice: NLineInputFormat's, for one, or a number of maps that the user asked for.
    """

    def __init__(self, job: Job, sizes: Sizes, placement: Placement) -> None:
        self._job, self._anywhere, self._placement = job, sizes.cuts_anywhere, placement
        files: dict[str, int] = {}
        file_numbers = np.array([files.setdefault(split.path, len(files)) for split in job.splits])
        self._order = order = np.lexsort((sizes.starts, file_numbers))
        starts, lengths, cuttable = sizes.starts[order], sizes.lengths[order], sizes.cuttable[order]
        adjacent = (np.diff(file_numbers[order]) == 0) & (np.diff(starts) == lengths[:-1])
        continues = adjacent & cuttable[:-1] & cuttable[1:] & (lengths[:-1] == job.block_bytes)
        self._firsts = np.flatnonzero(np.append(True, ~continues))
        self._blocks = np.diff(np.append(self._firsts, len(order)))
        self._lengths = np.add.reduceat(lengths, self._firsts)
        free = cuttable[self._firsts] & self._anywhere
        self._most_parts = np.where(free, np.maximum(1, self._lengths // LEAST_BYTES), self._blocks)
        self.layout = functools.cache(self._layout)

    def _parts(self, maps: int) -> NDArray[np.int64]:
        shares = self._lengths / max(1, int(self._lengths.sum()))
        return np.asarray(np.clip(np.ceil(shares * maps - SLOP), 1, self._most_parts), dtype=np.int64)

    def _layout(self, wanted: int) -> Layout:
        lengths, parts = self._lengths, self._parts(wanted)
        largest, maps = -(-lengths // parts), int(parts.sum())
        if not self._anywhere:
            largest = np.minimum(lengths, np.maximum(largest, -(-self._blocks // parts) * self._job.block_bytes))
        # A map's node holds one of its blocks, and the others only by chance.
        chance = self._placement.chance
        near = chance + (1 - chance) * np.minimum(1, parts / self._blocks)
        local_share = min(self._placement.share(maps), float((near * lengths).sum()) / max(1, int(lengths.sum())))
        return Layout(maps=maps, largest_bytes=int(largest.max()), pieces=maps, local_share=local_share)

    def ranges(self, wanted: int) -> Iterator[Range]:
        parts_of_each = self._parts(wanted).tolist()
        free_seats = Counter(host.name for host in self._placement.seats(sum(parts_of_each)))
        order = self._order.tolist()
        for first, blocks, parts in zip(self._firsts.tolist(), self._blocks.tolist(), parts_of_each, strict=True):
            splits = [self._job.splits[number] for number in order[first : first + blocks]]
            for start, end in itertools.pairwise(self._edges(splits, parts)):
                host = _take_seat(free_seats, self._held_bytes(splits, start, end)) if free_seats else None
                yield Range(split=order[first], start=start, length=end - start, host=host)

    def _edges(self, splits: Sequence[Split], parts: int) -> list[int]:
        start, end = splits[0].start, splits[-1].start + splits[-1].length
        if self._anywhere:
            return [start + (end - start) * part // parts for part in range(parts + 1)]
        return [*(splits[len(splits) * part // parts].start for part in range(parts)), end]

    def _held_bytes(self, splits: Sequence[Split], start: int, end: int) -> dict[str, int]:
        """Say how much of that range each host holds."""
        block_bytes = max(1, splits[0].length)
        first, last = (start - splits[0].start) // block_bytes, math.ceil((end - splits[0].start) / block_bytes)
        held: dict[str, int] = {}
        for split in splits[min(first, len(splits) - 1) : last]:
            for host in split.hosts:
                held[host] = held.get(host, 0) + min(end, split.start + split.length) - max(start, split.start)
        return held


def _take_seat(free_seats: Counter[str], held_bytes: dict[str, int]) -> str | None:
    """Take one on the node that holds most, or else on the one that was last to be given any."""
    holders = [(held, free_seats[host], host) for host, held in held_bytes.items() if host in free_seats]
    host = max(holders)[2] if holders else next(reversed(free_seats))
    free_seats[host] -= 1
    if not free_seats[host]:
        del free_seats[host]
    return host or None
