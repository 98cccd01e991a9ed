"""What a job's failures, rescues and refusals do to its later plans, through the real store, and to its report."""

import json
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import pipeline, review
from mradvisor.decide.plan import decide
from mradvisor.hadoop import setup
from mradvisor.model import settings
from mradvisor.model.advice import Reach, Run
from mradvisor.model.outcome import Cause, Failure, Outcome
from mradvisor.model.policy import Policy, Probing
from mradvisor.model.proof import Proof, Word
from mradvisor.model.shape import Shape
from mradvisor.report import html, terminal
from mradvisor.report import listings as shown
from mradvisor.store import database, listings, runs
from tests.records import LOCAL, REFERENCES, cluster, job, refusing, situation

SMALL = job(10**7)
PASSED = Outcome(state="SUCCEEDED", job_id="job_1_2", seconds=15.0)


def failed(cause=Cause.EXCEPTION, rescue=None):
    failure = Failure(cause=cause, task="map")
    return Outcome(state="FAILED", job_id="job_1_1", seconds=9.0, failure=failure, rescue=rescue)


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    connected = database.connect()
    advise(connected)  # The probe.
    return connected


def advise(db, submitted=SMALL, proof=None, policy=None):
    profile = REFERENCES["wordcount"].profile
    advice, _ = pipeline.advise(
        db, submitted, "job", cluster(), policy or Policy(), Probing.NEW, lambda: profile, proof or Proof()
    )
    return replace(advice, setup=setup.of(submitted, (), 0))


def run(db, outcome=PASSED, submitted=SMALL):
    advice = advise(db, submitted)
    advice = replace(advice, outcome=pipeline.with_saving(db, advice, outcome))
    runs.save(db, f"run{db['runs'].count}", "2027-01-01T00:00:00", advice)
    return advice


def runs_held_back(db):
    """Run the job until its failures no longer limit it."""
    for count in range(100):
        if not (untuned := advise(db).untuned) or untuned.why not in ("last-run-failed", "failed-before"):
            return count
        run(db)
    return None


def printed(advice, capsys):
    examined = review.examined(Run(id="r", started_at="", jobs=(advice,)))
    terminal.show_run(examined)
    return " ".join(capsys.readouterr().out.split()), html.page(examined)


def test_a_plan_that_had_to_be_rescued_is_never_used_again(db):
    assert run(db, failed(rescue=PASSED)).shape.uber
    assert (advise(db).untuned.why, advise(db).reach) == ("failed-before", Reach.RESHAPING)
    assert runs_held_back(db) == 4
    good = replace(advise(db), outcome=PASSED)
    for _ in range(runs.LATEST_RUNS):
        runs.save(db, "later", "2027-01-02T00:00:00", good)
    later = advise(db)
    assert not later.shape.uber
    assert later.reach == Reach.JVM
    assert [each.objection.why for each in later.left_alone if each.name == settings.UBER] == ["failed-before"]


def test_a_failure_whose_rescue_failed_too_does_not_count(db):
    first = run(db, failed(rescue=failed()))
    assert (advise(db).shape, advise(db).untuned) == (first.shape, None)


def test_a_failure_that_comes_untuned_too_does_not_count(db):
    first = run(db, failed())
    assert run(db, failed()).untuned.why == "last-run-failed"
    assert (advise(db).shape, advise(db).untuned) == (first.shape, None)


def test_a_failure_under_a_setting_that_the_user_has_dropped_does_not_count(db):
    careless = job(10**7, user={settings.SORT_MB: "2000"})
    unspoilt = advise(db).shape
    assert run(db, failed(Cause.HEAP), careless).reach > Reach.POLLING
    assert advise(db, careless).untuned.why == "last-run-failed"
    assert (advise(db).shape, advise(db).untuned) == (unspoilt, None)


@pytest.mark.parametrize(("second", "held_back"), [(Cause.TIMEOUT, 5), (Cause.HEAP, 10)])
def test_failures_hold_a_job_back_for_a_time_that_doubles_only_for_the_same_cause(db, second, held_back):
    run(db, failed(Cause.HEAP))
    run(db)
    assert run(db, failed(second)).reach == Reach.RESHAPING
    assert runs_held_back(db) == held_back
    assert advise(db).reach == Reach.JVM


def test_uber_mode_is_not_planned_again_once_hadoop_has_declined_it(db):
    assert run(db, replace(PASSED, uber=True, counters={"TOTAL_LAUNCHED_MAPS": 1})).shape.uber
    assert run(db, replace(PASSED, counters={"TOTAL_LAUNCHED_MAPS": 1})).shape.uber
    assert not advise(db).shape.uber


def test_a_rescue_is_listed_counted_and_reported(db, capsys):
    run(db)
    rescued = run(db, failed(Cause.HEAP, rescue=PASSED))
    listed, [trend] = listings.latest(db, None, 5), listings.trends(db, None, 5)
    assert [(each.state, each.seconds) for each in listed] == [("RESCUED", 24.0), ("SUCCEEDED", 15.0)]
    assert (trend.runs, trend.rescues, trend.saved_seconds_measured) == (2, 1, -9.0)
    assert "lost 9.0 s (rescue)" in shown.runs(listed)
    for text in printed(rescued, capsys):
        assert "Rescued" in text
        assert "job_1_1 failed in 9.0 s; the cause was heap" in text
        assert "submitted again untuned; job_1_2 succeeded" in text
        assert "double the heap" not in text


def test_each_word_is_offered_with_the_gain_that_it_then_brings():
    proof = refusing("order", "splits")
    plan = decide(situation(proof=proof))
    assert [offer.words for offer in plan.offers] == [
        (Word.STATELESS,),
        (Word.REORDER,),
        (Word.STATELESS, Word.REORDER),
    ]
    for offer in plan.offers:
        given = decide(situation(proof=proof, policy=Policy(words=frozenset(offer.words))))
        assert offer.predicted_seconds == given.predicted_seconds
        assert offer.saves_seconds == pytest.approx(plan.predicted_seconds - given.predicted_seconds, abs=0.11)
    assert [offer.words for offer in decide(situation(proof=refusing("splits"))).offers] == [(Word.STATELESS,)]
    assert not decide(situation()).offers
    assert not decide(situation(proof=refusing("order", "rerun"))).offers


def test_the_report_shows_the_proof_and_how_to_give_a_word(db, capsys):
    advice = advise(db, job(), refusing("order", "threads"), Policy(words=frozenset([Word.STATELESS])))
    for text in printed(advice, capsys):
        assert "grants uber, rerun; on the owner" in text
        assert "order, splits: Example.map, line 7, was not understood (opaque)" in text
        assert "-Dmradvisor.reorder=true (or --allow-reorder" in text
        assert "mradvisor.stateless" not in text
    [offer] = json.loads(msgspec.json.encode(advice))["offers"]
    assert (offer["words"], offer["settings"]) == (["reorder"], ["mradvisor.reorder"])


def test_an_earlier_releases_pin_opens_and_gets_only_what_is_granted_now():
    old = Database(memory=True)
    old.executescript((Path(__file__).parent / "databases" / "2.sql").read_text())
    [fingerprint] = (row["fingerprint"] for row in old["pins"].rows)
    stored = {"pin": runs.pin(old, fingerprint), "past": runs.past(old, fingerprint)}
    local = {"job": job(site=LOCAL), "cluster": cluster(framework="local", node_mb=4000)}
    assert stored["past"]
    assert decide(situation(**stored, **local)).shape == Shape(quick_polling=True, maps=2, sort_mb=14, threads=2)
    assert decide(situation(**stored, **local, proof=refusing("order"))).shape == Shape(quick_polling=True, threads=2)
