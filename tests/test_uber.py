"""Uber mode on real YARN, where the master must be to a task what its container was."""

import pytest

from mradvisor.model import settings
from tests.harness import UBER, changed, left_alone

pytestmark = pytest.mark.matrix


@pytest.fixture
def source(yarn, text):
    """Two blocks."""
    yarn.plain("fs", "-D", "dfs.blocksize=1048576", "-put", text, f"/{yarn.folder.name}")
    return f"/{yarn.folder.name}"


def test_a_job_that_shows_the_order_of_its_values_gives_the_same_bytes_in_uber_mode(yarn, jar, source):
    [job] = yarn.compare(jar, "Driver", "Plain", "-", "Identity", source, "OUT")
    assert job["outcome"]["uber"]
    assert job["maps"] == job["maps_before"] > 1
    assert settings.SHUFFLE_BYTES in changed(job)


def test_an_option_that_the_administrator_gives_only_to_tasks_rules_out_uber_mode(yarn, jar, source):
    admin = "-Dmapreduce.admin.map.child.java.opts=-Dneeded=yes"
    words = jar, "Driver", admin, "NeedsProperty", "Sum", "Sum", source
    yarn.ours("--probe", "never", "jar", *words, f"{source}-first")  # A full run and the proof are enough to plan by.
    [job] = yarn.compare(*words, "OUT", probe="never", careless=[f"{UBER}=true"])
    assert left_alone(job)[UBER] == "task-options"
