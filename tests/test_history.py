"""Reports on real jobs that mradvisor did not launch."""

import re

import pytest

from mradvisor.model import settings
from tests.harness import findings
from tests.test_events import assert_read_as_by_fastavro

HISTORY = "/tmp/hadoop-yarn/staging/history"
QUICK = "-Dmapreduce.job.ubertask.enable=true", "-Dyarn.app.mapreduce.am.command-opts=-Xmx300m -XX:TieredStopAtLevel=1"


@pytest.fixture
def launch(yarn, jar, text):
    """Runs a job with plain Hadoop, fetches its history files, and returns its id and the .jhist."""
    yarn.plain("fs", "-put", text, source := f"/{yarn.folder.name}")

    def run(*words):
        said = yarn.plain("jar", jar, "Driver", *words, "Sum", "Sum", source, f"{source}-out", check=False).stderr
        job_id = re.search(r"job_\d+_\d+", said)[0]
        yarn.plain("fs", "-get", f"{HISTORY}/{{done_intermediate/*,done/*/*/*/*}}/{job_id}[-_]*", ".")
        return job_id, next(yarn.folder.glob("*.jhist"))

    return run


@pytest.mark.matrix
def test_a_binary_history_and_the_history_server_give_the_same_report(yarn, launch, text):
    job_id, file = launch(*QUICK, "-Dmapreduce.job.jvm.numtasks=9", "-Ddb.password=s3cr3t", "Plain")
    assert file.read_bytes().startswith(b"Avro-Binary")
    assert_read_as_by_fastavro(file.read_bytes())
    [job] = yarn.report(file)
    assert (job["name"], job["outcome"]["state"], job["input_bytes"]) == ("Plain", "SUCCEEDED", text.stat().st_size)
    assert job["outcome"]["map_tasks"]["most_records"] == text.read_bytes().count(b"\n")
    assert findings(job).keys() == {"settings-dead"}
    assert "s3cr3t" not in str(job)
    assert yarn.report(job_id.replace("job", "application")) == [job]
    assert "no history of job_1_0001" in yarn.refusal("report", "job_1_0001")

    next(yarn.folder.glob("*_conf.xml")).unlink()
    file.write_bytes(file.read_bytes()[:-200])
    cut = yarn.json("report", file)
    assert (cut["jobs"][0]["outcome"]["state"], "_conf.xml was not found" in cut["note"]) == ("RUNNING", True)
    assert "is not a .jhist file" in yarn.refusal("report", text)


@pytest.mark.matrix
def test_a_json_history_of_a_job_that_ran_out_of_heap(yarn, launch):
    options = "-Dmapreduce.jobhistory.jhist.format=json", "-Dmapreduce.map.maxattempts=1", "-Dhold.mb=900"
    _, file = launch(*options, "Heavy")
    assert file.read_bytes().startswith(b"Avro-Json")
    [job] = yarn.report(file)
    assert (job["outcome"]["state"], job["outcome"]["failure"]["cause"]) == ("FAILED", "heap")
    assert findings(job)["failed-run"]["values"] == {settings.MAP_MB: "2560"}


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("options", "cause", "container_mb"),
    [
        ([f"-D{settings.MAP_MB}=9000", "Plain"], "above-maximum", "6656"),
        (
            [f"-D{settings.MAP_MB}=512", f"-D{settings.MAP_OPTIONS}=-Xmx1g -Xms1g -XX:+AlwaysPreTouch -Xint", "Plain"],
            "container-kill",
            "1536",
        ),
    ],
)
def test_the_cause_of_a_failure_on_the_cluster(yarn, launch, options, cause, container_mb):
    job_id, _ = launch("-Dmapreduce.map.maxattempts=1", *options)
    [job] = yarn.report(job_id)
    assert job["outcome"]["failure"]["cause"] == cause
    assert findings(job)["failed-run"]["values"][settings.MAP_MB] == container_mb
