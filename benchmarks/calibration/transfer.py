"""Leaves each job out, and measures what its match adds: `python -m benchmarks.calibration.transfer`.

The constants are fitted anew without the job, in a few folds, and so are all references' corrections.
"""

import statistics
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import asdict

from benchmarks.calibration import accuracy, fit, references
from benchmarks.calibration.recorded import Run
from benchmarks.results import table
from mradvisor.decide import pacing
from mradvisor.decide.constants import Constants
from mradvisor.decide.plan import decide
from mradvisor.decide.search import LEVERS
from mradvisor.match import vote
from mradvisor.model.match import Match
from mradvisor.model.pace import Pace
from mradvisor.model.reference import Reference
from mradvisor.model.shape import Shape

FOLDS = 4


def folds() -> Iterator[tuple[list[Run], Constants, list[Reference]]]:
    """Give each job's runs, with constants and references that have not seen them."""
    jobs = accuracy.by_job()
    for fold in range(FOLDS):
        left_out = list(jobs)[fold::FOLDS]
        constants = fit.fit([run for run in fit.to_fit() if run.name not in left_out])
        known = references.all_made(constants)
        for name in left_out:
            yield jobs[name], constants, [other for other in known if other.name != name]


def mean_of(known: Sequence[Reference]) -> Match:
    own = [asdict(reference.corrections) for reference in known]
    return Match(
        corrections=Pace(**{part: statistics.geometric_mean(row[part] for row in own) for part in vote.CARRIED})
    )


def perfect(run: Run, runs: Sequence[Run], fields: dict) -> Match:
    """Give the best match that there could be for a run: the job itself, with the corrections of its other runs."""
    others = [other.learnable(**fields) for other in runs if other is not run]
    return Match(corrections=pacing.of_reference(others, fields["calibration"]) or Pace())


def levers(shape: Shape) -> dict:
    """Two plans that agree in these count as one."""
    return {name: getattr(shape, name) for name in LEVERS}


def report() -> None:
    guesses: dict[str, list[accuracy.Guess]] = {}
    slower, unrun = {}, []
    for runs, constants, known in folds():
        first = runs[0]
        fields = {"constants": constants, "calibration": references.own_cluster(first)}
        matched = vote.match(first.situation().profile, known)
        for label, found in {"nothing": Match(), "the mean of all": mean_of(known), "its match": matched}.items():
            guesses.setdefault(label, []).extend(
                accuracy.guess(run, run.situation(match=found, **fields)) for run in runs
            )
        guesses.setdefault("its own other runs", []).extend(
            accuracy.guess(run, run.situation(match=perfect(run, runs, fields), **fields)) for run in runs
        )
        planned = decide(first.situation(match=matched, **fields)).shape
        times = _times([run for run in runs if run.size_mb == first.size_mb])
        if (key := msgspec.json.encode(levers(planned))) in times:
            slower[first.name] = times[key] / min(times.values())
        else:
            unrun.append(f"'{first.name}:{msgspec.json.encode(asdict(planned)).decode()}'")
    table(
        "A first run, with the job left out",
        ["Corrected by", "runs", "median error", "mean error", "pairs of plans in order"],
        (
            [
                label,
                len(found),
                f"{accuracy.median_error(found):.1%}",
                f"{statistics.mean(one.error for one in found):.1%}",
                "{} of {}".format(*accuracy.rightly_ranked(found)),
            ]
            for label, found in guesses.items()
        ),
    )
    within = sum(ratio <= 1.05 for ratio in slower.values())
    print(f"\nThe plan took {statistics.geometric_mean(slower.values()):.3f} times as long as the job's fastest run.")
    print(
        f"It was within 5% for {within} of {len(slower)} jobs, and at worst {max(slower.values()):.2f} times as long."
    )
    if unrun:
        print(f"These plans have not run, and do not count. Give them to `record`:\n{' '.join(unrun)}")


def _times(runs: Sequence[Run]) -> dict[bytes, float]:
    """Give the mean time of each plan that ran."""
    found: dict[bytes, list[float]] = {}
    for run in runs:
        found.setdefault(msgspec.json.encode(levers(run.past.shape)), []).append(run.seconds)
    return {plan: statistics.mean(seconds) for plan, seconds in found.items()}


if __name__ == "__main__":
    report()
