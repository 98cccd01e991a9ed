"""Compares like configuration sets; the reference that wins most of them is the match, if it is close enough."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

from mradvisor.match import boundary
from mradvisor.model.advice import Match, Vote
from mradvisor.model.profile import Profile, SetProfile
from mradvisor.model.reference import Reference

# Distances are in natural-log units, so that 0.7 is "twice as much of one thing". The closest two shipped
# references, TeraSort and Exim, lie 1.3 apart.
NO_MATCH_BEYOND = 1.1


def match(profile: Profile, references: Sequence[Reference]) -> Match:
    votes: list[Vote] = []
    distances: dict[str, list[float]] = {}
    for ours in profile.sets:
        scores = [
            (*_distance(ours, profile, theirs, reference.profile), reference.name)
            for reference in references
            for theirs in reference.profile.sets
            if theirs.config == ours.config
        ]
        for distance, _, name in scores:
            distances.setdefault(name, []).append(distance)
        if scores:
            distance, r_boundary, name = min(scores)
            paper = min(scores, key=lambda score: score[1])[2]
            votes.append(
                Vote(
                    config=str(ours.config),
                    reference=name,
                    distance=distance,
                    r_boundary=r_boundary,
                    by_shape_alone=paper,
                )
            )
    if not votes:
        return Match()
    wins = Counter(vote.reference for vote in votes)
    nearest = min(wins, key=lambda name: (-wins[name], statistics.median(distances[name])))
    distance = statistics.median(distances[nearest])
    if distance > NO_MATCH_BEYOND:
        return Match(nearest=nearest, distance=distance, votes=tuple(votes))
    best = next(reference.settings for reference in references if reference.name == nearest)
    return Match(reference=nearest, nearest=nearest, distance=distance, votes=tuple(votes), settings=best)


def _distance(
    ours: SetProfile, our_profile: Profile, theirs: SetProfile, their_profile: Profile
) -> tuple[float, float]:
    """Ours, and the paper's. DTW warps duration away, so CPU cost per byte and data flow are added to the shape."""
    r_boundary, points = boundary.between(ours.series, theirs.series)
    shape = math.sqrt(r_boundary / points) / 100
    return math.hypot(shape, math.dist(_features(ours, our_profile), _features(theirs, their_profile))), r_boundary


def _features(one: SetProfile, profile: Profile) -> list[float]:
    """Logarithms of ratios, each with a floor so that "hardly any" and "none" are alike."""
    counters, size = one.counters, max(1, one.record_bytes)
    emitted = counters["MAP_OUTPUT_RECORDS"] + 1
    # Each task's fixed cost would swamp a small sample's CPU per byte, so the fitted unit costs stand in for it.
    costs, flow = profile.costs, profile.flow
    per_byte = costs.map_per_byte + flow.records_per_byte * (16 * costs.sort_per_comparison + costs.spill_per_record)
    return [
        math.log(per_byte / profile.yardstick_seconds + 1e-7),
        math.log(emitted / size + 1e-4) / 2,
        math.log(counters["MAP_OUTPUT_BYTES"] / size + 0.01),
        math.log(counters["REDUCE_INPUT_RECORDS"] / emitted + 0.05) / 2,
        math.log(counters["REDUCE_INPUT_GROUPS"] / (counters["REDUCE_INPUT_RECORDS"] + 1) + 0.05),
    ]
