"""Errors that stop no job are logged, without their messages, in a file that stays small."""

import os
import subprocess
import sys

import pytest

from mradvisor import error_log
from tests.harness import our_lines

SECRET = "s3cr3t"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    return tmp_path


def test_a_line_has_classes_codes_and_places_but_no_message(home):
    with error_log.swallowing("testing", ValueError):
        try:
            (home / SECRET).read_text()
        except OSError as error:
            raise ValueError(SECRET) from error
    [line] = error_log.latest(5)
    assert "testing: ValueError from FileNotFoundError (ENOENT) at pathlib" in line
    assert f"{__name__}.test_a_line_has" in line
    assert SECRET not in line


def test_the_log_rotates_and_keeps_the_latest(home):
    for number in range(300):
        error_log.note("testing", f"Error{number}", ["x" * 5000])
    assert sum(file.stat().st_size for file in home.iterdir()) <= 2 * error_log.MAX_BYTES
    kinds = [line.split()[3] for line in error_log.latest(45)]  # More than one file holds.
    assert kinds == [f"Error{number}" for number in range(255, 300)]


@pytest.mark.parametrize("spoil", [lambda log: log.mkdir(), lambda log: log.symlink_to("/dev/full"), os.mkfifo])
def test_a_log_that_cannot_be_written_or_hangs_is_passed_over_in_silence(home, spoil, capsys):
    spoil(error_log.path())
    error_log.swallowed("testing", ValueError())
    assert (tuple(capsys.readouterr()), error_log.latest(5)) == (("", ""), [])


def test_an_advisor_that_hangs_says_where_before_it_ends(home):
    code = (
        "import time\nfrom mradvisor import watchdog\n"
        "def stuck(): time.sleep(60)\n"
        "with watchdog.limit(0.1, 'testing'): stuck()"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=30).returncode == 1
    assert "testing: no answer in time at __main__.stuck:3" in error_log.latest(1)[0]


def test_doctor_shows_why_a_job_ran_untuned(gateway, jar):
    (gateway.folder / "lines").write_text("one two\n")
    unreadable = f"-Dmapreduce.reduce.maxattempts={SECRET}"  # The local runner never reads it.
    done = gateway.ours("--probe", "never", "jar", jar, "Tally", unreadable, "wait", "lines", "out")
    assert "not tuned: mapreduce.reduce.maxattempts is" in our_lines(done)[-1]
    shown = gateway.ours("doctor").stdout
    assert str(gateway.data / "errors.log") in shown
    assert "tuning a job: WrongSettingError at mradvisor.model.job.number_or:" in shown
    assert SECRET not in shown + (gateway.data / "errors.log").read_text()
