"""The chain and Algorithm 1, against traces worked out on paper; and the paper's own instrument."""

import contextlib
import dataclasses
import itertools
import json
import os
import statistics
import subprocess
import tracemalloc
from functools import reduce

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.calibration import accuracy, spinning
from benchmarks.cluster import disk
from mradvisor.curate import devices
from mradvisor.decide import cost, pacing
from mradvisor.decide.constants import fitted
from mradvisor.decide.plan import decide
from mradvisor.model.chain import Chain
from mradvisor.model.cluster import THIS_MACHINE
from mradvisor.pipeline import disks
from mradvisor.spill import markov
from mradvisor.spill.runs import Runs
from mradvisor.spill.streams import Streams
from mradvisor.store import database, spills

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


def test_streams_are_runs_that_are_taken_up_again():
    def counted(starts):
        streams = Streams()
        return [streams.after(start, start + 1) for start in starts]

    assert counted([0, 1, 50, 51, 90]) == [1] * 5
    assert counted([0, 100, 200, 1, 101, 201, 202]) == [1, 1, 1, 3, 3, 3, 3]
    assert counted([0, 100, *range(1, 70)])[-1] == 1


def chain_of(streams, *, is_read, kb, every):
    breaks = np.arange(1000) % every == 0
    return markov.train(markov.encode([kb * 1024] * 1000, breaks, markov.kind(streams, is_read=is_read)))


def test_a_runs_length_comes_from_the_sites_trace_for_that_many_streams_or_else_the_shipped_one():
    own, shipped = Runs(chain_of(4, is_read=True, kb=512, every=8)), Runs(Chain())
    assert own.expected(3, is_read=True) == pytest.approx((4 << 20, 1 / 8), rel=0.02)
    for streams, is_read in (1, True), (4, False):
        assert own.expected(streams, is_read=is_read) == shipped.expected(streams, is_read=is_read)
    alone, together = (shipped.expected(streams, is_read=True).bytes_per_seek for streams in (1, 8))
    assert alone > 4 * together


def test_a_chain_that_was_stored_without_kinds_stands_for_all_writes():
    stored = Runs(markov.train(markov.encode([1 << 20] * 1000, np.arange(1000) % 2)))
    assert stored.expected(5, is_read=False) == pytest.approx((2 << 20, 0.5), rel=0.02)


def test_the_chain_steers_the_plan():
    [*_, run] = (run for run, _ in spinning.pairs() if run.seen.cluster.seek_ms)
    kinds = itertools.product((1, 2, 4, 8, 16), (True, False))
    never = [chain_of(streams, is_read=is_read, kb=4096, every=1000) for streams, is_read in kinds]
    real, junk = (decide(run.situation(devices_chain=chain)) for chain in (Chain(), reduce(markov.merged, never)))
    assert real.shape != junk.shape
    assert junk.spill.penalty_seconds < real.spill.penalty_seconds


def test_seeks_and_their_cost_are_predicted_for_recorded_runs():
    pairs = list(spinning.pairs())
    costs = [
        (cost.forecast(run.situation(), run.past.shape).seek_seconds, run.seconds - twin.seconds) for run, twin in pairs
    ]
    assert statistics.median(abs(predicted / real - 1) for predicted, real in costs if real > 10) < 0.25
    assert statistics.median(abs(spinning.predicted_seeks(run) / run.seeks - 1) for run, _ in pairs) < 0.25


def test_a_clusters_seek_time_is_learned_from_its_runs():
    seeking, free = (
        accuracy.calibrated([pair[place].unaware() for pair in spinning.pairs()], fitted()).pace for place in (0, 1)
    )
    assert (seeking.seek_ms, free.seek_ms) == (pytest.approx(disk.SEEK_MS, rel=0.35), 0)


@pytest.mark.matrix
def test_what_the_real_blkparse_prints_of_a_real_device_is_read(tmp_path):
    if why := disk.obstacle():
        pytest.skip(why)
    with disk.running(tmp_path / "disk") as device:
        for number in range(6):
            with (device.mount / str(number)).open("wb") as file:
                file.write(bytes(8 << 20))
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        with device.traced(tmp_path / "trace"), contextlib.ExitStack() as stack:
            before = device.seeks
            files = [stack.enter_context((device.mount / str(number)).open("rb", 0)) for number in range(6)]
            while all([file.read(64 << 10) for file in files]):  # noqa: C419 (read each)
                pass
        seeks = device.seeks
    kinds, sizes_kb, breaks = markov.parts(spinning.states_in(tmp_path / "trace"))
    assert 48 << 10 <= sizes_kb[kinds >= markov.READ].sum() < 49 << 10  # The file system may read a little too.
    assert statistics.mode(kinds.tolist()) == markov.kind(6, is_read=True)
    assert breaks.sum() == pytest.approx(seeks - before, rel=0.1)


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


def test_a_short_trace_is_said_to_change_nothing_and_earlier_ones_can_be_forgotten(gateway):
    lines = (f"8,0 1 7 0.1 42 D W {8 * number} + 8\n" for number in range(150))
    (gateway.folder / "trace").write_text("".join(lines))
    options = [], [], ["--replace"]
    said = [gateway.ours("db", "train", *words, "trace").stdout for words in options]
    assert ["too few" in text for text in said] == [True, False, True]
    assert gateway.refusal("db", "train", "absent").endswith("absent: No such file or directory\n")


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


def test_a_measured_seek_time_of_zero_is_not_overruled_by_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    db = database.connect()
    [run, _] = next(spinning.pairs())
    learned = accuracy.calibrated([seeking.unaware() for seeking, _ in spinning.pairs()], fitted())
    here = run.unaware().situation(calibration=learned)
    here = dataclasses.replace(here, cluster=replace(here.cluster, cores_from=THIS_MACHINE))
    assert pacing.of_cluster(disks.added(db, None, here)).seek_ms > 0
    spills.put_seek_ms(db, 0.0)
    assert pacing.of_cluster(disks.added(db, None, here)).seek_ms == 0
