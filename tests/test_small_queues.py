"""A job is told that it cannot start only in a queue where it really cannot."""

import subprocess

import pytest

from tests.clinic import Clinic, flags, lines
from tests.harness import findings

pytestmark = pytest.mark.matrix
QUEUE, ROOT = "mapreduce.job.queuename", "yarn.scheduler.capacity.root"
# Of 8 GB, each small queue is sure of 2 GB, which is also all that one user gets. Only one may grow past that.
CLUSTER_SITE = {
    f"{ROOT}.queues": "default,elastic,capped",
    f"{ROOT}.default.capacity": 50,
    f"{ROOT}.elastic.capacity": 25,
    f"{ROOT}.capped.capacity": 25,
    f"{ROOT}.capped.maximum-capacity": 25,
}


def test_a_users_limit_may_be_passed_by_one_container_and_a_queues_maximum_may_not(yarn, jar):
    clinic = Clinic(yarn, jar)
    clinic.is_watched, source = True, clinic.put(a=lines(10))
    assert clinic.run(source, {QUEUE: "elastic"})["outcome"]["state"] == "SUCCEEDED"
    assert "cannot succeed" not in clinic.done.stderr

    capped = clinic.words(source, {QUEUE: "capped"})
    finding = findings(yarn.advise("--probe", "never", *capped[1:]))["cannot-start"]
    assert clinic.run(source, {QUEUE: "capped"}, flags(finding["values"]))["outcome"]["state"] == "SUCCEEDED"
    with pytest.raises(subprocess.TimeoutExpired) as waiting:
        yarn.plain(*capped, timeout=40)
    assert waiting.value.stderr.rstrip().endswith(b"map 0% reduce 0%")
