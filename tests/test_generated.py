"""Sets the proof against generated jobs: whatever it grants, a job must not notice when that thing is varied."""

import pytest

from mradvisor.proof.rules import Rule
from tests.generated import layout, programs
from tests.generated.verdicts import CLAIMS, harmless_share, judge_programs

# Some way under the shares that `python -m tests.generated 5000 1` prints, since a few hundred programs vary more.
LEAST_GRANTED = {"order": 0.75, "splits": 0.55, "uber": 0.8, "threads": 0.8}
# The oracle does not vary files, turns or ranges. test_proof.py holds their rules to written jobs.
OF_REGROUPINGS = (
    *(Rule.SPLIT_ASKED, Rule.READER_SHARES, Rule.TURN_LEFT, Rule.TURN_BOUND),
    *(Rule.CARRIED_KEYS, Rule.ONCE_PER_REDUCER, Rule.RANGE_BOUND, Rule.RANGE_KEYS),
)


@pytest.fixture(scope="module")
def verdicts(hadoop):
    """Try every near miss once, and as many harmless programs."""
    return judge_programs(hadoop, programs.ROUND)


def assert_none(verdicts):
    assert not verdicts, f"{len(verdicts)} programs, such as:\n\n" + "\n\n".join(map(str, verdicts[:3]))


def assert_a_fair_test(verdicts):
    assert_none([verdict for verdict in verdicts if verdict.observation.unreached])
    assert_none(
        [verdict for verdict in verdicts if any(aspect == "plain" for _, aspect in verdict.observation.noticed)]
    )
    assert_none([verdict for verdict in verdicts if verdict.observation.noticed and not verdict.program.miss])
    # Now and then a near miss is hidden by the rest of its program, as a repeated record is by a maximum.
    misses = [verdict for verdict in verdicts if verdict.program.miss]
    unnoticed = [verdict.program.miss for verdict in misses if not verdict.observation.noticed]
    assert len(unnoticed) < 0.03 * len(misses), unnoticed


def test_the_input_reaches_every_branch_and_only_near_misses_notice_a_change(verdicts):
    assert_a_fair_test(verdicts)


def test_each_claim_is_noticed_by_some_programs(verdicts):
    assert {claim for verdict in verdicts for claim in verdict.observation.noticed} == set(CLAIMS)


def test_nothing_is_granted_that_a_program_notices(verdicts):
    assert_none([verdict for verdict in verdicts if verdict.false_grants()])


@pytest.mark.parametrize("rule", [rule for rule in Rule if rule not in OF_REGROUPINGS])
def test_the_proof_is_wrong_without_any_one_rule(verdicts, rule):
    assert any(verdict.false_grants(without=rule) for verdict in verdicts if not verdict.false_grants())


@pytest.mark.parametrize("claim", CLAIMS, ids=" ".join)
def test_most_harmless_programs_are_granted(verdicts, claim):
    assert harmless_share(verdicts, claim) > LEAST_GRANTED[claim[1]]


def test_a_seed_decides_its_programs():
    def sources(seed):
        return [programs.generate(number, seed).source for number in range(40)]

    assert sources(1) == sources(1) != sources(2)


def test_both_ways_out_of_a_condition_are_marked():
    twin = layout.twin_of("class A { int f(int n) { if (n > 1) { n++; } return n == 7 ? 1 : 2; } }")
    assert [branch.split()[-1] for branch in twin.branches.values()] == ["holds", "fails"] * 2


@pytest.mark.matrix
def test_nothing_is_granted_falsely_in_5000_programs(hadoop):
    verdicts = judge_programs(hadoop, 5000, seed=1)
    assert_none([verdict for verdict in verdicts if verdict.false_grants()])
    assert_a_fair_test(verdicts)
