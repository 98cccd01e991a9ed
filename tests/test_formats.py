"""Each database format opens whole. Real jobs made the saved ones, in local mode and on one YARN node.

2-rescued.sql is from release 0.3.0, and 3.sql has the same five jobs: a word count, a streaming job and a failure in
local mode, then a word count and a rescue on YARN.
"""

import json
import sqlite3

import msgspec
import pytest

from mradvisor import review
from mradvisor.model import usage
from mradvisor.model.execution import Execution, Setup
from mradvisor.model.outcome import Outcome
from mradvisor.report import document
from mradvisor.store import database, listings, old_jobs, runs
from tests.harness import restore

OLD_FORMATS = "1", "2", "2-probed", "2-rescued"
# Format 2 replaced this with `seek_ms`.
REPLACED = {"spinning_disks"}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    return tmp_path


def before_upgrade(home, statement):
    with sqlite3.connect(home / "mradvisor.db") as db:
        return db.execute(statement).fetchall()


def printed_jobs(db):
    run_ids = [row["id"] for row in db.query("select id from runs order by rowid")]
    reports = [document.of(review.of_run(runs.get(db, run_id))) for run_id in run_ids]
    return [job for report in json.loads(msgspec.json.encode(reports)) for job in report["jobs"]]


def lost(old, new, path=""):
    """List the places where the new JSON lacks what the old one has."""
    if isinstance(old, dict) and isinstance(new, dict):
        keys = old.keys() - REPLACED
        return [place for key in keys for place in lost(old[key], new.get(key, "absent"), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [place for pair in zip(old, new, strict=True) for place in lost(*pair, f"{path}[]")]
    return [] if old == new else [path]


@pytest.mark.parametrize("saved", OLD_FORMATS)
def test_a_report_has_all_that_the_old_document_had(home, saved):
    restore(home, saved)
    old = [json.loads(advice) for (advice,) in before_upgrade(home, "select advice from jobs order by id")]
    assert old
    assert lost(old, printed_jobs(database.connect())) == []


@pytest.mark.parametrize(("saved", "user", "queue"), [("2-rescued", None, None), ("3", "root", "default")])
def test_the_columns_say_whose_job_it_was_and_what_it_held(home, saved, user, queue):
    restore(home, saved)
    db = database.connect()
    rows = list(db["jobs"].rows)
    assert [(row["engine"], row["state"], row["failed"]) for row in rows] == [
        ("java", "SUCCEEDED", 0),
        ("streaming", "SUCCEEDED", 0),
        ("java", "FAILED", 1),
        ("java", "SUCCEEDED", 0),
        ("java", "RESCUED", 1),
    ]
    assert {(row["user"], row["queue"]) for row in rows} == {(user, queue)}
    assert {(row["cluster"], row["memory_mb_seconds"]) for row in rows[:3]} == {("local", None)}
    counted = rows[3]
    outcome = runs.get(db, counted["run"]).jobs[0].execution.outcome
    task_seconds = (outcome.counters["MILLIS_MAPS"] + outcome.counters["MILLIS_REDUCES"]) / 1000
    master_seconds = outcome.seconds - outcome.waited_seconds
    assert counted["core_seconds"] == pytest.approx(task_seconds + master_seconds, abs=0.1)
    assert counted["memory_mb_seconds"] == pytest.approx(1024 * task_seconds + 1536 * master_seconds, abs=0.1)

    [failure] = runs.past(db, rows[2]["fingerprint"])
    assert (failure.state, failure.setup.values["mapreduce.framework.name"]) == ("FAILED", "local")
    assert len(runs.prune(db, days=-(10**5))) == 3


def test_a_conversion_that_is_interrupted_goes_on_and_a_damaged_row_stops_nothing(home, monkeypatch):
    restore(home, "2-rescued")
    before_upgrade(home, "update jobs set advice = '{\"name\": ' where id = 2")
    split = old_jobs.split

    def interrupted(advice):
        if "tally" in advice:
            raise KeyboardInterrupt
        return split(advice)

    monkeypatch.setattr(old_jobs, "ROWS_PER_STEP", 2)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(old_jobs, "split", interrupted)
        database.connect()
    assert before_upgrade(home, "select id from jobs order by id") == [(1,), (2,)]

    db = database.connect()
    assert (len(listings.latest(db, None, 10)), old_jobs.remain(db)) == (5, False)
    assert db["jobs"].get(2)["decision"] == '{"name": '
    assert runs.get(db, None).jobs[0].execution.rescue.state == "SUCCEEDED"


def test_a_record_that_the_last_release_left_waiting_is_taken_in(home):
    restore(home, "2-rescued")
    [(run_id, advice)] = before_upgrade(home, "select run, advice from jobs where id = 4")
    before_upgrade(home, "update jobs set advice = json_set(advice, '$.outcome.state', 'SUBMITTED') where id = 4")
    (home / "pending").mkdir()
    waiting = {"run": run_id, "started_at": "", "advice": json.loads(advice)}
    (home / "pending" / f"{run_id}-000001.1.json").write_text(json.dumps(waiting))
    jobs = printed_jobs(database.connect())
    assert (len(jobs), lost(waiting["advice"], jobs[3])) == (5, [])


def test_usage_counts_the_master_once_in_uber_mode_and_a_rescue_untuned():
    counters = {"MB_MILLIS_MAPS": 4_096_000, "VCORES_MILLIS_MAPS": 2000}
    rescue = Outcome(state="SUCCEEDED", seconds=130, waited_seconds=100, counters=counters)
    execution = Execution(
        name="",
        input_bytes=0,
        maps=1,
        reducers=0,
        setup=Setup(values={"yarn.app.mapreduce.am.resource.cpu-vcores": "2"}),
        changed={"yarn.app.mapreduce.am.resource.mb": "2560"},
        outcome=Outcome(state="FAILED", seconds=10, uber=True, counters=counters, rescue=rescue),
    )
    assert usage.of(execution) == (3072 * 10 + 2048 * 30 + 4096, 2 * 10 + 2 * 30 + 2)
