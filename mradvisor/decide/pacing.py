"""Works out the pace to plan a job at: its cluster's, corrected by its match, and then by its own runs."""

import math
import statistics
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import astuple, replace

from mradvisor.decide import experience, readings
from mradvisor.decide.readings import PARTS, Table, Vector
from mradvisor.decide.situation import Situation
from mradvisor.model import pace as bounds
from mradvisor.model.pace import TIMED_STAGES, Calibration, Pace, Part
from mradvisor.model.past import Past

STARTS: tuple[Part, ...] = "master", "start"
WORK: tuple[Part, ...] = "map", "sort", "reduce"
Spreads = Mapping[tuple[Part, ...], float]
# How far a job is expected to lie from its cluster's pace, as the deviation of a logarithm. Parts that are named
# together move together.
JOB_SPREADS: Spreads = {
    WORK: 0.25,
    STARTS: 0.1,
    ("map",): 0.3,
    ("sort",): 0.3,
    ("reduce",): 0.4,
    ("start",): 0.1,
    ("master",): 0.1,
    ("quick",): 0.25,
    ("link",): 0.2,
}
# By how much a stage differs between two runs of one plan, likewise.
RUN_SPREAD = 0.06
STEPS, SLOPE_STEP = 4, 1e-3
# A cluster whose workers were never timed is taken to be like the gateway, within these bounds.
LEAST_GATEWAY, MOST_GATEWAY = 0.25, 4.0
ALIKE = 1.15
RUNS_OF_A_JOB = 8


def directions(spreads: Spreads) -> Vector:
    """Give, for each free variable of a fit, what one deviation of it adds to each part's logarithm."""
    return np.array([[spread * (part in parts) for part in PARTS] for parts, spread in spreads.items()])


def as_pace(vector: Vector) -> Pace:
    *factors, seek_ms = vector.tolist()
    bounded = (round(min(bounds.MOST, max(bounds.LEAST, factor)), 3) for factor in factors)
    return Pace(**dict(zip(PARTS, (*bounded, round(seek_ms, 1)), strict=True)))


def restated(calibration: Calibration, cores: float, link_bytes_per_second: float) -> Pace:
    """Give the pace for workers of which more has become known. It must not explain their slowness a second time."""
    speedup = min(1.0, cores) / min(1.0, calibration.cores)
    pace = calibration.pace.times(Pace(**dict.fromkeys((*STARTS, *WORK), speedup)))
    # A CPU counter does not show that its task had part of a core. So a fit with the wrong cores misjudges all work.
    if not _are_alike(speedup, 1.0):
        pace = replace(pace, **dict.fromkeys(WORK, 1.0))
    return pace if _are_alike(link_bytes_per_second, calibration.link_bytes_per_second) else replace(pace, link=1.0)


def _are_alike(one: float, other: float) -> bool:
    return 1 / ALIKE < one / other < ALIKE


def of_cluster(situation: Situation) -> Pace:
    pace = Pace()
    if situation.calibration:
        pace = restated(situation.calibration, situation.room.cores_per_node, situation.room.link_bytes_per_second)
    elif situation.profile:
        slower = situation.profile.yardstick_seconds / situation.constants.yardstick_seconds
        pace = Pace(**dict.fromkeys(STARTS, min(MOST_GATEWAY, max(LEAST_GATEWAY, slower))))
    if situation.policy.seek_ms is not None or situation.cluster.seek_ms:
        pace = replace(pace, seek_ms=min(bounds.MOST_SEEK_MS, situation.cluster.seek_ms))
    if not situation.profile and situation.measures:  # Its costs were measured on the workers themselves.
        pace = replace(pace, **dict.fromkeys(WORK, 1.0))
    return pace


def as_new(situation: Situation) -> Pace:
    """Give the job's pace as if it had never run."""
    return of_cluster(situation).times(situation.match.corrections)


def of_job(situation: Situation) -> Pace:
    pace = as_new(situation)
    return pace.times(corrections(own_runs(situation), pace, as_counted=True))


def own_runs(situation: Situation) -> list[Past]:
    """Give the job's latest runs that its pace can be fitted to."""
    room = situation.room
    runs = comparable(situation.past, room.cores_per_node, room.link_bytes_per_second) if situation.profile else []
    return runs[: experience.LATEST]


def of_reference(past: Sequence[Past], cluster: Calibration) -> Pace | None:
    """Give the corrections that a job's runs hold for jobs like it. Those jobs' probes will misjudge records alike."""
    runs = comparable(past, cluster.cores, cluster.link_bytes_per_second)[:RUNS_OF_A_JOB]
    return corrections(runs, cluster.pace, as_counted=False) if runs else None


def comparable(past: Sequence[Past], cores: float, link_bytes_per_second: float) -> list[Past]:
    """Keep the good runs whose predictions were made for workers with so many cores."""
    return [
        readings.at_link(earlier, link_bytes_per_second)
        for earlier in experience.good(past)
        if earlier.breakdown and _are_alike(earlier.breakdown.cores, cores)
    ]


def corrections(runs: Sequence[Past], pace: Pace, *, as_counted: bool) -> Pace:
    """Find the factors on a pace that best explain one job's runs.

    A job is waiting, so these are a few steps of Gauss and Newton's method: importing scipy would take longer.
    """
    if not runs:
        return Pace()
    table = Table(runs, [1 / RUN_SPREAD] * len(runs), as_counted=as_counted)
    moves, base = directions(JOB_SPREADS), np.array(astuple(pace))
    free, each = np.zeros(len(moves)), np.identity(len(moves))
    for _ in range(STEPS):
        errors = table.errors(base * np.exp(free @ moves))
        moved = [table.errors(base * np.exp((free + SLOPE_STEP * step) @ moves)) for step in each]
        slopes = (np.array(moved) - errors) / SLOPE_STEP
        free -= np.linalg.solve(slopes @ slopes.T + each, slopes @ errors + free)
    return replace(as_pace(np.exp(free @ moves)), seek_ms=0.0)


def slowness(run: Past, pace: Pace) -> float:
    """Divide a run's time by what its breakdown comes to at that pace."""
    seconds = readings.row(run, TIMED_STAGES, as_counted=True) @ np.append(astuple(pace), 1)
    return readings.whole_seconds(run) / max(0.1, float(seconds))


def usual_error(runs: Sequence[Past], pace: Pace) -> float:
    """Give the deviation of the logarithm of `slowness`, by its median so that a freak run does not count."""
    median = statistics.median(abs(math.log(slowness(run, pace))) for run in runs)
    return median / statistics.NormalDist().inv_cdf(0.75)
