"""Judges which of a job's failures count against tuning, and how far they hold its next plan back."""

from collections.abc import Iterator, Sequence

from mradvisor.decide.rule import Rule, acts
from mradvisor.decide.rules import RULES
from mradvisor.decide.situation import Situation
from mradvisor.hadoop import setup
from mradvisor.model.execution import Setup
from mradvisor.model.outcome import Cause
from mradvisor.model.past import Past
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.risk import Reach
from mradvisor.model.units import plural

# After a failure, plans stay below its reach for this many good runs: twice as many for each earlier failure with the
# same cause, so that a fault of ours costs ever fewer runs. The most is less than the runs that the store gives us.
GOOD_RUNS, MOST_GOOD_RUNS = 5, 80
UNTRIED = Objection(why=Why.LAST_RUN_FAILED, detail="this job has not run to its end since a tuned run failed")


def _is_rescued(past: Past) -> bool:
    return bool(past.rescue and past.rescue.state == "SUCCEEDED")


def _differ(then: Setup, now: Setup) -> bool:
    """Say whether the job's settings have changed. The first release kept none."""
    return bool(then.values) and any(then.values.get(name) != now.values.get(name) for name in then.shared_names(now))


def _counted(situation: Situation) -> Iterator[tuple[Past, list[Past]]]:
    """Give each failure that may be ours, the earliest first, with the runs that have ended since."""
    ended = [past for past in reversed(situation.past) if past.state in ("SUCCEEDED", "FAILED")]
    # Polling happens in the client, and cannot be what failed a job.
    failed = [number for number, past in enumerate(ended) if past.state == "FAILED" and past.reach > Reach.POLLING]
    for number in failed:
        past, later = ended[number], ended[number + 1 :]
        # The next run is the rescue, if there was one.
        fails_untuned = later and later[0].state == "FAILED" and later[0].reach <= Reach.POLLING
        other_settings = past.setup and _differ(past.setup, setup.of(situation.job, (), 0))
        if _is_rescued(past) or not (fails_untuned or other_settings):
            yield past, later


def limits(situation: Situation) -> Iterator[tuple[Reach, Objection]]:
    """Give the reach that each failure still allows."""
    causes: list[Cause | None] = []
    for past, later in _counted(situation):
        wanted = min(MOST_GOOD_RUNS, GOOD_RUNS * 2 ** causes.count(past.cause))
        causes.append(past.cause)
        left = wanted - sum(run.state == "SUCCEEDED" for run in later)
        if not later:
            yield Reach.NOTHING, UNTRIED
        elif left > 0:
            detail = f"a plan that went further failed; the job is held back for {plural(left, 'more good run')}"
            yield Reach(past.reach - 1), Objection(why=Why.FAILED_BEFORE, detail=detail)


def barred(past: Sequence[Past]) -> set[frozenset[Rule]]:
    """Give the boldest changes of each plan that had to be rescued. They are never made together again."""
    found = set()
    for shape in (earlier.shape for earlier in past if _is_rescued(earlier) and earlier.shape):
        made = [rule for rule in RULES if acts(rule, shape) and rule.reach > Reach.POLLING]
        suspects = [rule for rule in made if rule.can_fail] or made
        if suspects:
            boldest = max(rule.reach for rule in suspects)
            found.add(frozenset(rule for rule in suspects if rule.reach == boldest))
    return found
