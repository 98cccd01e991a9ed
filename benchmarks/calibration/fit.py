"""Fits the cost model's constants to the recorded runs, and writes them: `python -m benchmarks.calibration.fit`.

Each constant is held near its first guess, so one that no run bears on stays there. The held-out jobs are left out.
"""

import math
import statistics
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from msgspec.structs import asdict, replace
from scipy import optimize, special

from benchmarks import library
from benchmarks.calibration import recorded
from benchmarks.calibration.recorded import Run
from mradvisor.decide import breakdown, cost, readings
from mradvisor.decide.constants import FITTED, Constants
from mradvisor.model.pace import Pace

GUESSES = {name: value for name, value in asdict(Constants()).items() if name != "yardstick_seconds"}
# These stay between 0 and 1, and the others above 0.
SHARES = {"archived_master", "archived_task", "late_optimizing", "on_spare_core", "quick_on_spare_core", "native_share"}
SHARES |= {"counted_start", "counted_work", "crowded_start", "local_optimizing", "felt_read_seeks", "felt_write_seeks"}
SHARES |= {"local_spare_core"}
ABOVE_ONE = {"default_collector", "unoptimized"}
# Deviations of a logarithm: how far a first guess may be off, a job from the others, and a stage from its prediction.
GUESS_SPREAD, JOB_SPREAD, STAGE_SPREAD = 0.5, 0.2, 0.1
# A job whose own code is most of its work takes about what its probe showed. The library has few such jobs, so it must
# not talk these far down.
SPREADS = {"warm_map": 0.1, "warm_reduce": 0.2}
OWN_PARTS = ("map", "sort"), ("reduce",)


def constants_at(free: Sequence[float], yardstick_seconds: float) -> Constants:
    def moved(name: str, guess: float, step: float) -> float:
        if name in SHARES:
            return special.expit(special.logit(guess) + step)
        floor = name in ABOVE_ONE
        return floor + (guess - floor) * math.exp(step)

    steps = {name: SPREADS.get(name, GUESS_SPREAD) * step for name, step in zip(GUESSES, free, strict=True)}
    values = {name: moved(name, GUESSES[name], step) for name, step in steps.items()}
    return Constants(yardstick_seconds=yardstick_seconds, **{name: float(value) for name, value in values.items()})


def fit(runs: Sequence[Run]) -> Constants:
    """Each job has free factors of its own, so that what tells its plans apart is learned from its plans alone."""
    yardstick_seconds = statistics.median(run.situation().profile.yardstick_seconds for run in runs)
    jobs = list(dict.fromkeys((run.where, run.name) for run in runs))
    own_columns = [len(GUESSES) + len(OWN_PARTS) * jobs.index((run.where, run.name)) for run in runs]
    situations, count = [run.situation() for run in runs], len(GUESSES) + len(OWN_PARTS) * len(jobs)

    def errors_by_run(free: np.ndarray) -> Iterator[list[float]]:
        constants = constants_at(free[: len(GUESSES)], yardstick_seconds)
        for run, situation, column in zip(runs, situations, own_columns, strict=True):
            own = zip(OWN_PARTS, np.exp(JOB_SPREAD * free[column:]).tolist(), strict=False)
            pace = Pace(seek_ms=run.seek_ms, **{part: factor for parts, factor in own for part in parts})
            vars(situation).update(constants=constants, pace=pace, works={})  # What follows from the job alone is kept.
            yield list(_errors(run, breakdown.stages(cost.forecast(situation, run.past.shape))))

    lengths = [len(found) for found in errors_by_run(np.zeros(count))]
    bears = np.zeros((len(runs), count), dtype=bool)
    for row, column in zip(bears, own_columns, strict=True):
        row[: len(GUESSES)] = row[column : column + len(OWN_PARTS)] = True
    best = optimize.least_squares(
        lambda free: np.concatenate([*errors_by_run(free), free]),
        np.zeros(count),
        jac_sparsity=np.vstack([bears.repeat(lengths, axis=0), np.identity(count)]),
        loss="soft_l1",
        ftol=1e-3,
    )
    exact = constants_at(best.x[: len(GUESSES)], yardstick_seconds)
    return replace(exact, **{name: float(f"{value:.3g}") for name, value in asdict(exact).items()})


def _errors(run: Run, stages: dict) -> Iterator[float]:
    for reading in readings.of(run.past):
        if predicted := sum(stages[stage] for stage in reading.stages):
            yield math.log((predicted + reading.cushion) / (reading.seconds + reading.cushion)) / STAGE_SPREAD


def to_fit() -> list[Run]:
    """Leave out the held-out jobs, and those that the spill model is judged by."""

    def is_held_out(run: Run) -> bool:
        return run.name in (library.HELD_OUT_ON_DISK if run.where == recorded.SPINNING_DISK else library.HELD_OUT)

    return [run for run in recorded.runs() if not is_held_out(run) and not run.is_blind]


if __name__ == "__main__":
    FITTED.write_bytes(msgspec.json.format(msgspec.json.encode(fit(to_fit()))) + b"\n")
