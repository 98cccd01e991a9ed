"""Real HDFS and YARN on one node."""

import sys

import pytest

from benchmarks import inputs, workloads
from tests.harness import BLOCK_BYTES, MIN_SPLIT, UBER, changed, held_back, left_alone

MAP_OPTIONS = "mapreduce.map.java.opts"
ONE_ATTEMPT = "-Dmapreduce.map.maxattempts=1"


@pytest.fixture
def source(yarn, text):
    """Two blocks."""
    yarn.plain("fs", "-D", f"dfs.blocksize={4 * BLOCK_BYTES}", "-put", text, f"/{yarn.folder.name}")
    return f"/{yarn.folder.name}"


def test_wordcount(yarn, examples, source):
    [job] = yarn.compare(examples, "wordcount", source, "OUT")
    assert job["match"]["reference"] == "wordcount"
    assert not held_back(job)
    assert changed(job)[UBER] == "true"
    assert job["outcome"]["uber"]
    assert job["outcome"]["counters"]["TOTAL_LAUNCHED_MAPS"] == job["maps"]

    history = yarn.plain(
        "fs", "-cat", f"/tmp/hadoop-yarn/staging/history/done_intermediate/*/{job['outcome']['job_id']}_conf.xml"
    )
    assert "<name>mradvisor.run</name>" in history.stdout
    assert f"<name>mradvisor.before.{UBER}</name><value>false</value>" in history.stdout


def test_a_chain(yarn, examples, source):
    jobs = yarn.compare(examples, "grep", source, "OUT", "a[a-z]b")
    assert [(job["outcome"]["state"], job["outcome"]["uber"]) for job in jobs] == [("SUCCEEDED", True)] * 2


def test_containers_get_merged_splits_and_keep_the_users_flags(yarn, jar, source):
    yarn.plain(
        "fs", "-D", f"dfs.blocksize={4 * BLOCK_BYTES}", "-appendToFile", *[yarn.scratch.parents[1] / "text"] * 2, source
    )
    options = "-Dmapred.child.java.opts=-Xmx600m -Dneeded=s3cr3t"
    [job] = yarn.compare(jar, "Driver", options, "NeedsProperty", "Sum", "Sum", source, "OUT")
    assert left_alone(job)[UBER] == "task-options"
    assert changed(job)[MAP_OPTIONS].startswith("${mapred.child.java.opts} -XX:")
    assert MIN_SPLIT in changed(job)
    assert job["outcome"]["counters"]["TOTAL_LAUNCHED_MAPS"] == job["maps"] < job["maps_before"]
    assert not any(b"s3cr3t" in file.read_bytes() for file in yarn.data.rglob("*") if file.is_file())


def test_tune_makes_full_runs_of_a_driver_that_writes_its_own_cache_file(yarn, examples):
    yarn.plain("jar", examples, "teragen", "-Dmapreduce.job.ubertask.enable=true", "50000", "/rows")
    yarn.ours("db", "tune", "--minutes", "0.45", "sort", examples, "terasort", "/rows", "/sorted")
    assert yarn.json("db", "show", "sort")["trials"]
    listed = yarn.plain("fs", "-ls", "/", ".").stdout
    assert "/sorted" not in listed
    assert "mradvisor-trial" not in listed


def test_a_dry_run_changes_nothing_on_hdfs_and_submits_nothing(yarn, jar, source):
    yarn.plain("fs", "-mkdir", "-p", "/kept/inner")
    listing = yarn.plain("fs", "-ls", "-R", "/kept", source).stdout
    effect = "-Deffect=hadoop", "-Deffect.target=/kept/effects", "-Ddriver.delete=true"
    advice = yarn.advise(jar, "Driver", *effect, "Effect", "Sum", "Sum", source, "/kept/inner")
    assert advice["cluster"]["node_mb"] == 8192
    assert "side-files" in held_back(advice)
    assert yarn.plain("fs", "-ls", "-R", "/kept", source).stdout == listing
    assert "containers of 512 to 8,192 MB" in yarn.ours("doctor").stdout


@pytest.mark.matrix
def test_static_state_rules_out_uber_mode(yarn, jar, source):
    [job] = yarn.compare(jar, "Driver", "StaticCount", "Sum", "Sum", source, "OUT", careless=[f"{UBER}=true"])
    assert left_alone(job)[UBER] == "static-state"


@pytest.mark.matrix
@pytest.mark.parametrize(
    "careless",
    [
        f"{MAP_OPTIONS}=-XX:+UseSerialGC",
        f"{MAP_OPTIONS}=-XX:+UseConcMarkSweepGC",
        "mapreduce.task.io.sort.mb=300",
        "mapreduce.map.memory.mb=9000",
        "mapreduce.map.output.compress=true "
        "mapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.ZStandardCodec",
    ],
    ids=["collector", "flag that Java lacks", "sort buffer", "above the maximum", "codec that the workers lack"],
)
def test_careless_settings_fail_a_mapper_that_holds_most_of_its_heap(yarn, jar, source, careless):
    options = ["-Dhold.mb=640", ONE_ATTEMPT, *(f"-D{setting}" for setting in careless.split())]
    assert yarn.plain(
        "jar", jar, "Driver", *options, "Heavy", "Sum", "Sum", source, f"{source}-out", check=False
    ).returncode


@pytest.mark.matrix
def test_a_mapper_that_holds_most_of_its_heap_passes_tuned(yarn, jar, source):
    [job] = yarn.compare(jar, "Driver", "-Dhold.mb=640", ONE_ATTEMPT, "Heavy", "Sum", "Sum", source, "OUT")
    assert job["probe"]["ran"]
    assert "SerialGC" not in changed(job).get(MAP_OPTIONS, "")


@pytest.mark.matrix
def test_a_streaming_child_that_holds_most_of_its_container_passes_tuned(yarn, streaming, source):
    script = yarn.folder / "hold.py"
    script.write_text("import sys, time\nheld = b'x' * (500 << 20)\ntime.sleep(7)\nprint(len(sys.stdin.read()) > 0)\n")
    words = "-files", script, "-mapper", f"{sys.executable} hold.py", "-input", source, "-output", "OUT"
    careless = ["mapreduce.task.io.sort.mb=600"]
    [job] = yarn.compare(streaming, ONE_ATTEMPT, *words, stdout=False, careless=careless)
    assert not {UBER, MIN_SPLIT} & changed(job).keys()


@pytest.mark.matrix
def test_a_month_end_input_with_one_hot_key_passes_on_the_usual_days_profile(yarn):
    usual = workloads.prepare("exim", yarn.hadoop, yarn.folder, size_mb=40)
    yarn.ours("--probe", "always", "jar", *usual.command("/usual-out"))
    inputs.mainlog(yarn.folder, 360 * 10**6, seed=2)
    month_end = yarn.folder / "mainlog"
    with month_end.open("a") as log:
        log.writelines(f"2026-03-31 23:59:59 1rHot0-000000-00 == u{n}@example.org defer (-1)\n" for n in range(600_000))
    yarn.plain("fs", "-moveFromLocal", month_end, "/month-end")
    [job] = yarn.compare(*usual.head, "/month-end", "OUT", probe="auto")
    assert not job["probe"]["ran"]
    assert not held_back(job)
