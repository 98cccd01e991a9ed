"""The master of a job that has just ended: when the next job dismisses it, and when it waits for it."""

import re

import pytest

from mradvisor.decide import lingering
from mradvisor.decide.plan import decide
from mradvisor.decide.rescue import NOTIFICATION
from mradvisor.model import settings
from mradvisor.model.cluster import Queue
from mradvisor.model.plan import Plan
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.risk import Reach
from tests.careless import launcher, states
from tests.harness import MRADVISOR
from tests.records import cluster, job, situation

SITE = {lingering.HISTORY_SERVER: "history:10020", settings.OUTPUT: "hdfs://namenode/first"}
TUNED = Plan(maps=1, reach=Reach.JVM)
FULL = cluster(queue=Queue(masters_limit_mb=2048, masters_used_mb=1536))


def earlier(site=(), policy=None):
    return lingering.master_of("job_1_1", job(site=SITE | dict(site)), FULL, policy or Policy(), TUNED)


def step(master, output="hdfs://namenode/second", where=FULL, mode=Mode.TUNE):
    """Give whether the next job dismisses the master, and whether it waits for it."""
    found = lingering.steps(job(site=SITE | {settings.OUTPUT: output}), where, Policy(mode=mode), TUNED, [master])
    return found[0][1:] if found else (False, False)


def test_a_master_is_dismissed_only_if_the_next_one_would_wait_for_its_room():
    assert step(earlier()) == (True, False)
    assert step(earlier(), where=cluster(queue=Queue(masters_limit_mb=4096, masters_used_mb=1536))) == (False, False)
    assert step(earlier(), where=cluster()) == (False, False)
    assert step(earlier()._replace(queues=frozenset(["root.other"]))) == (False, False)
    assert step(earlier(), SITE[settings.OUTPUT], mode=Mode.OBSERVE) == (False, False)


@pytest.mark.parametrize(
    "fields",
    [
        {"site": {lingering.HISTORY_SERVER: "0.0.0.0:10020"}},
        {"site": {NOTIFICATION: "http://scheduler.example/$jobId"}},
        {"policy": Policy(mode=Mode.OBSERVE)},
        {"policy": Policy(forbid=frozenset([settings.MASTER_MB]))},
    ],
    ids=["no history server", "a notification", "observing", "forbidden"],
)
def test_a_master_that_may_have_work_left_or_is_not_ours_stays_and_is_awaited_for_its_folder(fields):
    assert step(earlier(**fields)) == (False, False)
    assert step(earlier(**fields), SITE[settings.OUTPUT]) == (False, True)


def test_a_job_into_the_same_folder_waits_even_where_the_queue_has_room():
    assert step(earlier(), SITE[settings.OUTPUT], where=cluster()) == (True, True)


def test_the_next_job_is_planned_for_the_room_that_a_dismissed_master_leaves():
    small = job(10**7, site=SITE)

    def is_uber(masters):
        return decide(situation(job=small, cluster=lingering.without(FULL, small, masters))).shape.uber

    assert is_uber([earlier()])
    assert not is_uber([earlier()._replace(can_leave=False)])


def events(yarn_hadoop, job_ids):
    """Give the ResourceManager's account of the two jobs, in its order."""
    first, second = (job_id.removeprefix("job_") for job_id in job_ids)
    stamp, number = first.split("_")
    patterns = {
        "signal": rf"Signal Container Request.*RESULT=SUCCESS.*application_{first}",
        "exit": rf"appattempt_{stamp}_{number}_000001 State change from FINISHING to FINISHED",
        "submission": rf"Submit Application Request.*application_{second}",
    }
    log = (yarn_hadoop.parents[1] / "resourcemanager.log").read_text()
    found = {name: match for name, pattern in patterns.items() if (match := re.search(pattern, log))}
    return sorted(found, key=lambda name: found[name].start())


@pytest.fixture
def source(yarn):
    (yarn.folder / "lines").write_text("a b a\n" * 1000)
    yarn.plain("fs", "-put", "lines", f"/{yarn.folder.name}")
    return f"/{yarn.folder.name}"


@pytest.mark.matrix
def test_a_real_job_into_the_same_folder_follows_the_dismissed_masters_clean_exit(yarn, yarn_hadoop, jar, source):
    words = jar, "Driver", "-Ddriver.again=true", "Plain", "Sum", "Sum", source, "OUT"
    code, _, files = yarn.outcome([*MRADVISOR, "--probe", "never"], words)
    assert (code, files.keys()) == (0, {"_SUCCESS", "part-r-00000"})
    job_ids = [ran["outcome"]["job_id"] for ran in yarn.report()]
    assert events(yarn_hadoop, job_ids) == ["signal", "exit", "submission"]
    left = yarn.plain("fs", "-ls", "-R", "/tmp/hadoop-yarn/staging").stdout
    assert re.search(rf"{job_ids[0]}-\S*-SUCCEEDED-\S*\.jhist$", left, re.MULTILINE)
    assert f".staging/{job_ids[0]}" not in left


@pytest.mark.matrix
def test_a_real_rescue_is_submitted_after_the_failed_masters_exit(yarn, yarn_hadoop, jar, source):
    plan = {settings.UBER: "true", settings.SORT_MB: "5000"}
    code = yarn.outcome(launcher(yarn, plan), [jar, "Driver", "Plain", "Sum", "Sum", source, "OUT"])[0]
    assert (code, states(yarn)) == (0, [("FAILED", "SUCCEEDED")])
    outcome = yarn.report()[0]["outcome"]
    assert events(yarn_hadoop, [outcome["job_id"], outcome["rescue"]["job_id"]]) == ["exit", "submission"]
