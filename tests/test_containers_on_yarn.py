"""Smaller containers on a real node that kills for memory."""

import os
import re
from contextlib import closing

import pytest
from sqlite_utils import Database

from benchmarks import cluster, inputs
from mradvisor.decide import compression, jvm_options, master_memory
from mradvisor.model import footprint, settings
from mradvisor.model.past import Pin
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape
from mradvisor.store import pins
from tests.harness import MRADVISOR, changed

pytestmark = pytest.mark.matrix

IN_CONTAINERS = f"-D{settings.UBER}=false"
NATIVE = os.environ.get("MRADVISOR_NATIVE")
LEVERS = (
    *("quick_polling", "quick_heartbeat", "quick_close", "no_speculation", "compress", "native_sort"),
    *("lean_master", "lean_maps", "lean_reducers", "small_master", "small_maps", "small_reducers"),
)


@pytest.fixture(scope="module")
def yarn_hadoop(tmp_path_factory):
    """Its tasks have the native collector, if MRADVISOR_NATIVE names the library's folder."""
    site = {"mapreduce.admin.user.env": f"LD_LIBRARY_PATH={NATIVE}"} if NATIVE else {}
    with cluster.running(tmp_path_factory.mktemp("yarn"), site) as command:
        yield command


@pytest.fixture
def source(yarn, text):
    yarn.plain("fs", "-put", text, f"/{yarn.folder.name}")
    return f"/{yarn.folder.name}"


def run_again(yarn, *words):
    """Give the output's files and the report of a job that is known by now. No attempt of it may fail."""
    code, _, files = yarn.outcome([*MRADVISOR, "--probe", "auto"], words)
    assert code == 0, yarn.last.stderr[-3000:]
    [job] = yarn.report()
    assert job["outcome"]["state"] == "SUCCEEDED"
    assert not {"NUM_FAILED_MAPS", "NUM_FAILED_REDUCES"} & job["outcome"]["counters"].keys()
    return files, job


def granted_mb(job, tasks):
    counters = job["outcome"]["counters"]
    return counters[f"MB_MILLIS_{tasks}"] / counters[f"MILLIS_{tasks}"]


def test_every_lever_at_once_passes_in_smaller_containers(yarn, jar, tmp_path):
    """A pin asks for them all, since so small a job would gain from few."""
    source, small_files = f"/{yarn.folder.name}", tmp_path / "small"
    small_files.mkdir()
    inputs.text(small_files, 6_000_000, seed=1, files=3)
    yarn.plain("fs", "-put", small_files, source)
    words = jar, "Driver", IN_CONTAINERS, "Plain", "-", "Sum", source, "OUT"
    first_files = yarn.outcome([*MRADVISOR, "--probe", "always"], words)[2]
    [first] = yarn.report()
    shape = Shape(maps=1, key_ranges=2, sort_mb=8, **dict.fromkeys(LEVERS, True))
    with closing(Database(yarn.data / "mradvisor.db")) as db:
        pins.put(db, first["fingerprint"], Pin(run="r", shape=shape))
    files, second = run_again(yarn, *words)
    assert files == first_files != {}
    assert not second["outcome"]["rescue"]
    counters = second["outcome"]["counters"]
    assert (counters["TOTAL_LAUNCHED_MAPS"], counters["TOTAL_LAUNCHED_REDUCES"]) == (1, 2)
    assert counters["MAP_OUTPUT_MATERIALIZED_BYTES"] < counters["MAP_OUTPUT_BYTES"] / 2
    assert (settings.COLLECTOR in changed(second)) == bool(NATIVE)
    assert changed(second)[settings.MASTER_MB] == "512"
    assert (granted_mb(first, "MAPS"), granted_mb(second, "MAPS")) == (1024, 512)
    assert (granted_mb(first, "REDUCES"), granted_mb(second, "REDUCES")) == (1024, 512)


@pytest.mark.parametrize("is_serial", [True, False], ids=["serial", "default"])
@pytest.mark.parametrize("in_master", [False, True], ids=["task", "master"])
def test_a_jvm_with_a_full_heap_and_many_cores_fits_what_we_leave_beside_it(
    yarn, examples, source, in_master, is_serial
):
    """No counter has a master's peak, except that of a task which runs in it."""
    heap_mb = 320
    flags = [f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m", "-XX:+AlwaysPreTouch", "-XX:ActiveProcessorCount=64"]
    if is_serial and in_master:
        flags += [jvm_options.SERIAL, jvm_options.QUICK_COMPILER]
    elif is_serial:
        flags += [jvm_options.SERIAL, f"-Xmn{footprint.YOUNG_MB}m", jvm_options.HUGE_PAGES]
    keys = [settings.MASTER_OPTIONS] if in_master else settings.TASK_OPTIONS.values()
    plan = dict.fromkeys(keys, " ".join(flags)) | {settings.UBER: str(in_master).lower()}
    plan |= {settings.COMPRESS: "true", settings.CODEC: compression.SNAPPY}
    options = [f"-D{name}={value}" for name, value in plan.items()]
    said = yarn.plain("jar", examples, "wordcount", *options, source, f"{source}-out").stderr
    peaks = re.findall(r"Peak (Map|Reduce) Physical memory \(bytes\)=(\d+)", said)
    assert len(peaks) == 2
    masters_mb = master_memory.SERIAL_OUTSIDE_MB if is_serial else master_memory.DEFAULT_OUTSIDE_MB
    for task, peak_bytes in peaks:
        outside_mb = masters_mb if in_master else footprint.outside_mb(task.lower(), heap_mb, serial=is_serial)
        assert heap_mb < int(peak_bytes) / MB < heap_mb + outside_mb


def test_a_mapper_that_holds_most_of_its_heap_keeps_its_container(yarn, jar, source):
    words = jar, "Driver", IN_CONTAINERS, "-Dhold.mb=500", "Heavy", "Sum", "Sum", source, "OUT"
    yarn.outcome([*MRADVISOR, "--probe", "always"], words)
    assert granted_mb(run_again(yarn, *words)[1], "MAPS") == 1024


def test_a_reducer_that_keeps_a_keys_values_has_its_heap_when_one_key_has_them_all(yarn, jar):
    """Eight million values as objects fill more than the heap of a container of 512 MB."""
    folder = f"/{yarn.folder.name}"
    (yarn.folder / "usual").write_text("".join(f"a{n % 5000} b{n % 7000}\n" for n in range(100_000)))
    (yarn.folder / "month-end").write_text(("hot " * 99 + "hot\n") * 80_000)
    yarn.plain("fs", "-mkdir", folder)
    yarn.plain("fs", "-put", "usual", "month-end", folder)
    words = jar, "Driver", IN_CONTAINERS, "Plain", "-", "Gathering"
    yarn.outcome([*MRADVISOR, "--probe", "always"], [*words, f"{folder}/usual", "OUT"])
    assert granted_mb(run_again(yarn, *words, f"{folder}/month-end", "OUT")[1], "REDUCES") >= 1024
