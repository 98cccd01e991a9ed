"""Smaller containers on a real node that kills for memory."""

import re

import pytest

from mradvisor.decide import jvm_options, master_memory
from mradvisor.model import footprint, settings
from tests.harness import MRADVISOR, changed

pytestmark = pytest.mark.matrix

IN_CONTAINERS = f"-D{settings.UBER}=false"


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


def test_a_known_job_runs_in_half_the_memory(yarn, examples, source):
    words = examples, "wordcount", IN_CONTAINERS, source, "OUT"
    first_files = yarn.outcome([*MRADVISOR, "--probe", "always"], words)[2]
    [first] = yarn.report()
    files, second = run_again(yarn, *words)
    print(changed(first), changed(second), second["left_alone"], sep="\n")
    assert files == first_files != {}
    assert changed(first)[settings.MASTER_MB] == changed(second)[settings.MASTER_MB] == "512"
    assert (granted_mb(first, "MAPS"), granted_mb(second, "MAPS")) == (1024, 512)
    assert (granted_mb(first, "REDUCES"), granted_mb(second, "REDUCES")) == (1024, 512)


@pytest.mark.parametrize("is_serial", [True, False], ids=["serial", "default"])
@pytest.mark.parametrize("in_master", [False, True], ids=["task", "master"])
def test_a_jvm_with_a_full_heap_and_many_cores_fits_what_we_leave_beside_it(
    yarn, examples, source, in_master, is_serial
):
    """No counter has a master's peak, except that of a task which runs in it."""
    constants = master_memory if in_master else footprint
    heap_mb, outside_mb = 320, constants.SERIAL_OUTSIDE_MB if is_serial else constants.DEFAULT_OUTSIDE_MB
    flags = [f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m", "-XX:+AlwaysPreTouch", "-XX:ActiveProcessorCount=64"]
    if is_serial:
        flags += [jvm_options.SERIAL, f"-Xmn{footprint.YOUNG_MB}m", jvm_options.HUGE_PAGES]
    keys = [settings.MASTER_OPTIONS] if in_master else settings.TASK_OPTIONS.values()
    plan = dict.fromkeys(keys, " ".join(flags)) | {settings.UBER: str(in_master).lower()}
    plan |= {settings.COMPRESS: "true", settings.CODEC: "org.apache.hadoop.io.compress.SnappyCodec"}
    options = [f"-D{name}={value}" for name, value in plan.items()]
    said = yarn.plain("jar", examples, "wordcount", *options, source, f"{source}-out").stderr
    peaks_mb = [int(peak) >> 20 for peak in re.findall(r"Peak \w+ Physical memory \(bytes\)=(\d+)", said)]
    print(
        "OUTSIDE", in_master, is_serial, [p - heap_mb for p in peaks_mb], outside_mb, re.findall(r"Peak.*Virt.*", said)
    )
    assert len(peaks_mb) == 2
    assert heap_mb < min(peaks_mb) <= max(peaks_mb) < heap_mb + outside_mb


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
