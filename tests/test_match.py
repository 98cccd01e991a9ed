import math

import numpy as np
import pytest
from dtaidistance import dtw as independent
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.special import erfinv

from mradvisor.match import boundary, dtw
from mradvisor.match.vote import match
from mradvisor.model import reference
from mradvisor.model.pace import Pace
from mradvisor.model.profile import Series
from tests import records
from tests.records import REFERENCES

series = st.lists(st.integers(0, 400).map(float), min_size=1, max_size=40)


@given(series, series)
def test_dtw_agrees_with_an_independent_library(first, second):
    distance, path = dtw.align(first, second)
    assert math.sqrt(distance) == pytest.approx(independent.distance(first, second, use_c=False))
    assert sum((first[i] - second[j]) ** 2 for i, j in path) == pytest.approx(distance)
    assert (path[0], path[-1]) == ((0, 0), (len(first) - 1, len(second) - 1))
    assert {tuple(step) for step in np.diff(path, axis=0).tolist()} <= {(0, 1), (1, 0), (1, 1)}


@pytest.mark.parametrize(
    ("d", "by_eq_6", "exact"),
    [(0, 800.00, 986.09), (2, 1386.09, 1463.18), (10, 11730.47, 11748.90), (30, 93591.41, 93597.61)],
)
def test_r_boundary_for_100_points_of_variance_8(d, by_eq_6, exact):
    assert boundary.r_boundary([d] * 100, [8] * 100) == pytest.approx(by_eq_6, abs=0.005)
    assert boundary.r_boundary([d] * 100, [8] * 100, exact=True) == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize("tau", [0.5, 0.8, 0.99])
def test_r_boundary_follows_the_inverse_error_function(tau):
    assert boundary.r_boundary([3], [4], tau) == pytest.approx(13 + math.sqrt(2) * erfinv(2 * tau - 1) * 12)


def test_deviations_follow_the_warping_path():
    # The path is (0, 0), (1, 1), (2, 1): the means are equal all along it, and the second's 5 counts twice.
    first, second = Series(mean=(0, 9, 9), deviation=(1, 2, 3)), Series(mean=(0, 9), deviation=(4, 5))
    assert boundary.between(first, second) == (1 + 16 + 4 + 25 + 9 + 25, 3)


def test_the_reference_that_wins_most_sets_is_the_match():
    words, sort = REFERENCES["wordcount"], REFERENCES["terasort"]
    ours, others = words.profile.sets, sort.profile.sets
    like_in_one = replace(sort, name="one", profile=replace(words.profile, sets=(ours[0], *others[1:])))
    like_in_three = replace(words, name="three", profile=replace(words.profile, sets=(others[0], *ours[1:])))
    found = match(words.profile, [like_in_one, like_in_three])
    assert [vote.reference for vote in found.votes] == ["one", "three", "three", "three"]
    assert (found.reference, found.settings) == ("three", words.settings)


def test_when_nothing_is_close_there_is_no_match():
    found = match(REFERENCES["wordcount"].profile, [REFERENCES["terasort"], REFERENCES["exim"]])
    assert found.nearest
    assert (found.reference, found.settings) == (None, None)


def test_only_like_sets_are_compared():
    profile = REFERENCES["wordcount"].profile
    other = replace(
        profile, sets=tuple(replace(probed, config=replace(probed.config, split_kb=1)) for probed in profile.sets)
    )
    assert match(other, list(REFERENCES.values())).votes == ()


def test_corrections_from_a_cluster_and_from_local_mode_stay_apart():
    words = REFERENCES["wordcount"]
    in_containers = replace(words, measured_on="Hadoop 3.5.0 (yarn), Java 25", corrections=Pace(sort=2.0))
    local = reference.of("local", words.profile, records.cluster(framework="local"), 1, words.settings)
    known = [in_containers, replace(local, corrections=Pace(sort=0.5))]
    assert match(words.profile, known).corrections.sort == pytest.approx(2, rel=0.1)
    assert match(words.profile, known, is_local=True).corrections.sort == pytest.approx(0.5, rel=0.1)
