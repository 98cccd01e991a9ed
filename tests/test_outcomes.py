"""No outcome is lost, however it arrives, and keeping one never holds the driver up."""

import contextlib
import sqlite3
import subprocess
import time

import pytest

from mradvisor.model.outcome import Outcome
from mradvisor.store import database, pending, runs
from tests import records
from tests.harness import MRADVISOR, our_lines

UNPROBED = "--probe", "never", "jar"


@pytest.fixture
def lines(gateway):
    (gateway.folder / "lines").write_text("one\nthree\n")
    return "lines"


def states(gateway):
    return [job["outcome"]["state"] for job in gateway.report()]


def started(gateway, *words):
    command = [*MRADVISOR, *map(str, words)]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=gateway.folder, env=gateway.env, text=True, **streams)


@contextlib.contextmanager
def locked(gateway):
    with contextlib.closing(sqlite3.connect(gateway.data / "mradvisor.db", timeout=60)) as holder:
        holder.execute("begin exclusive")
        yield


def test_two_threads_that_submit_at_once_are_both_recorded(gateway, jar, lines):
    gateway.ours(*UNPROBED, jar, "Tally", "threads", lines, "out")
    assert states(gateway) == ["SUCCEEDED"] * 2


def test_a_refusal_that_hadoops_client_throws_is_recorded(gateway, jar, lines):
    done = gateway.ours(*UNPROBED, jar, "Tally", "-Dmapreduce.job.max.map=0", "wait", lines, "out", check=False)
    assert "exceeded limit 0" in done.stderr
    assert states(gateway) == ["FAILED"]


def test_a_failure_is_kept_while_the_database_is_locked(gateway, jar, lines):
    with started(gateway, *UNPROBED, jar, "Tally", "-Dtally.bad.offset=0", "late", lines, "out") as command:
        next(line for line in command.stderr if "a bad line" in line)
        with locked(gateway):
            (gateway.folder / "go-on").touch()
            began = time.monotonic()
            command.stderr.read()
            assert command.wait() == 1
            assert time.monotonic() - began < database.LOCK_WAIT_SECONDS
            assert list(gateway.data.glob("pending/*.json"))
    assert states(gateway) == ["FAILED"]


@pytest.mark.matrix
def test_a_job_that_meets_the_lock_as_it_is_submitted_is_recorded_later(gateway, jar, lines):
    gateway.ours("db", "list")
    with locked(gateway):
        [line] = our_lines(
            gateway.ours(*UNPROBED, jar, "Tally", "-Dtally.bad.offset=0", "wait", lines, "out", check=False)
        )
    assert "locked" in line
    assert states(gateway) == ["FAILED"]


@pytest.mark.matrix
def test_an_end_is_recorded_if_the_driver_exits_while_another_job_is_advised(gateway, jar, lines):
    with started(gateway, *UNPROBED, jar, "Tally", "quits", lines, "out") as command:
        next(line for line in command.stderr if "url to track" in line)
        with locked(gateway):  # The second job's advice waits for it.
            (gateway.folder / "go-on").touch()
            assert command.wait() == 0
        command.stderr.read()
    assert states(gateway)[0] == "SUCCEEDED"


def test_the_last_version_of_a_record_replaces_its_row_and_a_damaged_file_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    db = database.connect()
    job = records.advised(db, records.job()).launched("a", None)
    runs.save(db, "run", "2026-01-01", job)
    for number, job_id, state in (1, "a", "SUBMITTED"), (2, "b", "KILLED"), (1, "a", "FAILED"):
        pending.put("run", "2026-01-01", number, job.with_outcome(Outcome(job_id=job_id, state=state)))
    (tmp_path / "pending/damaged.json").write_text("{")
    saved = runs.get(database.connect(), "run").jobs
    assert [job.execution.outcome.state for job in saved] == ["FAILED", "KILLED"]
    assert not list((tmp_path / "pending").iterdir())
