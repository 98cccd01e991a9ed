"""The time of another user's untuned job in the same queue, beside the stock job and beside the tuned one."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from benchmarks import input_cache
from benchmarks.bench import OURS, Bench
from benchmarks.cases import Case
from benchmarks.results import Results, table
from benchmarks.workloads import Workload

DELAY_SECONDS, NEIGHBOUR_MB = 12, 50


def measure(bench: Bench, case: Case) -> dict:
    main = bench.workload(case.name, input_cache.whole(case.name, case.size_mb))
    other = bench.workload("wordcount", input_cache.whole("wordcount", NEIGHBOUR_MB))
    bench.advised(case, "first")
    variables, outputs = bench.homes.lay_out(case, "known", ""), f"{bench.venue.outputs}/neighbours"

    def seconds(launcher: list, workload: Workload, output: str) -> float:
        began = time.monotonic()
        bench.run(*launcher, "jar", *workload.command(f"{outputs}/{output}"), variables=variables)
        return round(time.monotonic() - began, 1)

    found = {}
    for contender, launcher in ("stock", [bench.hadoop]), ("known", OURS):
        bench.venue.wait_until_idle()
        bench.venue.web.remove(outputs)
        with bench.venue.shared(), ThreadPoolExecutor() as pool:
            running = pool.submit(seconds, launcher, main, "main")
            time.sleep(DELAY_SECONDS)
            found[contender] = seconds([bench.hadoop], other, "beside"), running.result()
    return found


def report(results: Results, key: str, bench: Callable[[], Bench], case: Case) -> None:
    found = results.get(f"{key}, with a neighbour", lambda: measure(bench(), case))
    table(key, ["The job is", "the neighbour's seconds", "its own"], ([by, *times] for by, times in found.items()))
