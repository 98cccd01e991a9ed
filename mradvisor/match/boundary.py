"""Two uncertain series in, the distance that they stay within with probability tau out.

The first paper's Eq. 10, as printed, ranks the least similar job first. This is Eqs. 7 to 9 inverted.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mradvisor.match import dtw
from mradvisor.model.profile import Series

TAU = 0.95


def r_boundary(difference: ArrayLike, variance: ArrayLike, tau: float = TAU, *, exact: bool = False) -> float:
    """From the difference of means and the sum of variances at each aligned point.

    `exact` adds the 2 v^2 that Eq. 6 leaves out of the variance of a squared Gaussian.
    """
    d2, v = np.square(difference), np.asarray(variance)
    expected = np.sum(d2 + v)  # Eq. 5
    spread = np.sum(4 * d2 * v + (2 * v**2 if exact else 0))  # Eq. 6
    return float(expected + NormalDist().inv_cdf(tau) * np.sqrt(spread))  # sqrt(2) erfinv(2 tau - 1)


def between(first: Series, second: Series, tau: float = TAU) -> tuple[float, int]:
    """Aligns the means, lets the deviations follow the path, and gives r_boundary and the path's length."""
    i, j = np.array(dtw.align(first.mean, second.mean)[1]).T
    difference = np.take(first.mean, i) - np.take(second.mean, j)
    variance = np.take(first.deviation, i) ** 2 + np.take(second.deviation, j) ** 2
    return r_boundary(difference, variance, tau), len(i)
