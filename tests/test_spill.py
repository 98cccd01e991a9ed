"""The chain and Algorithm 1, against traces worked out on paper; and the paper's own instrument."""

import json
import subprocess
import tracemalloc

import numpy as np
import pytest

from mradvisor.curate import devices
from mradvisor.model.chain import Chain
from mradvisor.spill import markov, project

A, B = 0, 1
# A state is twice the size in KB, plus one if the request broke into another task's.
ALONE, BROKE = 8, 9


def states(tasks, sizes=None):
    return markov.of_tasks(tasks, sizes or [4096] * len(tasks))


def test_a_state_is_a_size_and_whether_it_broke_in():
    assert states([A, A, B, A, B, B], [100, 4096, 4096, 4097, 4096, 4096]).tolist() == [
        2,
        ALONE,
        BROKE,
        11,
        ALONE,
        ALONE,
    ]


def test_transitions_are_counts_and_learning_adds_to_them():
    trace = states([A, A, A, B, A, B, A])
    chain = markov.train(trace)
    assert chain.counts == {ALONE: {ALONE: 2, BROKE: 1}, BROKE: {BROKE: 2, ALONE: 1}}
    assert markov.train(trace[:3], chain).counts[ALONE] == {ALONE: 4, BROKE: 1}


def test_algorithm_1_walks_each_requests_transitions():
    chain = Chain(counts={ALONE: {ALONE: 2, BROKE: 2, 2: 3}, BROKE: {BROKE: 3, 2: 1}})
    sizes, chances = markov.predict(chain, np.array([ALONE, BROKE, 21]))
    assert (sizes.tolist(), chances.tolist()) == ([4, 4, 10], pytest.approx([2 / 7, 3 / 4, 1]))
    # It predicts 4 KB three times, and sequential, interfered, interfered.
    assert markov.score(chain, np.array([ALONE, BROKE, BROKE, 4])) == pytest.approx((2 / 3, 1 / 3, 1 / 3))


@pytest.mark.parametrize(("tasks", "share"), [([], 0), ([A], 0), ([A, A, A, B, B], 0), ([A, B, A, B, A, B], 4 / 5)])
def test_nothing_breaks_into_a_task_that_has_ended(tasks, share):
    assert markov.interfered_share(markov.train(states(tasks)), states(tasks)) == pytest.approx(share)


def test_the_projected_share_grows_with_concurrency_and_with_time_spent_writing():
    def share(tasks, write_seconds):
        return project.interfered_share(project.Rhythm(tasks, 8, 20, 1.0, write_seconds, 10**7), 4096)

    assert 0 == share(1, 0.2) < share(2, 0.2) < share(6, 0.2) < share(6, 0.9) <= 1


def request(sector, pid=70, steps="QGIDC", kind="WS"):
    return "".join(f"  8,16   1  42   0.001200000 {pid:5}  {step}  {kind} {sector} + 256 [java]\n" for step in steps)


TRACE = (
    "Input file sdb.blktrace.0 added\n"
    + request(1000)
    + "  8,16   1  43   0.001300000    70  P   N [java]\n  8,16   1  44   0.001400000    70  D FWS [kworker/1:1]\n"
    + request(1256, steps="QDRDC")
    + request(5000, kind="RA")
    + request(9000, pid=71)
    + request(1512)
    + request(1768)
    + "CPU1 (sdb):\n Writes Queued:           5,      640KiB\n"
)


def test_a_block_trace_counts_each_write_once_and_the_chain_goes_on_learning(gateway):
    (gateway.folder / "trace").write_text(TRACE)
    first = gateway.json("db", "train", "trace")
    assert (first["requests"], first["mean_kb"], first["interfered_share"]) == (5, 128, 2 / 4)
    assert first["size_accuracy"] is None
    (gateway.folder / "queued").write_text("".join(request(256 * n, steps="Q") for n in range(9)), newline="\r\n")
    second = gateway.json("db", "train", "queued")
    assert (second["requests"], second["interfered_share"], second["size_accuracy"]) == (9, 0, 1)


def test_what_is_not_blkparse_text_is_refused_by_name(gateway):
    (gateway.folder / "sdb.blktrace.0").write_bytes(b"\x07\x74\x61\x65\x01\0\0\0" * 9)
    (gateway.folder / "notes").write_text("no trace\n")
    assert "sdb.blktrace.0 is binary" in gateway.refusal("db", "train", "sdb.blktrace.0")
    assert "notes has no write requests" in gateway.refusal("db", "train", "notes")
    assert json.loads(gateway.ours("db", "log", "--json").stdout) == []


def test_memory_does_not_grow_with_the_trace(tmp_path):
    def peak(copies):
        (tmp_path / "trace").write_text("".join(request(256 * n) for n in range(20_000)) * copies)
        tracemalloc.start()
        assert devices.study(tmp_path / "trace", Chain())[0].requests == 20_000 * copies
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(8) < 1.2 * peak(2)


def test_a_calibration_counts_unless_the_site_states_its_disks(gateway, examples, text):
    said = gateway.ours("db", "calibrate", gateway.folder).stdout
    words = "--probe", "never", examples, "wordcount", text, "out"
    assert said.endswith(f"seek_ms = {gateway.advise(*words)['cluster']['seek_ms']}\n")
    assert not list(gateway.folder.glob(".mradvisor-*"))
    gateway.configure("[workers]\nseek_ms = 7.5")
    assert gateway.advise(*words)["cluster"]["seek_ms"] == 7.5


def test_endless_text_and_an_absurd_sector_are_refused_in_one_line(gateway):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        done = gateway.ours("db", "train", "/dev/stdin", input=None, stdin=endless.stdout, check=False)
    assert (done.returncode, done.stderr.count("\n"), "has no write requests" in done.stderr) == (1, 1, True)
    (gateway.folder / "trace").write_text(f"8,0 1 7 0.1 42 D W {'9' * 5000} + 8\n" * 3)
    assert "has no write requests" in gateway.refusal("db", "train", "trace")
