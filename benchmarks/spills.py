"""The second paper's measures on traces of real YARN containers, and the projected interfered share against them."""

import contextlib
import functools
import json
import os
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks import cluster, workloads
from benchmarks.bench import CORES, OURS, Bench
from benchmarks.results import Results, table
from mradvisor.model import settings
from mradvisor.model.chain import Chain
from mradvisor.spill import markov, project

SIZES_MB = {"wordcount": 100, "terasort": 400, "kmeans": 200}
# Maps at once, sort buffer in MB, write buffer in KB.
TRAINING = (2, 16, 64), (5, 16, 4)
TESTS = (1, 16, 64), (2, 64, 4), (3, 8, 64), (4, 100, 64), (6, 32, 4)


def record(bench: Bench, name: str, maps: int, sort_mb: int, buffer_kb: int) -> dict:
    """The product's own prediction for these settings, and the writes that the containers then made."""
    workload = workloads.prepare(name, bench.hadoop, bench.work, SIZES_MB[name])
    jar, traces = workloads.jobs_jar(bench.hadoop, bench.work), Path(tempfile.mkdtemp(dir=bench.work))
    split_bytes = SIZES_MB[name] * 10**6 // max(2, maps) + 1000
    values = {settings.MIN_SPLIT: split_bytes, settings.MAX_SPLIT: split_bytes, settings.SPILL_SHARE: 0.8}
    values |= {settings.SORT_MB: sort_mb, settings.IO_BUFFER: buffer_kb << 10, settings.UBER: "false"}
    values |= {settings.MAP_MB: 4096 if maps == 1 else 1024}  # Two of the larger do not fit the node.
    values |= {"fs.file.impl": "TracedFiles", "traced.folder": traces, "kmeans.iterations": 1}
    options = ["-libjars", jar, *(f"-D{key}={value}" for key, value in values.items())]
    with mock.patch.dict(os.environ, HADOOP_CLASSPATH=jar):
        bench.run(*OURS, "jar", *workload.command(f"{traces}-out", options))
    spill = json.loads(bench.run(*OURS, "report", "--json"))["jobs"][0]["spill"]
    writes = sorted(
        (int(nanos), task, int(size))
        for task, file in enumerate(traces.iterdir())
        for nanos, size in map(str.split, file.read_text().splitlines())
    )
    return {"spill": spill, "tasks": [write[1] for write in writes], "sizes": [write[2] for write in writes]}


def report(results: Results, work: Path) -> None:
    with contextlib.ExitStack() as stack:
        bench = functools.cache(lambda: Bench(stack.enter_context(cluster.running(work)), work, local=False))
        runs = {
            (name, plan): results.get(f"spills of {name} {plan}", lambda n=name, p=plan: record(bench(), n, *p))
            for name in SIZES_MB
            for plan in (*TRAINING, *TESTS)
        }
    states = {key: markov.of_tasks(run["tasks"], run["sizes"]) for key, run in runs.items()}
    chain = Chain()
    for (_, plan), trace in states.items():
        chain = markov.train(trace, chain) if plan in TRAINING else chain
    commonest = np.bincount(np.concatenate([s for (_, plan), s in states.items() if plan in TRAINING]) // 2).argmax()

    def scores(traces: list[markov.States]) -> list[str]:
        def guessed(trace: markov.States, kb) -> tuple[float, float]:
            real = trace[1:] // 2
            return np.mean(real == kb), np.mean(abs(real - kb) / real)

        rows = [
            [*markov.score(chain, t), *guessed(t, t[:-1] // 2), *guessed(t, commonest), np.mean(t[1:] % 2 == 0)]
            for t in traces
        ]
        accuracy, mape, verdict, *others = np.average(rows, axis=0, weights=[len(t) - 1 for t in traces])
        return [
            f"{sum(map(len, traces)):,}",
            *(f"{each:.1%}" for each in (accuracy, mape, *others[:4], verdict, others[4])),
        ]

    groups = {name: [states[name, plan] for plan in TESTS] for name in SIZES_MB}
    for label, together in ("one at a time", False), ("together", True):
        groups[f"all, {label}"] = [
            states[name, plan] for name in SIZES_MB for plan in TESTS if (plan[0] > 1) == together
        ]
    table(
        "The next request, on runs that the chain was not trained on",
        [
            "Traces",
            "requests",
            "size",
            "MAPE",
            "same as the last",
            "MAPE",
            "commonest",
            "MAPE",
            "verdict",
            "all sequential",
        ],
        ([label, *scores(traces)] for label, traces in groups.items()),
    )

    def shares(name: str, plan: tuple) -> tuple[float, float]:
        spill = runs[name, plan]["spill"]
        stretch = max(1, spill["concurrent_maps"] / CORES)
        cycle, write = spill["cycle_seconds"] / stretch, spill["write_seconds"] / stretch
        rhythm = project.Rhythm(
            spill["concurrent_maps"], CORES, spill["spills_per_map"], cycle, write, spill["spill_bytes"]
        )
        return project.interfered_share(rhythm, plan[2] << 10), float(np.mean(states[name, plan][1:] % 2))

    table(
        "Interfered share in percent: projected, and real",
        ["Maps at once, sort buffer, write buffer", *SIZES_MB],
        (
            [
                "{}, {} MB, {} KB".format(*plan) + (" (training)" if plan in TRAINING else ""),
                *("{:.0f}, {:.0f}".format(*np.multiply(100, shares(name, plan))) for name in SIZES_MB),
            ]
            for plan in (*TRAINING, *TESTS)
        ),
    )
    errors = [abs(np.subtract(*shares(name, plan))) for name in SIZES_MB for plan in TESTS if plan[0] > 1]
    print(f"\nError on the test plans: median {100 * np.median(errors):.0f} points, most {100 * max(errors):.0f}")
