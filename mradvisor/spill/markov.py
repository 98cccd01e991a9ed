"""The second paper's model: a first-order Markov chain over spill write requests, and its Algorithm 1.

The paper gives every request a state of its own. Here a state is a task and a request size, to the power of two, so
that transitions are seen more than once and their counts estimate something.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Chain:
    tasks: NDArray[np.int64]
    size_classes: NDArray[np.int64]
    """Of each state: requests of up to 2 ** size_class bytes."""
    transitions: NDArray[np.float64]
    """P[i, j] = count(i then j) / count(i then anything)."""
    path: NDArray[np.intp]
    """The trace that it was trained on, as states."""


def train(tasks: ArrayLike, sizes: ArrayLike) -> Chain:
    size_classes = np.ceil(np.log2(np.maximum(1, sizes))).astype(np.int64)
    states, path = np.unique(np.asarray(tasks, dtype=np.int64) * 64 + size_classes, return_inverse=True)
    counts = np.zeros((len(states), len(states)))
    np.add.at(counts, (path[:-1], path[1:]), 1)
    return Chain(states // 64, states % 64, counts / np.maximum(1, counts.sum(axis=1, keepdims=True)), path)


def classify(chain: Chain) -> tuple[float, float]:
    """Algorithm 1: the expected numbers of sequential and of interfered requests.

    It walks each request's positive transitions. One that stays in the task is sequential, any other interfered. A
    task's last request is neither, since the task has then written its total (the algorithm's Sx < STCk).
    """
    stays = (chain.transitions * (chain.tasks[:, None] == chain.tasks)).sum(axis=1)
    _, from_the_end = np.unique(chain.tasks[chain.path][::-1], return_index=True)
    walked = np.delete(chain.path, len(chain.path) - 1 - from_the_end)
    sequential = float(stays[walked].sum())
    return sequential, len(walked) - sequential


def interfered_share(tasks: ArrayLike, sizes: ArrayLike) -> float:
    sequential, interfered = classify(train(tasks, sizes))
    return max(0.0, interfered / (sequential + interfered)) if sequential + interfered else 0.0
