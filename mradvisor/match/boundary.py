"""Computes the distance that two uncertain series stay within with probability tau.

The first paper's Eq. 10, as printed, ranks the least similar job first. This is Eqs. 7 to 9 inverted.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mradvisor.match import dtw
from mradvisor.model.profile import Series

TAU = 0.95


def r_boundary(difference: ArrayLike, variance: ArrayLike, tau: float = TAU, *, exact: bool = False) -> float:
    """Compute the boundary from the difference of means and the sum of variances at each aligned point.

    `exact` adds the 2 v^2 that Eq. 6 leaves out of the variance of a squared Gaussian.
    """
    squared = np.asarray(difference, dtype=np.float64) ** 2
    variances = np.asarray(variance, dtype=np.float64)
    left_out = 2 * variances**2 if exact else 0
    expected = np.sum(squared + variances)  # Eq. 5
    spread = np.sum(4 * squared * variances + left_out)  # Eq. 6
    quantile = NormalDist().inv_cdf(tau)  # sqrt(2) erfinv(2 tau - 1)
    return float(expected + quantile * np.sqrt(spread))


def between(first: Series, second: Series, tau: float = TAU) -> tuple[float, int]:
    """Align the means, let the deviations follow the path, and return r_boundary and the path's length."""
    _, path = dtw.align(first.mean, second.mean)
    in_first, in_second = np.array(path).T
    difference = np.take(first.mean, in_first) - np.take(second.mean, in_second)
    variance = np.take(first.deviation, in_first) ** 2 + np.take(second.deviation, in_second) ** 2
    return r_boundary(difference, variance, tau), len(path)
