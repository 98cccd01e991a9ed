import pytest
from msgspec.structs import replace

from mradvisor import config
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Mode
from tests.records import job


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "SITE_FILE", tmp_path / "site.toml")
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))

    def write_and_load(site, user=""):
        (tmp_path / "site.toml").write_text(site, newline="")
        (tmp_path / "config.toml").write_text(user)
        return config.load()

    return write_and_load


def test_rules_match_by_user_queue_and_job_and_the_last_wins(load):
    loaded = load("""
        mode = "off"
        [[rule]]
        user = "etl*"
        mode = "tune"
        [[rule]]
        queue = "prod"
        job = "billing-*"
        mode = "observe"
    """)
    billing = job(site={"mapreduce.job.queuename": "prod", "mapreduce.job.name": "billing-7"})
    assert not loaded.is_off
    assert loaded.policy(replace(job(), user="other")).mode is Mode.OFF
    assert loaded.policy(replace(job(), user="etl2")).mode is Mode.TUNE
    assert loaded.policy(replace(billing, user="etl2")).mode is Mode.OBSERVE


def test_the_user_can_tighten_but_not_loosen(load):
    site = 'mode = "observe"\nsample = false\nallow_layout = false\n[bounds]\n"mapreduce.task.io.sort.mb" = [8, 64]\n'
    user = 'mode = "tune"\nsample = true\nallow_layout = true\n[bounds]\n"mapreduce.task.io.sort.mb" = [16, 999]\n'
    policy = load(f"{site}[workers]\ncores = 4", f"{user}[workers]\ncores = 64").policy(job(), allow_layout=True)
    assert (policy.mode, policy.sample, policy.allow_layout, policy.worker_cores) == (Mode.OBSERVE, False, False, 4)
    assert policy.bounds == {"mapreduce.task.io.sort.mb": (16, 64)}
    assert load("", 'mode = "off"').is_off


@pytest.mark.parametrize(("pattern", "sampled"), [("/in", False), ("/", False), ("/i*", False), ("/i", True)])
def test_paths_can_be_kept_from_sampling(load, pattern, sampled):
    assert load(f'no_sample = ["{pattern}"]').policy(job()).sample is sampled


def test_a_file_saved_on_windows_reads_like_any_other(load):
    assert load('\ufeff# site\r\n\r\nmode = "observe"\r\n').policy().mode is Mode.OBSERVE


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('mode = "tune"\n[[rule]]\nmode = "off"\n[[rule]]\nmode = "on"', "line 5, key mode"),
        ("# mod\nmod = 1", "line 2, key mod"),
        ("[workers]\ncores = 0", "line 2, key cores"),
        ('forbid = ["io.sort"]', "line 1, key io.sort"),
        ('[bounds]\n"mapreduce.task.io.sort.mb" = [9, 1]', "line 2, key mapreduce.task.io.sort.mb"),
        ("\nmode = tune", "line 2"),
        ("#" * (2 << 20), "larger than the limit"),
    ],
    ids=range(7),
)
def test_an_invalid_file_names_the_line_and_the_key(load, text, said):
    with pytest.raises(AdvisorError, match=said):
        load(text)
