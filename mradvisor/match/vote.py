"""Compares like configuration sets; the reference that wins most of them is the match, if it is close enough."""

import heapq
import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from mradvisor.match import boundary, features
from mradvisor.model.match import Match, Vote
from mradvisor.model.pace import Pace
from mradvisor.model.profile import Profile, SetProfile
from mradvisor.model.reference import Reference

# Nearly all jobs of other people lay within this distance of a reference of their kind.
NO_MATCH_BEYOND = 1.1
# Only this many, the nearest by cost and data flow, are aligned. So a match costs little more with many references.
SHORTLIST = 12
# A reference's corrections weigh 1 at no distance, and about a third at this one. The model weighs the second.
REACH, MODEL_WEIGHT = 0.4, 0.1
# The other parts of a pace belong to a cluster, and not to a kind of job.
CARRIED = "master", "start", "map", "sort", "reduce", "quick", "link"


class Score(NamedTuple):
    distance: float
    r_boundary: float
    name: str


def match(profile: Profile, references: Sequence[Reference], *, is_local: bool = False) -> Match:
    """Let each set of the profile vote for its nearest reference. The smaller distance breaks a tie.

    What tasks took beyond the model in containers does not hold in local mode, nor the other way round.
    """
    ranked = {ours.config: sorted(_scores(ours, profile, references)) for ours in profile.sets}
    votes = tuple(
        Vote(
            config=str(config),
            reference=scores[0].name,
            distance=scores[0].distance,
            r_boundary=scores[0].r_boundary,
            by_curve_alone=min(scores, key=lambda score: score.r_boundary).name,
        )
        for config, scores in ranked.items()
        if scores
    )
    if not votes:
        return Match()
    wins = Counter(vote.reference for vote in votes)
    all_scores = [score for scores in ranked.values() for score in scores]
    distances = {
        name: statistics.median(score.distance for score in all_scores if score.name == name)
        for name in {score.name for score in all_scores}
    }
    name = min(wins, key=lambda candidate: (-wins[candidate], distances[candidate]))
    nearest = next(reference for reference in references if reference.name == name)
    is_close = distances[name] <= NO_MATCH_BEYOND
    return Match(
        reference=name if is_close else None,
        nearest=name,
        distance=distances[name],
        votes=votes,
        settings=nearest.settings if is_close else None,
        gain=nearest.gain if is_close else 0.0,
        corrections=_blended(distances, [other for other in references if other.is_local == is_local]),
        series={str(theirs.config): theirs.series for theirs in nearest.profile.sets},
    )


def _blended(distances: Mapping[str, float], references: Sequence[Reference]) -> Pace:
    """Average the logarithms of the references' corrections. Where none is near, that leaves the model as it is."""
    weighed = [
        (math.exp(-((distances[reference.name] / REACH) ** 2)), asdict(reference.corrections))
        for reference in references
        if reference.corrections and reference.name in distances
    ]
    total = MODEL_WEIGHT + sum(weight for weight, _ in weighed)
    logarithms = {part: sum(weight * math.log(own[part]) for weight, own in weighed) for part in CARRIED}
    return Pace(**{part: round(math.exp(logarithm / total), 3) for part, logarithm in logarithms.items()})


def _scores(ours: SetProfile, profile: Profile, references: Sequence[Reference]) -> Iterator[Score]:
    """Score the nearest references by cost and data flow. The paper's score is for the report: it ranks no better."""
    point = features.of(ours, profile)
    candidates = (
        (math.dist(point, features.of(theirs, reference.profile)), reference.name, theirs)
        for reference in references
        for theirs in reference.profile.sets
        if theirs.config == ours.config
    )
    for apart, name, theirs in heapq.nsmallest(SHORTLIST, candidates, key=lambda candidate: candidate[:2]):
        yield Score(apart, boundary.between(ours.series, theirs.series)[0], name)
