"""Deals a job's splits out to even maps: to one on a node that holds the split, else in its rack, else anywhere."""

import heapq
import math
from collections.abc import Iterator, Sequence

import numpy as np

from mradvisor.decide.placement import Placement
from mradvisor.decide.sizes import LEAST_BYTES, Layout, Sizes
from mradvisor.model.job import Host, Job, Split
from mradvisor.model.plan import Range

# Assumed: opening a file takes about 10 ms, in which a map gets through this much. A split's weight includes it.
OPEN_BYTES = 256 << 10
# A task holds all its splits at once, at about half a kilobyte each.
MAX_PIECES = 10_000
# A map may be this much over its share, to spare a cut. The sort buffer's margin for one spill is larger.
TOLERANCE = 0.01

Piece = tuple[int, int, int]
"""A split's number, and a start and a length within it."""
Heap = list[tuple[int, int]]
"""Some maps, each as its load and its number. A load may be out of date, and is then too low."""


class Groups:
    def __init__(self, job: Job, sizes: Sizes, placement: Placement, *, may_cut: bool) -> None:
        self._splits, self._placement = job.splits, placement
        order = np.argsort(-sizes.lengths, kind="stable")
        lengths = sizes.lengths[order]
        is_free = sizes.cuttable[order] & (lengths >= 2 * LEAST_BYTES) & (may_cut and sizes.cuts_anywhere)
        self._whole, self._free = order[~is_free], order[is_free]
        """The numbers of the splits that stay whole, and of those that may be cut. The largest are first."""
        self._most_maps = len(self._whole) + int((lengths[is_free] // LEAST_BYTES).sum())
        self._weight_sums = np.append(0, np.cumsum(lengths + OPEN_BYTES))
        self._whole_sums = np.append(0, np.cumsum(lengths[~is_free] + OPEN_BYTES))

    def _maps(self, wanted: int) -> int:
        return min(max(wanted, math.ceil(len(self._splits) / MAX_PIECES)), self._most_maps)

    def _even_weight(self, maps: int) -> int:
        return -(-int(self._weight_sums[-1]) // maps)

    def _least_weight(self, maps: int) -> int:
        """Bound the heaviest map from below. Of the k x maps + 1 largest whole splits, some map gets k + 1."""
        ends = np.arange(1, len(self._whole_sums), maps)
        crowded = self._whole_sums[ends] - self._whole_sums[ends - 1 - np.arange(len(ends))]
        return max(self._even_weight(maps), int(crowded.max(initial=0)))

    def layout(self, wanted: int) -> Layout:
        """Give the exact number of maps, and estimate the rest."""
        maps, splits = self._maps(wanted), len(self._splits)
        weight = self._least_weight(maps)
        fewest_pieces = int(np.searchsorted(self._weight_sums, weight, side="right")) - 1
        cuts = maps - math.gcd(splits, maps) if len(self._free) else 0  # That is exact for splits of one size.
        opening = OPEN_BYTES * fewest_pieces if fewest_pieces else min(OPEN_BYTES, OPEN_BYTES * splits // maps)
        return Layout(
            maps=maps,
            largest_bytes=weight - opening,
            pieces=splits + cuts,
            local_share=self._placement.share(maps),
            is_combined=True,
        )

    def ranges(self, wanted: int) -> Iterator[Range]:
        maps = self._maps(wanted)
        # Between like loads the lower number wins, so the nodes that hold least have the first pick of it.
        seats = self._placement.seats(maps)[::-1]
        deal = _Deal(self._splits, maps, seats, self._placement.hosts)
        deal.give_whole(self._whole.tolist(), self._least_weight(maps))
        deal.give_free(self._free.tolist(), self._even_weight(maps))
        deal.fill_empty(set(self._free.tolist()))
        for number, pieces in enumerate(deal.pieces):
            pieces.sort()
            split, start, length = pieces[0]
            yield Range(split=split, start=start, length=length, host=(seats[number].name or None) if seats else None)
            for split, start, length in pieces[1:]:
                yield Range(split=split, start=start, length=length, follows=True)


class _Deal:
    """Gives the largest split first to the lightest map (Graham's LPT), among the nearest maps that have room."""

    def __init__(self, splits: Sequence[Split], maps: int, seats: Sequence[Host], hosts: Sequence[Host]) -> None:
        self._splits = splits
        self.pieces: list[list[Piece]] = [[] for _ in range(maps)]
        self._loads = [0] * maps
        self._all: Heap = [(0, number) for number in range(maps)]
        self._on_host: dict[str, Heap] = {}
        racks: dict[str, Heap] = {}
        for number, host in enumerate(seats):
            self._on_host.setdefault(host.name, []).append((0, number))
            racks.setdefault(host.rack, []).append((0, number))
        self._in_rack_of = {host.name: racks[host.rack] for host in hosts if host.rack in racks}

    def _lightest(self, heap: Heap) -> tuple[int, int]:
        load, number = heap[0]
        while load != self._loads[number]:
            heapq.heapreplace(heap, (self._loads[number], number))
            load, number = heap[0]
        return heap[0]

    def _near(self, split: Split, heaps: dict[str, Heap], most_load: int) -> int | None:
        """Find the lightest map in the heaps of the split's hosts, if it has at most that load."""
        best = None
        for host in split.hosts:
            if heap := heaps.get(host):
                lightest = self._lightest(heap)
                if best is None or lightest < best:
                    best = lightest
        return best[1] if best and best[0] <= most_load else None

    def _nearest(self, split: Split, most_load: int) -> int:
        for heaps in self._on_host, self._in_rack_of:
            if (number := self._near(split, heaps, most_load)) is not None:
                return number
        return self._lightest(self._all)[1]

    def _give(self, to_map: int, piece: Piece) -> None:
        """Only a split's first piece is charged, so that cuts do not add to the weight that was shared out."""
        number, start, length = piece
        self.pieces[to_map].append(piece)
        self._loads[to_map] += length + (OPEN_BYTES if start == self._splits[number].start else 0)

    def give_whole(self, numbers: Sequence[int], limit: int) -> None:
        for number in numbers:
            split = self._splits[number]
            self._give(self._nearest(split, limit - split.length - OPEN_BYTES), (number, split.start, split.length))

    def give_free(self, numbers: Sequence[int], level: int) -> None:
        """Fill the maps to that level: with whole splits of their nodes, then with parts of those, then with any."""
        tolerance = max(LEAST_BYTES, round(level * TOLERANCE))
        left = []
        for number in numbers:
            split = self._splits[number]
            most_load = level + tolerance - split.length - OPEN_BYTES
            to_map = self._near(split, self._on_host, most_load) if self._on_host else self._lightest(self._all)[1]
            if to_map is None or self._loads[to_map] > most_load:
                left.append((number, split.start, split.length))
            else:
                self._give(to_map, (number, split.start, split.length))
        for may_travel in False, True:
            rests = [self._pour(piece, level, tolerance, may_travel=may_travel) for piece in left]
            left = [rest for rest in rests if rest[2]]

    def _pour(self, piece: Piece, level: int, tolerance: int, *, may_travel: bool) -> Piece:
        """Cut the piece to fit the room that maps have, and give what is left of it."""
        number, start, length = piece
        split = self._splits[number]
        while length:
            full = level - (OPEN_BYTES if start == split.start else 0)
            most_load = full - min(length, tolerance)
            to_map = self._nearest(split, most_load) if may_travel else self._near(split, self._on_host, most_load)
            if to_map is None:
                break
            taken = max(LEAST_BYTES, full - self._loads[to_map])
            if length - taken < tolerance:
                taken = length
            self._give(to_map, (number, start, taken))
            start, length = start + taken, length - taken
        return number, start, length

    def fill_empty(self, free: set[int]) -> None:
        """Leave no map without input. It takes a piece from the heaviest map that has two, or half of its only one."""
        givers = [(-load, number) for number, load in enumerate(self._loads) if self.pieces[number]]
        heapq.heapify(givers)
        for empty in [number for number, pieces in enumerate(self.pieces) if not pieces]:
            while not self.pieces[empty]:
                giver = heapq.heappop(givers)[1]
                pieces = self.pieces[giver]
                number, start, length = pieces[-1]
                if len(pieces) > 1:
                    self.pieces[empty].append(pieces.pop())
                elif number in free and length > 1:
                    pieces[0] = number, start, length // 2
                    self.pieces[empty].append((number, start + length // 2, length - length // 2))
            moved = self.pieces[empty][0][2] + OPEN_BYTES
            self._loads[giver], self._loads[empty] = self._loads[giver] - moved, moved
            for changed in giver, empty:
                heapq.heappush(givers, (-self._loads[changed], changed))
