"""The chain and Algorithm 1, against traces worked out on paper."""

import pytest

from mradvisor.spill import markov, project

A, B = 0, 1


def test_transitions_are_counts_over_row_totals():
    # A A A B A B B: from A, twice to A and twice to B; from B, once to A and once to B.
    assert markov.train([A, A, A, B, A, B, B], [4096] * 7).transitions.tolist() == [[0.5, 0.5], [0.5, 0.5]]


def test_a_state_is_a_task_and_a_request_size():
    # States: A's 100 bytes, A's 4096, B's 4096. The last has no successor.
    chain = markov.train([A, A, A, A, B], [4096, 4096, 4096, 100, 4096])
    assert (chain.tasks.tolist(), chain.size_classes.tolist()) == ([A, A, B], [7, 12, 12])
    assert chain.transitions.ravel() == pytest.approx([0, 0, 1, 1 / 3, 2 / 3, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("tasks", "sequential", "interfered"),
    [
        ([A, A, A, A], 3, 0),
        ([A, B, A, B, A, B], 0, 4),
        # P(A to A) = 3/4 over A's three walked requests; P(B to B) = 1 over B's one.
        ([A, A, A, A, B, B], 3 * 3 / 4 + 1, 3 * 1 / 4),
        # Every transition is 1/2, and five of the seven requests are not their task's last.
        ([A, A, A, B, A, B, B], 2.5, 2.5),
    ],
)
def test_algorithm_1(tasks, sequential, interfered):
    assert markov.classify(markov.train(tasks, [4096] * len(tasks))) == pytest.approx((sequential, interfered))


def test_a_trace_with_nothing_to_walk_has_no_interference():
    assert markov.interfered_share([A], [10]) == 0


def test_the_projected_share_grows_with_concurrency_and_with_time_spent_writing():
    def share(concurrent, write_seconds):
        return project.interfered_share(concurrent, 20, 1.0, write_seconds, 1e7, 4096)

    assert 0 == share(1, 0.2) < share(2, 0.2) < share(6, 0.2) < share(6, 0.9) <= 1


def test_only_a_spinning_disk_pays_for_interference():
    chunks = 100 * project.WRITEBACK_BYTES
    assert project.penalty_seconds(0.5, chunks, chunks, spinning=True) == pytest.approx(50 * project.SEEK_SECONDS)
    assert project.penalty_seconds(0.5, chunks, chunks, spinning=False) == 0
