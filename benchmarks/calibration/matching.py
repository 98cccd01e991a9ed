"""Measures how often other people's jobs find their kind: `python -m benchmarks.calibration.matching FOLDER`.

Each folder in FOLDER has a job.json with a `kind` of library.py, and a `command` for `hadoop jar` with the word OUT
for its output. The jobs are probed in local mode, once: their profiles are kept beside them.
"""

import argparse
import functools
import itertools
import json
import math
import os
import statistics
import tempfile
import timeit
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks import library
from benchmarks.results import Results, table
from mradvisor import dry_run
from mradvisor.curate import add
from mradvisor.hadoop import embedded
from mradvisor.match import boundary, features, vote
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Options, Probing
from mradvisor.model.profile import Profile, SetProfile
from mradvisor.model.reference import Reference
from mradvisor.store.database import SHIPPED

Ranking = Callable[[Profile, Sequence[Reference]], str | None]


def shipped() -> list[Reference]:
    return msgspec.json.Decoder(Reference).decode_lines(SHIPPED.read_bytes())


def probed(command: Sequence[str]) -> dict | None:
    """Give None for a job that cannot be probed."""
    try:
        [job] = dry_run.advise([str(embedded.local_mode())], list(command), Options(probing=Probing.ALWAYS)).jobs
        return msgspec.to_builtins(add.profile(job.decision))
    except AdvisorError:
        return None


def ours(profile: Profile, known: Sequence[Reference]) -> str | None:
    return vote.match(profile, known).reference


def with_curves(own: SetProfile, profile: Profile, theirs: SetProfile, reference: Profile) -> float:
    """Add the paper's score to the features' distance, as a share of a core at each point."""
    r_boundary, points = boundary.between(own.series, theirs.series)
    apart = math.dist(features.of(own, profile), features.of(theirs, reference))
    return math.hypot(apart, math.sqrt(r_boundary / points) / 100)


def by_curves_alone(own: SetProfile, _profile: Profile, theirs: SetProfile, _reference: Profile) -> float:
    return boundary.between(own.series, theirs.series)[0]


def voted(distance: Callable[..., float], profile: Profile, known: Sequence[Reference]) -> str:
    winners = (
        min(
            (distance(own, profile, theirs, reference.profile), reference.name)
            for reference in known
            for theirs in reference.profile.sets
            if theirs.config == own.config
        )[1]
        for own in profile.sets
    )
    return Counter(winners).most_common(1)[0][0]


RANKINGS: dict[str, Ranking] = {
    "mradvisor": ours,
    "the nearest, however far": lambda profile, known: vote.match(profile, known).nearest,
    "the nearest, with the paper's score added": functools.partial(voted, with_curves),
    "the paper's score alone": functools.partial(voted, by_curves_alone),
}


def kind_of(name: str | None) -> str | None:
    return library.JOBS[name].kind if name else None


def _share(right: Sequence[bool]) -> str:
    return f"{sum(right)} of {len(right)} ({statistics.mean(right):.0%})"


def report(folder: Path, work: Path) -> None:
    results, known = Results(folder / "profiles.jsonl"), shipped()

    def profile(name: str, command: Callable[[], Sequence[str]]) -> Profile | None:
        return msgspec.convert(results.get(name, lambda: probed(command())), Profile | None)

    jobs = {file.parent.name: json.loads(file.read_text()) for file in sorted(folder.glob("*/job.json"))}
    profiles = {
        name: profile(name, lambda job=job: [str(work / "out") if word == "OUT" else word for word in job["command"]])
        for name, job in jobs.items()
    }

    def finds(rank: Ranking, name: str) -> bool:
        return profiles[name] is not None and kind_of(rank(profiles[name], known)) == jobs[name]["kind"]

    def left_out_finds(rank: Ranking, own: Reference) -> bool:
        return kind_of(rank(own.profile, [other for other in known if other is not own])) == kind_of(own.name)

    rows = (
        [label, _share([finds(rank, name) for name in jobs]), _share([left_out_finds(rank, own) for own in known])]
        for label, rank in RANKINGS.items()
    )
    table("Jobs that find their kind", ["Ranking", "other people's", "references, each left out"], rows)
    missed = {name: profiles[name] and vote.match(profiles[name], known) for name in jobs if not finds(ours, name)}
    table(
        "Those that do not",
        ["Job", "kind", "nearest", "distance"],
        (
            [name, jobs[name]["kind"], *([found.nearest, f"{found.distance:.2f}"] if found else ["not probed", None])]
            for name, found in missed.items()
        ),
    )
    _print_costs([found for found in profiles.values() if found], known)


def _print_costs(profiles: list[Profile], known: list[Reference]) -> None:
    java = [profile for profile in profiles if not profile.runs_children]
    points = statistics.median(len(measured.series.mean) for profile in java for measured in profile.sets)
    seconds = statistics.median(profile.probe_seconds for profile in java)
    print(f"\nA Java job's probe took {seconds:.1f} s at the median, and its series had {points:.0f} points.")
    many = [replace(reference, name=str(number)) for number, reference in zip(range(500), itertools.cycle(known))]
    documents, decode = b"\n".join(map(msgspec.json.encode, many)), msgspec.json.Decoder(Reference).decode_lines
    slowest = max(timeit.timeit(lambda own=own: vote.match(own, decode(documents)), number=1) for own in profiles)
    print(f"Decoding and matching 500 references took {slowest:.3f} s at most.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    embedded.local_mode()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = temporary
        report(parser.parse_args().folder, Path(temporary))
