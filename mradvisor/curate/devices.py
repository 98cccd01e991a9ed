"""Learns what the spill model needs to know of a device, from a block trace or by timing writes to it."""

import mmap
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from mradvisor.model.chain import Chain
from mradvisor.model.errors import AdvisorError
from mradvisor.model.record import MB, Record
from mradvisor.spill import blkparse, markov

WRITES = 48
WRITE_BYTES = MB // 2
APART_BYTES = 256 * MB
# No moving head is this quick, so less is noise.
LEAST_SEEK_MS = 0.5


class Study(Record, frozen=True):
    requests: int
    """These first three are of the writes."""
    mean_kb: float
    interfered_share: float
    reads: int
    size_accuracy: float | None
    """How well the earlier chain predicted this trace. None for the first trace."""
    size_mape: float | None
    verdict_accuracy: float | None


def study(file: Path, earlier: Chain) -> tuple[Study, Chain]:
    """Score the earlier chain on a trace, and train a new chain on that trace alone."""
    blkparse.check_size(file.stat().st_size, str(file))
    chain = Chain()
    requests = writes = total_kb = broken = 0
    score_sums = np.zeros(3)
    last_state = np.zeros(0, dtype=np.int64)
    with file.open("rb") as text:
        for piece in blkparse.read(text, str(file)):
            # The transition from one piece to the next counts too.
            states = np.concatenate([last_state, piece])
            last_state = piece[-1:]
            chain = markov.train(states, chain)
            requests += len(piece)
            kinds, sizes_kb, breaks = markov.parts(piece)
            written = kinds < markov.READ
            writes += int(written.sum())
            total_kb += int(sizes_kb[written].sum())
            broken += int(breaks[written].sum())
            if transitions := len(states) - 1:
                score_sums += np.array(markov.score(earlier, states)) * transitions
    if writes < 2:
        example = "8,0 1 7 0.1 42 D W 900 + 8"
        raise AdvisorError(f"{file} has no write requests in blkparse's default format, such as `{example}`")
    accuracy = mape = verdicts = None
    if earlier.counts:
        accuracy, mape, verdicts = (score_sums / (requests - 1)).tolist()
    found = Study(
        requests=writes,
        mean_kb=total_kb / writes,
        interfered_share=min(1.0, broken / (writes - 1)),
        reads=requests - writes,
        size_accuracy=accuracy,
        size_mape=mape,
        verdict_accuracy=verdicts,
    )
    return found, chain


def seek_ms(folder: Path) -> float:
    """Measure how much longer the median write takes when two streams take turns than when one runs on."""
    alone = [number * WRITE_BYTES for number in range(WRITES)]
    in_turn = [start + offset for offset in alone[: WRITES // 2] for start in (0, APART_BYTES)]
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".mradvisor-") as named, mmap.mmap(-1, WRITE_BYTES) as block:
        block.write(os.urandom(WRITE_BYTES))
        os.posix_fallocate(named.fileno(), 0, APART_BYTES + WRITES * WRITE_BYTES)
        try:
            file = os.open(named.name, os.O_WRONLY | os.O_DIRECT)  # The page cache would hide the seeks.
        except OSError as refused:
            message = f"{folder} takes no direct writes ({refused.strerror}); give a folder on a disk"
            raise AdvisorError(message) from None
        try:
            _median_write_ms(file, block, alone + in_turn)  # A block's first write also changes the file's map.
            lost = _median_write_ms(file, block, in_turn) - _median_write_ms(file, block, alone)
        finally:
            os.close(file)
    return round(lost, 1) if lost >= LEAST_SEEK_MS else 0.0


def _median_write_ms(file: int, block: mmap.mmap, offsets: list[int]) -> float:
    times = []
    for offset in offsets:
        began = time.perf_counter()
        os.pwrite(file, block, offset)
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times)
