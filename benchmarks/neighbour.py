"""The time of another user's untuned job in the same queue, beside the stock job and beside the tuned one."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from benchmarks import workloads
from benchmarks.bench import OURS, Bench
from benchmarks.results import Results, table

# By default this cluster has room for one master, and the neighbour would simply wait.
SITE = {"yarn.scheduler.capacity.maximum-am-resource-percent": 0.6}
DELAY_SECONDS, NEIGHBOUR_MB = 12, 50


def measure(bench: Bench, name: str, size_mb: int) -> dict:
    main = workloads.prepare(name, bench.hadoop, bench.work, size_mb)
    other = workloads.prepare("wordcount", bench.hadoop, bench.work, NEIGHBOUR_MB)
    bench.advised(main, "first")

    def seconds(launcher: list, workload: workloads.Workload, output: str) -> float:
        began = time.monotonic()
        bench.run(*launcher, "jar", *workload.command(f"{bench.work}/{name}-{output}"))
        return round(time.monotonic() - began, 1)

    found = {}
    for contender, launcher in ("stock", [bench.hadoop]), ("known", OURS):
        bench.mb_seconds()
        with ThreadPoolExecutor() as pool:
            running = pool.submit(seconds, launcher, main, contender)
            time.sleep(DELAY_SECONDS)
            found[contender] = seconds([bench.hadoop], other, f"beside-{contender}"), running.result()
    return found


def report(results: Results, key: str, bench: Callable[[], Bench], name: str, size_mb: int) -> None:
    found = results.get(f"{key}, with a neighbour", lambda: measure(bench(), name, size_mb))
    table(key, ["The job is", "the neighbour's seconds", "its own"], ([by, *times] for by, times in found.items()))
