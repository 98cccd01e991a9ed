"""The codec, the native collector and the survey, as the real planner uses them on two NodeManagers."""

from pathlib import Path

import pytest

from benchmarks import cluster, workloads
from benchmarks.cluster import bed, home
from mradvisor.decide import compression, memory
from mradvisor.decide.rules.codec import PORTABLE_SNAPPY
from mradvisor.decide.rules.native_collector import NativeCollector
from mradvisor.hadoop import shim
from mradvisor.model import collectors, settings
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape
from tests import records
from tests.careless import launcher
from tests.harness import MRADVISOR, UBER, Gateway, changed

NATIVE = bed.native_libraries()
SLOW_WORKERS = f"""forbid = ["{UBER}"]
[workers]
cores = 0.5
link_mbit_per_second = 1
"""
pytestmark = [pytest.mark.matrix, pytest.mark.skipif(not NATIVE, reason=f"{bed.NATIVE_VARIABLE} names no folder")]


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    folder = tmp_path_factory.mktemp("yarn")
    site = {"mapreduce.admin.user.env": f"LD_LIBRARY_PATH={home.of(folder)}/lib/native"}
    with cluster.running(folder, site, bed.QUICK_START, nodes=2):
        yield home.of(folder)


@pytest.fixture
def yarn(top, tmp_path, cache):
    """Give a gateway whose Hadoop, which is the workers' too, has the native libraries."""
    (top / "lib/native").unlink(missing_ok=True)
    (top / "lib/native").symlink_to(NATIVE)
    (tmp_path / "on-yarn").mkdir()
    return Gateway(top / "bin/hadoop", tmp_path / "on-yarn", cache, local=False)


def collectors_taken(top, job):
    application = job["outcome"]["job_id"].replace("job_", "application_")
    logs = (file.read_text() for file in top.glob(f"data/**/containers/{application}/*/syslog"))
    return {line.split()[-1] for log in logs for line in log.splitlines() if "Map output collector class =" in line}


def test_first_and_later_runs_give_plain_bytes_also_once_the_library_is_gone(top, yarn, gateway, jar, examples, text):
    yarn.plain("fs", "-put", text, "/text")
    yarn.configure(SLOW_WORKERS)

    def tuned(*words, probe="always"):
        expected = gateway.outcome([gateway.hadoop], [*words, text, "OUT"])
        assert "part-r-00000" in expected[2]
        found = yarn.outcome([*MRADVISOR, "--probe", probe], [*words, "/text", "OUT"])
        assert found == expected, yarn.last.stderr[-3000:]
        [job] = yarn.report()
        assert (job["outcome"]["state"], job["outcome"]["rescue"]) == ("SUCCEEDED", None)
        assert not job["outcome"]["counters"].get("NUM_FAILED_MAPS")
        return job

    first = tuned(jar, "Driver", "Plain", "-", "Sum")
    assert changed(first)[settings.CODEC] == PORTABLE_SNAPPY
    assert changed(first)[settings.COLLECTOR].startswith(collectors.SURVEY)
    assert collectors_taken(top, first) == {collectors.NATIVE}
    counters = first["outcome"]["counters"]
    assert counters["REDUCE_SHUFFLE_BYTES"] < counters["MAP_OUTPUT_BYTES"] / 2

    combining = tuned(examples, "wordcount")
    assert changed(combining)[settings.CODEC] == compression.SNAPPY
    assert collectors_taken(top, combining) == {collectors.NATIVE}
    assert combining["outcome"]["counters"]["COMBINE_INPUT_RECORDS"]

    (top / "lib/native").unlink()
    lacking = tuned(examples, "wordcount", probe="auto")
    assert collectors.NATIVE in changed(lacking)[settings.COLLECTOR]
    assert collectors_taken(top, lacking) == {collectors.STOCK}


def test_a_full_heap_and_a_full_native_buffer_stay_within_the_planned_container(top, yarn, hadoop):
    site = {settings.SORT_MB: "200"}
    situation = records.situation("terasort", job=records.job(site=site), cluster=records.cluster(container_min_mb=1))
    shape = Shape(native_sort=True)
    planned, size = NativeCollector().settings(situation, shape), memory.size(situation, shape, "map")
    sources = shim.HERE / "java/mradvisor/task", Path(__file__).parent / "workers"
    jar = workloads.build_jar(hadoop, yarn.folder / "collected.jar", *sources)
    (yarn.folder / "seed").write_text("1\n")
    yarn.plain("fs", "-put", "seed", "/seed")
    options = site | {
        "mapreduce.job.jar": jar,
        # A task reads its memory only when it reports, and may fill and free the buffer between two usual reports.
        "mapreduce.task.progress-report.interval": 50,
        "mapreduce.admin.map.child.java.opts": f"-Xms{size.heap_mb}m -XX:+AlwaysPreTouch",
    }
    # One value in twenty is long, so these records come to about 225 MB.
    words = (
        *(f"-D{name}={value}" for name, value in options.items()),
        "/seed",
        "/full",
        "Text:BytesWritable:none:45000:100000",
    )
    yarn.run(*launcher(yarn, planned), "jar", jar, "Collected", *words)
    [job] = yarn.report()
    counters = job["outcome"]["counters"]
    assert collectors_taken(top, job) == {collectors.NATIVE}
    assert counters["MAP_OUTPUT_BYTES"] > 200 * MB
    own_mb = situation.job.container_mb("map")
    assert own_mb < counters["MAP_PHYSICAL_MEMORY_BYTES_MAX"] / MB < planned[settings.MAP_MB]
