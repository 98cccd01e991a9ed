"""What is learned after a run: the cluster's pace, and a reference from the job."""

import time

import pytest
from msgspec.structs import replace

from benchmarks.calibration import accuracy, recorded
from mradvisor.curate import editing
from mradvisor.model import reference
from mradvisor.model.outcome import Outcome
from mradvisor.model.policy import Probing
from mradvisor.model.reference import Head
from mradvisor.pipeline import learning
from mradvisor.store import database, references, runs
from tests.records import advised

JOBS = accuracy.by_job()


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    return database.connect()


def planned(db, name, fingerprint=None, cluster_name="ours", java="25"):
    seen = JOBS[name][0].seen
    job = replace(seen.job, values=seen.job.values | {"yarn.resourcemanager.cluster-id": cluster_name})
    profile = recorded.profiles()[recorded.FOUR_WORKERS, name]
    fields = {"cluster": replace(seen.cluster, java_version=java), "proof": seen.proof, "policy": seen.policy}
    return advised(db, job, profile, fingerprint=fingerprint or name, probing=Probing.ALWAYS, **fields)


def run(db, name, times):
    """Let the job take so many times what the model alone predicts, and learn from that."""
    job = planned(db, name)
    seconds = sum(
        sum(parts.values()) - parts.get("seek_ms", 0)
        for stage, parts in job.decision.plan.breakdown.parts.items()
        if not stage.endswith("cpu")
    )
    runs.save(db, name, "2030-01-01", job.with_outcome(Outcome(state="SUCCEEDED", seconds=seconds * times)))
    learning.learn(db, None, "ours")


def learned(db):
    return [head.name for head in references.visible(db, None, Head) if head.learned]


def test_a_cluster_learns_for_itself_and_its_java_alone(db):
    before = planned(db, "exim").decision.plan
    for name in "wordcount", "index", "averages", "filter":
        run(db, name, times=2)
    after = planned(db, "exim").decision.plan
    assert 1.5 < after.predicted_seconds / before.predicted_seconds < 2.6
    assert after.predicted_range[1] / after.predicted_seconds < before.predicted_range[1] / before.predicted_seconds
    for other in {"cluster_name": "another"}, {"java": "17"}:
        assert planned(db, "exim", **other).decision.plan.predicted_seconds < 1.2 * before.predicted_seconds


def test_a_job_that_has_run_is_a_reference_for_its_like_but_not_for_itself(db):
    editing.remove(db, "exim")
    for name in "wordcount", "averages", "filter":
        run(db, name, times=1)
    usual = planned(db, "exim", fingerprint="new").decision
    run(db, "exim", times=2)
    like = planned(db, "exim", fingerprint="new").decision
    assert like.match.reference == reference.learned_name("exim")
    assert like.match.corrections.map > 1.1 * usual.match.corrections.map
    assert planned(db, "exim").decision.match.nearest != reference.learned_name("exim")


def test_a_persons_word_on_a_learned_reference_stands_and_only_the_latest_are_kept(db, monkeypatch):
    for name in "wordcount", "index", "exim":
        run(db, name, times=1)
    editing.remove(db, "job-wordcount")
    editing.annotate(db, "job-index", "mine")
    monkeypatch.setattr(learning, "MOST_LEARNED", 2)
    for name in "averages", "wordcount", "index", "filter":
        run(db, name, times=1)
    assert references.get(db, "job-index").note == "mine"
    assert learned(db) == ["job-averages", "job-filter"]


@pytest.mark.matrix
def test_a_real_run_is_learned_from_with_nobody_asking(gateway, examples, text):
    gateway.ours("--probe", "always", "jar", examples, "wordcount", text, "out")
    deadline = time.monotonic() + 60
    while not (made := [head for head in gateway.json("db", "list") if head["learned"]]):
        assert time.monotonic() < deadline
    assert made[0]["note"] == "word count"
    [found] = gateway.json("db", "fit")
    assert (found["cluster"], found["source"], found["calibration"]["jobs"]) == ("local", "runs", 1)
    gateway.ours("db", "export", "all.json")
    assert made[0]["name"] not in (gateway.folder / "all.json").read_text()
    gateway.ours("db", "prune", "--days", "0")
    assert not any(head["learned"] for head in gateway.json("db", "list"))
