"""Chooses the pieces of a job's splits that a probe's maps read, spread over mappers, files and offsets."""

import itertools
import math

from mradvisor.hadoop.messages.probe import Piece
from mradvisor.model.job import Job, Split

SPLITS = 4
MAX_TAGS = 16


class Sample:
    def __init__(self, job: Job) -> None:
        order = sorted(
            range(len(job.splits)), key=lambda n: (job.splits[n].tag, job.splits[n].path, job.splits[n].start)
        )
        # Some formats give no lengths. Where there are lengths, an empty file has nothing to show.
        order = [n for n in order if job.splits[n].length] or order
        tags = [list(group) for _, group in itertools.groupby(order, key=lambda n: job.splits[n].tag)]
        self.covers_all_mappers = len(tags) <= MAX_TAGS
        self.mappers = min(len(tags), MAX_TAGS)
        """That many splits, from the first, each have a mapper of their own."""
        spreads = [_spread(group, math.ceil(SPLITS / len(tags))) for group in tags[:MAX_TAGS]]
        self.numbers = [n for row in itertools.zip_longest(*spreads) for n in row if n is not None]
        self.splits: list[Split] = [job.splits[n] for n in self.numbers]

    def pieces(self, count: int, budget_bytes: int) -> list[Piece]:
        """Make that many pieces. If splits are too few they are shared: by range if they can be cut, or in turn."""
        pieces = []
        for n in range(count):
            turn, which = divmod(n, len(self.splits))
            sharers = len(range(which, count, len(self.splits)))
            split = self.splits[which]
            if split.cuttable:
                start, end = (split.start + split.length * part // sharers for part in (turn, turn + 1))
                pieces.append(
                    Piece(split=which, start=start, length=end - start, skip_bytes=0, budget_bytes=budget_bytes)
                )
            else:
                skip_bytes = turn * budget_bytes
                until_bytes = skip_bytes + budget_bytes
                pieces.append(Piece(split=which, start=0, length=None, skip_bytes=skip_bytes, budget_bytes=until_bytes))
        return pieces

    def whole_and_halves(self, range_bytes: int) -> tuple[list[Piece], list[Piece]]:
        """Give one range of bytes as one split and as two, read to the end: exactly what a merge of splits changes."""
        which = max(range(len(self.splits)), key=lambda n: (self.splits[n].cuttable, self.splits[n].length))
        split = self.splits[which]
        start, length = split.start, min(range_bytes, split.length)

        def piece(offset: int, size: int) -> Piece:
            return Piece(split=which, start=start + offset, length=size, skip_bytes=0, budget_bytes=1 << 62)

        return [piece(0, length)], [piece(0, length // 2), piece(length // 2, length - length // 2)]


def _spread(numbers: list[int], count: int) -> list[int]:
    """Pick evenly from the first, which is where headers are, to the last, which has the latest data."""
    last, steps = len(numbers) - 1, max(1, count - 1)
    return list(dict.fromkeys(numbers[round(n * last / steps)] for n in range(count)))
