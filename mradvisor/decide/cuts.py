"""Cuts a job's splits anew, into the ranges that a wanted number of maps would read."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job, Split
from mradvisor.model.plan import Range
from mradvisor.model.proof import Aspect

# A merged split has its blocks on different nodes. With three copies, up to three nodes still hold all of them.
MAX_NODES_TO_MERGE = 3
# FileInputFormat.SPLIT_SLOP: a part may be a tenth over its share.
SLOP = 0.1
LEAST_BYTES = 64 << 10
# These formats are known to find a record from any byte. Any other is given only cuts that it made itself.
CUT_ANYWHERE = re.compile(
    r"|org\.apache\.hadoop\.(mapred|mapreduce\.lib\.input)\.(Text|KeyValueText|FixedLength|SequenceFile\w*)InputFormat"
)


class Cuts:
    def __init__(self, job: Job, cluster: Cluster, is_granted: Callable[[Aspect], bool]) -> None:
        self._job, self._may_merge = job, cluster.nodes <= MAX_NODES_TO_MERGE
        # A delimiter of several bytes can overlap itself, and is then found in other places from other starts.
        delimiter = job.values.get("textinputformat.record.delimiter", "")
        self._anywhere = bool(CUT_ANYWHERE.fullmatch(job.role("input"))) and len(delimiter) <= 1
        self._layouts: dict[int | None, tuple[int, int]] = {
            None: (len(job.splits), max((split.length for split in job.splits), default=0))
        }

    @functools.cached_property
    def _stretches(self) -> list[list[int]]:
        """Group the splits' numbers into stretches that are adjacent in one file, and cut only where a block ends.

        Any other cut was somebody's choice: NLineInputFormat's, for one, or a number of maps that the user asked for.
        """
        splits = self._job.splits
        if not self._may_merge:
            return [[number] for number in range(len(splits))]
        stretches: list[list[int]] = []
        for number in sorted(range(len(splits)), key=lambda n: (splits[n].path, splits[n].start)):
            if stretches and self._continues(splits[stretches[-1][-1]], splits[number]):
                stretches[-1].append(number)
            else:
                stretches.append([number])
        return stretches

    def _continues(self, last: Split, split: Split) -> bool:
        adjacent = (last.path, last.start + last.length) == (split.path, split.start)
        return adjacent and last.cuttable and split.cuttable and last.length == self._job.block_bytes

    @functools.cached_property
    def _sizes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Give each stretch's bytes, and the most parts that it can be cut into."""
        splits = self._job.splits
        lengths = np.array([sum(splits[n].length for n in stretch) for stretch in self._stretches], dtype=np.int64)
        free = np.array([self._anywhere and splits[stretch[0]].cuttable for stretch in self._stretches])
        return lengths, np.where(free, np.maximum(1, lengths // LEAST_BYTES), list(map(len, self._stretches)))

    def _parts(self, maps: int) -> NDArray[np.int64]:
        lengths, most = self._sizes
        return np.asarray(np.clip(np.ceil(lengths / max(1, lengths.sum()) * maps - SLOP), 1, most), dtype=np.int64)

    def layout(self, maps: int | None) -> tuple[int, int]:
        """Count the maps that there would be, since files are never joined, and the bytes of the largest."""
        if maps and maps not in self._layouts:
            lengths, most = self._sizes
            parts = self._parts(maps)
            largest = -(-lengths // parts)
            if not self._anywhere:
                largest = np.minimum(lengths, np.maximum(largest, -(-most // parts) * self._job.block_bytes))
            self._layouts[maps] = int(parts.sum()), int(largest.max())
        return self._layouts[maps]

    def local_share(self, maps: int | None) -> float:
        """Give the share of the input that maps can read from the node that they ask for."""
        return 1.0

    def pieces(self, maps: int | None) -> int:
        """Count how often all the maps together open a file."""
        return self.layout(maps)[0]

    def ranges(self, maps: int) -> Iterator[Range]:
        splits = self._job.splits
        for stretch, parts in zip(self._stretches, self._parts(maps).tolist(), strict=True):
            start, end = splits[stretch[0]].start, splits[stretch[-1]].start + splits[stretch[-1]].length
            if self._anywhere:
                starts = [start + (end - start) * part // parts for part in range(parts)]
            else:
                starts = [splits[stretch[len(stretch) * part // parts]].start for part in range(parts)]
            for first, last in itertools.pairwise([*starts, end]):
                yield Range(split=stretch[0], start=first, length=last - first)
