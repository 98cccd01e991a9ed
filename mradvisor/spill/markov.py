"""The second paper's model: a first-order Markov chain over spill write requests, and its Algorithm 1.

The paper gives every request a state of its own, so no transition is seen twice and nothing carries over to another
run. Here a state is a request's size in KB, and whether it broke into another task's writes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mradvisor.model.chain import Chain

States = NDArray[np.int64]
# Larger requests share the last state, which bounds the chain's size.
MAX_KB = 4096


class Score(NamedTuple):
    """Of predicting each request from the one before. The first two are the paper's own measures."""

    size_accuracy: float
    size_mape: float
    verdict_accuracy: float


def encode(sizes: ArrayLike, breaks: ArrayLike) -> States:
    kb = np.clip(-(-np.asarray(sizes, dtype=np.int64) // 1024), 1, MAX_KB)
    return np.asarray(2 * kb + np.asarray(breaks, dtype=np.int64))


def of_tasks(tasks: ArrayLike, sizes: ArrayLike) -> States:
    """Nothing breaks into a task that has written its total: that is the algorithm's Sx < STCk."""
    owners = np.asarray(tasks)
    breaks = np.zeros(len(owners) + 1, dtype=bool)
    breaks[1:-1] = owners[1:] != owners[:-1]
    breaks[len(owners) - np.unique(owners[::-1], return_index=True)[1]] = False
    return encode(sizes, breaks[:-1])


def train(states: States, earlier: Chain | None = None) -> Chain:
    """P[i, j] = count(i then j) / count(i then anything)."""
    counts: dict[int, dict[int, int]] = {}
    pairs, times = np.unique(states[:-1] << 32 | states[1:], return_counts=True)
    for pair, count in zip(pairs.tolist(), times.tolist(), strict=True):
        counts.setdefault(pair >> 32, {})[pair & 0xFFFFFFFF] = count
    return merged(earlier, Chain(counts=counts)) if earlier else Chain(counts=counts)


def merged(first: Chain, second: Chain) -> Chain:
    """Learning more is adding counts."""
    counts = dict(first.counts)
    for state, row in second.counts.items():
        known = counts.get(state, {})
        counts[state] = known | {following: known.get(following, 0) + count for following, count in row.items()}
    return Chain(counts=counts)


def predict(chain: Chain, states: States) -> tuple[States, NDArray[np.float64]]:
    """Algorithm 1: walks each request's positive transitions, for the next size in KB and the chance of interference.

    A state that the chain has not seen is expected to repeat.
    """
    seen, where = np.unique(states, return_inverse=True)
    sizes, chances = [], []
    for state in seen.tolist():
        row = chain.counts.get(state) or {state: 1}
        sizes.append(max(row, key=lambda each: row.get(each & ~1, 0) + row.get(each | 1, 0)) // 2)
        chances.append(sum(count for following, count in row.items() if following % 2) / sum(row.values()))
    return np.array(sizes, dtype=np.int64)[where], np.array(chances)[where]


def interfered_share(chain: Chain, states: States) -> float:
    return float(predict(chain, states[:-1])[1].mean()) if len(states) > 1 else 0.0


def score(chain: Chain, states: States) -> Score:
    sizes, chances = predict(chain, states[:-1])
    real_kb, broke = np.divmod(states[1:], 2)
    return Score(
        float(np.mean(sizes == real_kb)),
        float(np.mean(np.abs(real_kb - sizes) / real_kb)),
        float(np.mean((chances > 0.5) == broke)),
    )


def means(chain: Chain) -> tuple[float, float]:
    """The mean request in bytes, and the interfered share, over all that the chain has learned."""
    following = [(state, count) for row in chain.counts.values() for state, count in row.items()]
    total = max(1, chain.transitions)
    return sum(s // 2 * 1024 * n for s, n in following) / total, sum(s % 2 * n for s, n in following) / total
