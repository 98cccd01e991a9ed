"""`mradvisor scan` on a real cluster's history: through its folders, through its server, and into a team's database."""

import json
import re
import time

import pytest

from benchmarks.cluster import daemons
from mradvisor.model import settings
from tests import clinic as clinics
from tests.clinic import QUICK, flags
from tests.harness import Gateway

pytestmark = pytest.mark.matrix
CLUSTER_SITE = clinics.SITE


@pytest.fixture
def colleague(yarn_hadoop, tmp_path, cache):
    (tmp_path / "colleague").mkdir()
    return Gateway(yarn_hadoop, tmp_path / "colleague", cache, local=False)


@pytest.fixture
def launch(yarn, jar, text):
    """Run a job of this test's own name, and give its id."""
    source = f"/{time.time_ns()}"
    yarn.plain("fs", "-put", text, source)

    def run(launcher, name, *options, **values):
        named = {"mapreduce.job.name": f"{yarn.folder.name} {name} {time.time_ns()}", "db.password": "s3cr3t"}
        words = "jar", jar, "Troubled", *flags(QUICK | named | values), source, f"{source}-{time.time_ns()}"
        return re.search(r"job_\d+_\d+", launcher(*options, *words, check=False).stderr)[0]

    return run


def own_jobs(bill, gateway):
    return {job["name"].split()[1]: job for job in bill["jobs"] if job["name"].startswith(gateway.folder.name)}


def test_the_folders_and_the_server_give_the_bill_that_yarn_counted(yarn, colleague, launch):
    since = "--since", time.strftime("%Y-%m-%dT%H:%M:%S")
    wasteful = {settings.MAP_MB: 4096, "trouble.silent.ms": 20_000}
    job_id = launch(yarn.plain, "wasteful", **wasteful)
    launch(yarn.plain, "failing", **{"trouble.heap.mb": 1000})
    launch(yarn.plain, "unstarted", **{settings.SPLIT_METADATA_BYTES: 1})
    jobs = own_jobs(yarn.json("scan", *since), yarn)
    assert [[finding["rule"] for finding in job["findings"]] for job in jobs.values()] == [
        ["container-oversized"],
        ["failed-run"],
        ["failed-run"],
    ]
    url = f"http://127.0.0.1:{daemons.YARN_WEB_PORT}/ws/v1/cluster/apps/{job_id.replace('job', 'application')}"
    # YARN also counts the master's start, and its wait of 5 s at the end.
    counted_gb_hours = daemons.get(url)["app"]["memorySeconds"] / 1024 / 3600
    assert 0.8 < jobs["wasteful"]["gb_hours"] / counted_gb_hours <= 1

    colleague.env["HADOOP_USER_NAME"] = "analyst"  # The folders are closed to other users.
    done = colleague.ours("scan", "--json", *since)
    served = json.loads(done.stdout)
    assert ("the history server is asked" in done.stderr, served["read"]["unread"]) == (True, [])
    for name, job in own_jobs(served, yarn).items():
        assert job["gb_hours"] == pytest.approx(jobs[name]["gb_hours"], rel=0.1)
        assert [finding["values"] for finding in job["findings"]] == [
            each["values"] for each in jobs.pop(name)["findings"]
        ]
    assert not jobs
    # The server has now moved the files to its own folder.
    for gateway in yarn, colleague:
        again = gateway.json("scan", *since)
        assert (again["read"]["new_runs"], again["totals"]["runs"]) == (0, served["totals"]["runs"])
        assert b"s3cr3t" not in (gateway.data / "scan.db").read_bytes()
    assert len(own_jobs(yarn.json("scan", *since, "hdfs:///tmp/hadoop-yarn/staging/history"), yarn)) == 3
    assert "Permission denied" in colleague.refusal("scan", "hdfs:///tmp/hadoop-yarn/staging/history/done")


def test_a_first_run_starts_from_the_scanned_past_and_a_colleagues_run_becomes_a_reference(yarn, colleague, launch):
    for gateway in yarn, colleague:
        gateway.configure(f'shared_db = "{yarn.folder}/team.db"')
    since = "--since", time.strftime("%Y-%m-%dT%H:%M:%S")
    untuned_id = launch(yarn.plain, "nightly")
    yarn.ours("scan", "--share", *since)
    launch(colleague.ours, "nightly", "--probe", "never")
    [first] = colleague.report()
    assert (first["predicted_seconds_untuned"] is not None, first["reach"] > 1) == (True, True)

    probed_id = launch(colleague.ours, "nightly", "--probe", "always")
    bill = yarn.json("scan", *since)
    assert (own_jobs(bill, yarn)["nightly"]["runs"], bill["saved"]["measured_runs"]) == (3, 2)
    assert "carries no profile" in yarn.refusal("db", "--shared", "promote", untuned_id, "nightly")
    yarn.ours("db", "--shared", "promote", probed_id, "nightly")
    promoted = colleague.json("db", "show", "nightly")
    assert [each["series"] for each in promoted["profile"]["sets"]] == [
        each["series"] for each in colleague.report()[0]["probe"]["sets"]
    ]
    assert re.search(r"nightly +the team's", yarn.ours("db", "--shared", "list").stdout)
    totals = colleague.json("runs", "--since", "1h", "--totals")
    assert totals["gb_hours"] == pytest.approx(sum(run["gb_hours"] for run in colleague.json("runs")), abs=1e-5)
