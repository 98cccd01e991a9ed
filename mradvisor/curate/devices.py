"""A block trace, or a folder on the spill device, in; what the spill model needs to know of that device out."""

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

WRITES, WRITE_BYTES, APART_BYTES = 48, MB // 2, 256 * MB
# No moving head is this quick, so less is noise.
LEAST_SEEK_MS = 0.5


class Study(Record, frozen=True):
    requests: int
    mean_kb: float
    interfered_share: float
    size_accuracy: float | None
    """Of the chain as it was, on this trace. None for the first trace."""
    size_mape: float | None
    verdict_accuracy: float | None


def study(file: Path, earlier: Chain) -> tuple[Study, Chain]:
    """The chain is of this trace alone."""
    if file.stat().st_size > blkparse.MAX_BYTES:
        raise AdvisorError(f"{file} is larger than the limit of {blkparse.MAX_BYTES >> 30} GB; give a part of it")
    chain, last, requests, kb, scores = Chain(), np.zeros(0, dtype=np.int64), 0, 0, np.zeros(3)
    with file.open("rb") as text:
        for piece in blkparse.read(text, str(file)):
            states, last = np.concatenate([last, piece]), piece[-1:]
            chain, requests, kb = markov.train(states, chain), requests + len(piece), kb + int((piece // 2).sum())
            if len(states) > 1:
                scores += np.array(markov.score(earlier, states)) * (len(states) - 1)
    if requests < 2:
        raise AdvisorError(f"{file} has no write requests in blkparse's default format: 8,0 1 7 0.1 42 D W 900 + 8")
    accuracy, mape, verdicts = (scores / (requests - 1)).tolist() if earlier.counts else (None, None, None)
    return Study(
        requests=requests,
        mean_kb=kb / requests,
        interfered_share=markov.means(chain)[1],
        size_accuracy=accuracy,
        size_mape=mape,
        verdict_accuracy=verdicts,
    ), chain


def seek_ms(folder: Path) -> float:
    """The median write when two streams take turns, less that when one runs on. Both go past the page cache."""
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".mradvisor-") as named, mmap.mmap(-1, WRITE_BYTES) as block:
        block.write(os.urandom(WRITE_BYTES))
        os.posix_fallocate(named.fileno(), 0, APART_BYTES + WRITES * WRITE_BYTES)
        try:
            file = os.open(named.name, os.O_WRONLY | os.O_DIRECT)
        except OSError as refused:
            raise AdvisorError(
                f"{folder} takes no direct writes ({refused.strerror}); give a folder on a disk"
            ) from None

        def median_ms(offsets: list[int]) -> float:
            times = []
            for offset in offsets:
                began = time.perf_counter()
                os.pwrite(file, block, offset)
                times.append(1000 * (time.perf_counter() - began))
            return statistics.median(times)

        try:
            alone = [n * WRITE_BYTES for n in range(WRITES)]
            in_turn = [n // 2 * WRITE_BYTES + n % 2 * APART_BYTES for n in range(WRITES)]
            median_ms(alone + in_turn)  # A block's first write also changes the file's map.
            lost = median_ms(in_turn) - median_ms(alone)
        finally:
            os.close(file)
    return round(lost, 1) if lost >= LEAST_SEEK_MS else 0.0
