"""When a job is probed, and what a run is said to have saved: a real database, a shipped profile and made-up times."""

import pytest
from msgspec.structs import replace

from mradvisor.model.decision import ProbeSummary
from mradvisor.model.outcome import Outcome
from mradvisor.model.policy import Policy, Probing
from mradvisor.model.proof import Word
from mradvisor.model.reasons import NoProbeError, Why
from mradvisor.pipeline import saving
from mradvisor.probe import side_data
from mradvisor.store import database, probes
from tests.records import LOCAL, REFERENCES, advised, cluster, job, refusing

PROFILE = replace(REFERENCES["wordcount"].profile, reducer_held_mb=2.0)
ONE_MACHINE = cluster(framework="local", node_mb=4000)


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    return database.connect()


def advised_locally(db, size=10**9, *, user=None, found=PROFILE, words=(), **fields):
    def probe():
        if isinstance(found, Exception):
            raise found
        return found

    local, policy = job(size, site=LOCAL, user=user), Policy(words=frozenset(words))
    return advised(db, local, cluster=ONE_MACHINE, policy=policy, probe=probe, **fields)


def advise(*arguments, **fields):
    return advised_locally(*arguments, **fields).decision


def saved(db, outcome, probe=None, **predictions):
    usual = {"predicted_seconds": 70, "model_seconds": 70, "predicted_seconds_untuned": 126}
    ended = advised_locally(db).with_outcome(outcome)
    plan = replace(ended.decision.plan, **usual | predictions)
    ended = replace(ended, decision=replace(ended.decision, plan=plan, probe=probe or ProbeSummary()))
    return saving.added(db, ended).execution.outcome.saved_seconds


@pytest.mark.parametrize(("seconds", "expected"), [(35, 28), (70, 56), (100, 26), (126, 0), (600, -474)])
def test_a_slow_run_saves_less_and_then_loses(db, seconds, expected):
    assert saved(db, Outcome(state="SUCCEEDED", seconds=seconds + 40, waited_seconds=40)) == expected


def test_slow_runs_do_not_become_a_saving_by_raising_the_next_prediction(db):
    corrected = {"predicted_seconds": 600, "predicted_seconds_untuned": 1080}
    assert saved(db, Outcome(state="SUCCEEDED", seconds=600), **corrected) == 0


def test_a_rescued_run_lost_its_failed_attempt_and_its_probe(db):
    rescued = Outcome(state="FAILED", seconds=31, rescue=Outcome(state="SUCCEEDED", seconds=120))
    assert saved(db, rescued, probe=ProbeSummary(ran=True, seconds=7)) == -38
    assert saved(db, replace(rescued, rescue=None)) is None


def test_a_probe_is_weighed_by_what_the_proof_and_the_words_leave_to_gain(db):
    closed = refusing("order", "splits", "uber", "threads")
    assert advise(db, 5 * 10**8, proof=closed).probe.skipped.why is Why.TOO_QUICK
    assert advise(db, 5 * 10**8, proof=closed, words=Word).probe.ran


def test_a_trial_that_was_left_out_is_made_once_its_aspect_is_granted(db):
    assert advise(db, found=replace(PROFILE, untried=frozenset(["threads"]))).probe.ran
    assert not advise(db, proof=refusing("threads")).probe.ran
    assert [advise(db).probe.ran for _ in range(2)] == [True, False]


def test_a_cache_that_grows_is_first_estimated_and_then_weighed_again(db):
    advise(db, cache_bytes=10**6)
    assert not advise(db, cache_bytes=15 * 10**5).probe.ran
    scaled = side_data.heeded(probes.find(db, "job"), job(), 15 * 10**5, None)
    assert scaled.held_mb - PROFILE.held_mb == pytest.approx(scaled.reducer_held_mb - 2)
    assert scaled.reducer_held_mb > 10

    unweighed = advise(db, cache_bytes=10**7, probing=Probing.NEVER)
    assert not unweighed.plan.shape.threads
    weighed = advise(db, cache_bytes=10**7)
    assert (weighed.probe.ran, weighed.plan.shape.threads) == (True, 2)
    assert not advise(db, cache_bytes=10**7).probe.ran


def test_a_profile_outlives_a_renewal_that_runs_out_of_time_and_that_is_not_tried_on_every_run(db):
    advise(db)
    late = advise(db, cache_bytes=10**7, found=NoProbeError(Why.DEADLINE, "late"))
    assert (late.probe.skipped.why, late.probe.sets, late.plan.shape.threads) == (Why.DEADLINE, PROFILE.sets, None)
    assert not advise(db, cache_bytes=10**7).probe.ran


@pytest.mark.parametrize("value", ["{}/part-0", "file://{}/part-0#link", "{}", "{}/part-*", "a,{}/part-0"])
def test_a_side_file_is_found_again_through_the_setting_that_names_it(tmp_path, value):
    def on(day, size):
        (folder := tmp_path / day).mkdir()
        (folder / "part-0").write_bytes(bytes(size))
        return job(site={"fs.defaultFS": "file:///"}, user={"lookup": value.format(folder), "other": str(tmp_path)})

    noted = side_data.noted(on("monday", 1000), [(tmp_path / "monday/part-0").as_uri()], True, None)
    profile = replace(PROFILE, side_data=noted)
    assert (noted.named_bytes, noted.is_lost, len(noted.named_by)) == (1000, False, 1)
    assert side_data.heeded(profile, on("tuesday", 900), 0, None) == profile
    assert side_data.heeded(profile, on("wednesday", 2 * 10**6), 0, None).objections == {"memory": side_data.GROWN}


def test_a_file_that_no_setting_names_leaves_memory_unknown_and_is_weighed_only_for_a_long_run(db, tmp_path):
    (table := tmp_path / "table").touch()
    lost = replace(PROFILE, side_data=side_data.noted(job(), [table.as_uri()], True, None))
    assert advise(db, found=lost).plan.shape.threads
    short = advise(db, 10**7, found=lost)
    assert (short.probe.ran, short.plan.shape.threads) == (False, None)
    assert advise(db, 10**10, found=lost).probe.ran


def test_where_java_cannot_show_local_files_any_that_a_setting_names_counts(tmp_path):
    (table := tmp_path / "table").write_bytes(bytes(50))
    named = job(site={"fs.defaultFS": "file:///"}, user={"lookup": str(table)})
    assert [side_data.noted(named, [], sees, None).named_bytes for sees in (True, False)] == [0, 50]
