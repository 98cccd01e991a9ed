"""Two series in, their best alignment out: dynamic time warping, the first paper's Eq. 1 with its missing `min`."""

import math
from collections.abc import Sequence


def align(first: Sequence[float], second: Sequence[float]) -> tuple[float, list[tuple[int, int]]]:
    """The least sum of squared differences over any warping path, and that path as pairs of indexes."""
    above = [0.0] + [math.inf] * len(second)
    table = [above]
    for a in first:
        row = [left := math.inf]
        for b, diagonal, up in zip(second, above, above[1:], strict=False):
            row.append(left := (a - b) ** 2 + min(diagonal, up, left))
        table.append(above := row)
    path, i, j = [], len(first), len(second)
    while i and j:
        path.append((i - 1, j - 1))
        i, j = min((i - 1, j - 1), (i - 1, j), (i, j - 1), key=lambda cell: table[cell[0]][cell[1]])
    return table[-1][-1], path[::-1]
