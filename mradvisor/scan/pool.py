"""Shares the reading of histories among processes, since decoding them is all that a first scan's time goes to."""

import concurrent.futures
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator

from mradvisor.model.errors import AdvisorError
from mradvisor.scan import reading
from mradvisor.scan.reading import Result, Task

# Each takes about 55 MB, and a gateway has other users.
MOST_PROCESSES = 4
# Fewer histories are read before a process has started.
WORTH_PROCESSES = 100
BATCH = 10


def results(tasks: Iterable[Task], count: int) -> Iterator[Result]:
    """Take only a few tasks ahead of the results."""
    processes = min(MOST_PROCESSES, os.process_cpu_count() or 1)
    if count < WORTH_PROCESSES or processes == 1:
        yield from map(reading.of_file, tasks)
        return
    pool = concurrent.futures.ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        for batch in pool.map(_read_all, itertools.batched(tasks, BATCH, strict=False), buffersize=2 * processes):
            yield from batch
    except concurrent.futures.BrokenExecutor:
        raise AdvisorError("a process that read histories was killed; scan again to go on from here") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _read_all(tasks: Iterable[Task]) -> list[Result]:
    return list(map(reading.of_file, tasks))


def _follow_parent() -> None:
    """Leave an interrupt to the parent, and end with it however it ends."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
