"""Makes each failure happen on real Hadoop, does what we advise, and sees the job succeed."""

import re
import resource
import subprocess

import pytest

from mradvisor.model import settings
from tests import clinic as clinics
from tests.clinic import QUICK, Clinic, flags, lines
from tests.harness import MRADVISOR, findings, our_lines, site_xml

# With no reducer: an uber master starts one though its map has failed, and may then exit before it writes a history.
UBER = {settings.UBER: "true", settings.REDUCERS: 0}
ADMIN = "org.apache.hadoop.hdfs.tools.DFSAdmin"
CLUSTER_SITE = clinics.SITE


@pytest.fixture
def clinic(yarn, jar):
    return Clinic(yarn, jar)


@pytest.fixture
def local(gateway, jar):
    return Clinic(gateway, jar)


SHUFFLE = {
    settings.REDUCE_OPTIONS: "-Xmx128m",
    settings.SHUFFLE_SHARE: 1,
    settings.SHUFFLE_MERGE_SHARE: 0.99,
    settings.MAX_SPLIT: 850,
    "trouble.padding": 150,
    "trouble.copies": 1000,
}
RESERVING = "-Xmx300m -XX:CompressedClassSpaceSize=3g -XX:ReservedCodeCacheSize=2g"
DIRECT = {settings.MAP_OPTIONS: "-Xmx300m -XX:MaxDirectMemorySize=1g", "trouble.direct.mb": 500}
ON_YARN = {
    "heap": ({"trouble.heap.mb": 900, settings.MAP_OPTIONS: "-Xmx800m -Dfile.encoding=UTF-8"}, "its 800 MB heap"),
    "heap-of-a-sort-buffer": ({settings.SORT_MB: 1500}, "the sort buffer asks for 1,500 MB"),
    "heap-in-uber-mode": (UBER | {"trouble.heap.mb": 1200}, "the master's 1,024 MB heap"),
    "shuffle-heap": (SHUFFLE, "in the shuffle"),
    "container-kill": ({settings.MAP_MB: 400, "trouble.silent.ms": 3000} | DIRECT, "its 512 MB container"),
    "virtual-memory": (
        {settings.MAP_MB: 400, settings.MAP_OPTIONS: RESERVING, "trouble.silent.ms": 3000},
        "may have 6,144",
    ),
    "above-maximum": ({settings.MAP_MB: 9000, settings.REDUCE_MB: 9000}, "at most 8,192 MB"),
    "jvm-options-with-a-unit": ({settings.MAP_OPTIONS: "-Xmx500mb"}, "-Xmx500mb, with which no JVM starts"),
    "above-maximum-of-cores": ({settings.MAP_CORES: 64}, "64 vcores"),
    "split-metadata": ({settings.SPLIT_METADATA_BYTES: 10}, "splits"),
    "timeout": (
        {settings.TIMEOUT: 7000, "mapreduce.task.timeout.check-interval-ms": 500, "trouble.silent.ms": 16_000},
        "no progress for 7.0 s",
    ),
}


@pytest.mark.matrix
@pytest.mark.parametrize("name", ON_YARN)
def test_the_advised_values_cure_a_failure(clinic, name):
    values, evidence = ON_YARN[name]
    finding, failed, _ = clinic.cure("failed-run", clinic.put(a=lines(1000)), values)
    assert name.startswith(failed["failure"]["cause"])
    assert evidence in finding["evidence"]


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("values", "mended", "evidence", "advice"),
    [
        ({"trouble.counters": 200}, {"trouble.counters": 20}, "than the limit of 120", "make fewer"),
        (UBER | {"trouble.throws": "true"}, {"trouble.throws": "false"}, "IllegalStateException", "mend the code"),
        ({settings.MAP_OPTIONS: "-XX:+NoSuch"}, {settings.MAP_OPTIONS: ""}, "refused", settings.MAP_OPTIONS),
        (
            {"mapreduce.shuffle.ssl.enabled": "true", "mapreduce.reduce.shuffle.connect.timeout": 1000},
            {"mapreduce.shuffle.ssl.enabled": "false"},
            "could not fetch",
            "shuffle port can be reached",
        ),
        ({settings.COMPRESS: "true", settings.CODEC: "a.B"}, {settings.COMPRESS: "false"}, "codec", settings.CODEC),
        ({"trouble.exit": 3}, {"trouble.exit": 0}, "exited with code 3", "System.exit"),
    ],
    ids=["counters", "exception-in-uber-mode", "jvm-options", "fetch-failures", "codec", "jvm-exit"],
)
def test_a_failure_that_no_value_cures_is_named_with_what_does(clinic, values, mended, evidence, advice):
    finding, _, _ = clinic.cure("failed-run", clinic.put(a=lines(10)), values, mended)
    assert (evidence in finding["evidence"], advice in finding["advice"], finding["values"]) == (True, True, {})
    assert "s3cr3t" not in str(finding)


@pytest.mark.matrix
def test_options_that_were_not_kept_are_cured_in_words(clinic):
    def edited(finding):
        heap = re.search(rf"in {settings.MAP_OPTIONS}, keep the other options and end with (\S+)", finding["advice"])
        return {settings.MAP_OPTIONS: f"{options} {heap[1]}"}

    options = "-Xmx800m -Ddb.password=s3cr3t"
    faulty = {"trouble.heap.mb": 900, settings.MAP_OPTIONS: options}
    finding, _, _ = clinic.cure("failed-run", clinic.put(a=lines(10)), faulty, edited)
    assert finding["values"].keys() == {settings.MAP_MB}


@pytest.mark.matrix
def test_a_missing_master_class_is_cured(clinic):
    clinic.is_watched = True
    paths = {"mapreduce.application.classpath": "$HADOOP_MAPRED_HOME/lib/*", "yarn.application.classpath": "/none"}
    _, failed, _ = clinic.cure("failed-run", clinic.put(a=lines(10)), paths)
    assert (failed["failure"]["cause"], failed["failure"]["task"]) == ("no-main-class", "master")


@pytest.mark.matrix
def test_a_mistyped_queue_is_not_blamed_on_the_code(clinic):
    clinic.is_watched, queue = True, "mapreduce.job.queuename"
    finding, _, _ = clinic.cure("failed-run", clinic.put(a=lines(10)), {queue: "nosuch"}, {queue: "default"})
    assert queue in finding["advice"]


@pytest.mark.matrix
def test_a_quota_is_not_blamed_on_the_code(clinic):
    source, folder = clinic.put(a=lines(10)), clinic.put(b="")
    clinic.gateway.plain(ADMIN, "-setSpaceQuota", 1000, folder)
    job = clinic.examine([*clinic.words(source, {})[:-1], f"{folder}/out"])
    assert "-count -q" in findings(job)["failed-run"]["advice"]
    clinic.gateway.plain(ADMIN, "-clrSpaceQuota", folder)
    assert not clinic.examine([*clinic.words(source, {})[:-1], f"{folder}/again"])["outcome"]["failure"]


@pytest.mark.matrix
def test_a_script_that_was_not_shipped_is_cured(clinic, streaming):
    source = clinic.put(a=lines(10))
    script = clinic.gateway.folder / "copy.sh"
    script.write_text("#!/bin/sh\ncat\n")
    script.chmod(0o755)

    def run(*options):
        paths = "-input", source, "-output", f"{source}-{len(options)}"
        return clinic.examine(["jar", streaming, *flags(QUICK), *options, "-mapper", "./copy.sh", *paths])

    assert "ship the script with -files" in findings(run())["failed-run"]["advice"]
    assert run("-files", script)["outcome"]["state"] == "SUCCEEDED"


@pytest.mark.matrix
def test_a_task_that_cannot_fit_beside_its_master_is_named_before_launch_in_advise_and_in_doctor(clinic, tmp_path):
    gateway, source = clinic.gateway, clinic.put(a=lines(10))
    words = clinic.words(source, {settings.MAP_MB: 8192})
    finding = findings(gateway.advise("--probe", "never", *words[1:]))["cannot-start"]
    assert finding["values"] == {settings.MAP_MB: "6656"}

    with subprocess.Popen([*MRADVISOR, *map(str, words)], env=gateway.env, stderr=subprocess.PIPE, text=True) as driver:
        warning = next(line for line in driver.stderr if "cannot succeed" in line)
        job_id = next(found[1] for line in driver.stderr if (found := re.search(r"Running job: (\S+)", line)))
        assert any("map 0% reduce 0%" in line for line in driver.stderr)
        with pytest.raises(subprocess.TimeoutExpired):
            driver.wait(15)
        gateway.plain("org.apache.hadoop.mapred.JobClient", "-kill", job_id)
        assert "map 100% reduce 0%" not in driver.stderr.read()
    assert clinic.run(source, {settings.MAP_MB: 8192}, [warning.split()[-1]])["outcome"]["state"] == "SUCCEEDED"

    conf = gateway.folder / "conf"
    subprocess.run(["cp", "-r", gateway.hadoop.removesuffix("bin/hadoop") + "etc/hadoop", conf], check=True)
    (conf / "mapred-site.xml").write_text(site_xml({settings.FRAMEWORK: "yarn", settings.REDUCE_MB: 8000}))
    doctor = gateway.ours("--config", conf, "doctor", check=False, env=gateway.env | {"COLUMNS": "400"})
    assert re.search(rf"FIX +Defaults .*beside the master's 1,536 MB.*{settings.REDUCE_MB}=6656", doctor.stdout)


def test_a_sort_buffer_above_the_heap_is_said_before_launch_and_cured(local):
    local.gateway.env["HADOOP_CLIENT_OPTS"] += " -Xmx256m"
    source = local.put(a=lines(10))
    failed = local.run(source, {settings.SORT_MB: 400})
    [warning] = [line for line in our_lines(local.done) if "cannot succeed" in line]
    assert flags(findings(failed)["failed-run"]["values"]) == warning.split()[-1:]
    assert local.run(source, {settings.SORT_MB: 400}, warning.split()[-1:])["outcome"]["state"] == "SUCCEEDED"
    assert "cannot succeed" not in local.done.stderr


@pytest.mark.matrix
def test_a_local_job_out_of_heap_is_cured_by_the_drivers_options(local):
    local.gateway.env["HADOOP_CLIENT_OPTS"] += " -Xmx256m"
    source, values = local.put(a=lines(10)), {"trouble.heap.mb": 300}
    failed = local.run(source, values)
    assert local.gateway.ours("report").stdout.split("\n")[3].startswith("Failed after ")
    export = re.search(r"`(.*)`", findings(failed)["failed-run"]["advice"])[1]
    again = local.gateway.run(
        "sh", "-c", f'{export}; exec "$@"', "sh", local.gateway.hadoop, *local.words(source, values)
    )
    assert "completed successfully" in again.stderr


@pytest.mark.matrix
def test_a_local_exception_and_a_scripts_exit_code_are_named(local, streaming):
    source = local.put(a=lines(10))
    failure = local.run(source, {"trouble.throws": "true"})["outcome"]["failure"]
    assert (failure["task"], failure["exception"]) == ("map", "java.lang.IllegalStateException")
    assert b"s3cr3t" not in (local.gateway.data / "mradvisor.db").read_bytes()
    commands = "-mapper", "cat", "-reducer", "sh -c 'cat; exit 3'"
    job = local.examine(["jar", streaming, *commands, "-input", source, "-output", "out"])
    assert findings(job)["failed-run"]["evidence"] == "the command of a reduce task exited with code 3"


@pytest.mark.matrix
def test_a_lack_of_threads_is_cured_by_the_limit(local):
    def limited():
        resource.setrlimit(resource.RLIMIT_AS, (12 << 30, 12 << 30))

    local.gateway.env["HADOOP_CLIENT_OPTS"] += " -Xmx256m"
    source, values = local.put(a=lines(10)), {"trouble.threads": 60}
    assert "ulimit -v" in findings(local.run(source, values, preexec_fn=limited))["failed-run"]["advice"]
    assert local.run(source, values)["outcome"]["state"] == "SUCCEEDED"


@pytest.mark.matrix
def test_a_full_disk_is_cured_by_space_where_we_say(local):
    def run(disk_mb):
        mounted = "unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o size={disk_mb}m none {disk} && exec "$@"', "sh"
        local.gateway.run(*mounted, *MRADVISOR, *local.words(source, values), check=False)
        return findings(local.gateway.report()[0])

    disk, source = local.gateway.folder / "disk", local.put(a=lines(1000))
    disk.mkdir()
    values = {"mapreduce.cluster.local.dir": disk, "trouble.padding": 200, "trouble.copies": 100}
    assert "free space in the node's mapreduce.cluster.local.dir" in run(8)["failed-run"]["advice"]
    assert "failed-run" not in run(100)


def test_doctor_names_the_line_of_a_broken_site_file(gateway):
    (gateway.conf / "mapred-site.xml").write_text("<configuration>\n<property>\n<name>a & b</name>\n</configuration>")
    done = gateway.ours("doctor", check=False, env=gateway.env | {"COLUMNS": "400"})
    assert (done.returncode, f"{gateway.conf}/mapred-site.xml, line 3" in done.stdout) == (1, True)
