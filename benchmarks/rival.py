"""Optuna's TPE with 30 full runs in local mode, started from the expert, against mradvisor with none."""

import math
from collections.abc import Callable

from benchmarks import baselines, where
from benchmarks.baselines import CORES, Given
from benchmarks.bench import Bench, agreeing
from benchmarks.cases import Case
from benchmarks.results import Results, median, table
from benchmarks.runs import Run
from mradvisor.decide import jvm_options
from mradvisor.model import settings

RUNS, FINALS = 30, 3
SNAPPY = {settings.CODEC: "org.apache.hadoop.io.compress.SnappyCodec"}
DRIVER_FLAGS = {"huge pages": [jvm_options.HUGE_PAGES], "late optimizer": jvm_options.LATE_OPTIMIZER}
STOCK = {
    **dict.fromkeys((settings.LOCAL_THREADS, settings.LOCAL_REDUCE_THREADS, settings.REDUCERS), 1),
    **{settings.SORT_MB: 100, settings.SORT_FACTOR: 10, settings.SPILL_SHARE: 0.8, settings.IO_BUFFER: 4096},
    **{settings.MIN_SPLIT: 32 << 20, settings.SHUFFLE_KEPT_SHARE: 0.0, settings.PROGRESS_POLL: 1000},
    **dict.fromkeys((settings.COMPRESS, *DRIVER_FLAGS), "false"),
}


def suggest(trial, size_mb: int) -> dict:
    """All that mradvisor changes in local mode, and what the experts change, the number of reducers included."""
    for name in settings.LOCAL_THREADS, settings.LOCAL_REDUCE_THREADS, settings.REDUCERS:
        trial.suggest_int(name, 1, CORES)
    trial.suggest_int(settings.SORT_MB, 4, 1024, log=True)
    trial.suggest_int(settings.SORT_FACTOR, 10, 500, log=True)
    trial.suggest_int(settings.IO_BUFFER, 4096, 1 << 18, log=True)
    trial.suggest_int(settings.MIN_SPLIT, 32 << 20, max(33, size_mb) << 20)
    trial.suggest_int(settings.PROGRESS_POLL, 100, 1000, log=True)
    trial.suggest_float(settings.SPILL_SHARE, 0.5, 0.99)
    trial.suggest_float(settings.SHUFFLE_KEPT_SHARE, 0, 1)
    for name in settings.COMPRESS, *DRIVER_FLAGS:
        trial.suggest_categorical(name, ["false", "true"])
    return trial.params


def measure(bench: Bench, case: Case) -> list[dict]:
    import optuna

    def run(chosen: dict) -> Run:
        values = {key: str(value) for key, value in chosen.items() if key not in DRIVER_FLAGS}
        flags = [flag for key, each in DRIVER_FLAGS.items() if chosen[key] == "true" for flag in each]
        return bench.time(case, "optuna", Given(values | SNAPPY, " ".join(flags)))

    def seconds(trial) -> float:
        timed = run(suggest(trial, case.size_mb))
        return math.inf if timed.failed else timed.seconds

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1))
    for name in baselines.NAMES:
        values, flags = baselines.given(name, case, where.LOCAL)
        start = values | dict.fromkeys(DRIVER_FLAGS, "true" if flags else "false")
        study.enqueue_trial({key: type(usual)(start.get(key, usual)) for key, usual in STOCK.items()})
    study.optimize(seconds, RUNS)
    best, found = study.best_params, []
    for _ in range(FINALS):  # The best of thirty was also the luckiest, so it is run again.
        bench.advised(case, "first")
        found += [run(best), *(bench.time(case, by) for by in ("layout", "known"))]
    return [*agreeing(case.name, found), {"by": "search", "seconds": study.best_value, "values": best}]


def report(results: Results, key: str, bench: Callable[[], Bench], case: Case) -> None:
    rows = results.get(f"{key}, against Optuna", lambda: measure(bench(), case))
    labels = {"search": "Optuna's best of 30", "optuna": "run again", "known": "mradvisor", "layout": "with layout"}
    times = {by: median(rows, by) for by in labels}
    table(key, [*labels.values(), "mradvisor / Optuna"], [[*times.values(), f"{times['known'] / times['optuna']:.2f}"]])
