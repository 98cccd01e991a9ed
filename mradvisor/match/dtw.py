"""Aligns two series by dynamic time warping. This is the first paper's Eq. 1, with its missing `min`."""

import math
from collections.abc import Sequence


def align(first: Sequence[float], second: Sequence[float]) -> tuple[float, list[tuple[int, int]]]:
    """Return the least sum of squared differences over any warping path, and that path as pairs of indexes."""
    costs = _costs(first, second)
    path = []
    row, column = len(first), len(second)
    while row and column:
        path.append((row - 1, column - 1))
        earlier = (row - 1, column - 1), (row - 1, column), (row, column - 1)
        row, column = min(earlier, key=lambda cell: costs[cell[0]][cell[1]])
    return costs[-1][-1], path[::-1]


def _costs(first: Sequence[float], second: Sequence[float]) -> list[list[float]]:
    """Fill the table whose cell [i][j] is the least cost of aligning i points of one series with j of the other."""
    costs = [[0.0] + [math.inf] * len(second)]
    for ours in first:
        above = costs[-1]
        row = [math.inf]
        for theirs, diagonal, up in zip(second, above, above[1:], strict=False):
            row.append((ours - theirs) ** 2 + min(diagonal, up, row[-1]))
        costs.append(row)
    return costs
