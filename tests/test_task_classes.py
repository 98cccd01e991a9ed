"""The classes that go to the workers, against Hadoop's own. Local mode runs many small jobs in one JVM."""

import os
import random
from pathlib import Path

import pytest

from benchmarks import workloads
from mradvisor.decide import compression
from mradvisor.decide.rules import codec, native_collector
from mradvisor.hadoop import fetch, shim
from mradvisor.model import collectors, settings
from tests.harness import tree

NATIVE = os.environ.get("MRADVISOR_NATIVE")
CHOSEN = f"Map output collector class = {collectors.NATIVE}"
NATIVE_SORT = (
    f"-D{settings.COLLECTOR}={collectors.NATIVE},{collectors.STOCK}",
    # The local runner looks for a map's output elsewhere than YARN's shuffle does.
    "-Dnativetask.output.manager=org.apache.hadoop.mapred.nativetask.util.LocalJobOutputFiles",
)
PORTABLE = f"-D{settings.COMPRESS}=true", f"-D{settings.CODEC}={codec.PORTABLE_SNAPPY}"
# snappy-java then looks for a library that is not installed.
NO_SNAPPY = " -Dorg.xerial.snappy.use.systemlib=true -Dorg.xerial.snappy.disable.bundled.libs=true"
SMALL_BUFFER = f"-D{settings.SORT_MB}=1"
MAPS = 3
ALWAYS_ALIKE = "SUCCEEDED", "MAP_OUTPUT_RECORDS", "MAP_OUTPUT_BYTES", "REDUCE_INPUT_GROUPS", "REDUCE_OUTPUT_RECORDS"
ALIKE_IN_ONE_SPILL = (
    *ALWAYS_ALIKE,
    *("COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS", "SPILLED_RECORDS", "MAP_OUTPUT_MATERIALIZED_BYTES"),
)
needs_native = pytest.mark.skipif(not NATIVE, reason="MRADVISOR_NATIVE names no folder with libnativetask.so")


@pytest.fixture(scope="module")
def classes(hadoop, tmp_path_factory):
    sources = shim.HERE / "java/mradvisor/task", Path(__file__).parent / "workers"
    return workloads.build_jar(hadoop, tmp_path_factory.mktemp("task") / "task.jar", *sources)


@pytest.fixture
def worker(gateway, classes):
    (gateway.folder / "seeds").write_text("1\n0\n2\n")
    gateway.env["HADOOP_CLASSPATH"] = str(classes)
    return gateway


@pytest.fixture
def native_worker(worker):
    listed = fetch.fetch(Path(workloads.__file__).parent / "jar_lists/cluster.txt")
    [jar] = (jar for jar in listed if "nativetask" in jar.name)
    worker.env["HADOOP_CLASSPATH"] += f":{jar}"
    worker.env["LD_LIBRARY_PATH"] = NATIVE or ""
    return worker


def collected(worker, output, options, cases, counters):
    """Give the jobs' files and counters, and the log."""
    done = run(worker, "Collected", *options, "seeds", output, *cases)
    counted = [line for line in done.stdout.splitlines() if line.split()[1] in counters]
    return (tree(worker.folder / output), counted), done.stderr


def run(worker, main, *words):
    return worker.plain("jar", worker.env["HADOOP_CLASSPATH"].split(":")[0], main, *words)


def compare(worker, ours, cases, *, both=(), counters=ALWAYS_ALIKE):
    expected, _ = collected(worker, "stock", both, cases, counters)
    found, log = collected(worker, "ours", (*both, *ours), cases, counters)
    assert any(name.endswith("part-r-00001") for name in expected[0])
    assert found == expected, log[-3000:]
    return log


def short(names):
    return sorted(name.removeprefix(native_collector.IO) for name in names)


@needs_native
@pytest.mark.matrix
def test_the_native_collector_gives_the_same_bytes_and_counts_for_each_allowed_type(native_worker):
    keys, values = short(native_collector.KEYS), short(native_collector.VALUES)
    pairs = [(keys[number % len(keys)], value) for number, value in enumerate(reversed(values))]
    cases = [f"{key}:{value}:{combiner}:3000:300" for key, value in pairs for combiner in ("none", "new")]
    cases += ["Text:Text:old:3000:300", "Text:LongWritable:sum:3000:300"]
    log = compare(native_worker, NATIVE_SORT, cases, both=[f"-D{settings.SORT_MB}=8"], counters=ALIKE_IN_ONE_SPILL)
    assert log.count(CHOSEN) == MAPS * len(cases)


@needs_native
@pytest.mark.matrix
@pytest.mark.parametrize("compress", ["false", "True"])
def test_the_native_collector_merges_spills_of_small_and_large_records(native_worker, compress):
    cases = [f"{key}:LongWritable:sum:150000:50" for key in ("Text", "VLongWritable", "IntWritable")]
    cases += [f"Text:BytesWritable:{combiner}:600:300000" for combiner in ("none", "new", "old")]
    ours = *NATIVE_SORT, f"-D{settings.COMPRESS}={compress}", f"-D{settings.CODEC}={compression.SNAPPY}"
    log = compare(native_worker, ours, cases, both=[SMALL_BUFFER])
    assert log.count(CHOSEN) == MAPS * len(cases)
    assert "Mid-spill" in log


@needs_native
@pytest.mark.matrix
def test_a_reducer_without_snappy_reads_what_the_native_collector_compressed(native_worker):
    native_worker.env["HADOOP_CLIENT_OPTS"] += NO_SNAPPY
    log = compare(native_worker, (*NATIVE_SORT, *PORTABLE), ["Text:BytesWritable:none:600:300000"], both=[SMALL_BUFFER])
    assert log.count(CHOSEN) == MAPS
    hadoops = f"-D{settings.COMPRESS}=true", f"-D{settings.CODEC}={compression.SNAPPY}"
    (_, counted), _ = collected(native_worker, "failing", hadoops, ["Text:Text:none:300:9"], ["SUCCEEDED"])
    assert counted == ["Text:Text:none:300:9 SUCCEEDED 0"]


@pytest.mark.matrix
def test_a_codec_changes_an_order_of_values_that_plain_hadoop_repeats(gateway, streaming):
    """This is why it needs the order grant. The longer map output is the shorter one once it is compressed."""
    (gateway.folder / "in").mkdir()
    (gateway.folder / "in/alike").write_text(f"key\t{'a' * 3000}\n")
    (gateway.folder / "in/noise").write_text(f"key\t{random.Random(1).randbytes(500).hex()}\n")

    def output(*options):
        on_disk = f"-D{settings.SHUFFLE_SEGMENT_SHARE}=0"
        job = "-input", "in", "-output", "OUT", "-mapper", "cat", "-reducer", "cat"
        code, _, files = gateway.outcome([gateway.hadoop], [streaming, on_disk, *options, *job])
        assert code == 0, gateway.last.stderr[-3000:]
        return files

    assert output() == output() != output(f"-D{settings.COMPRESS}=true", f"-D{settings.CODEC}={compression.SNAPPY}")


@needs_native
@pytest.mark.matrix
def test_the_native_collector_keeps_a_wrong_type_an_error_and_a_redefined_order(native_worker):
    cases = ["Text:LongWritable:mismatch:10:9", "LongWritable:Text:backwards:300:9"]
    log = compare(native_worker, NATIVE_SORT, cases, both=[SMALL_BUFFER])
    assert "Type mismatch in value from map" in log
    assert "the job has an order of its own" in log


@pytest.mark.matrix
def test_a_worker_with_the_jar_but_no_library_takes_the_stock_collector(native_worker):
    del native_worker.env["LD_LIBRARY_PATH"]
    log = compare(native_worker, NATIVE_SORT, ["Text:Text:none:300:9"], both=[SMALL_BUFFER])
    assert log.count("this worker has no native collector") == MAPS


def test_a_worker_with_neither_snappy_nor_the_native_jar_gives_the_same_bytes(worker):
    worker.env["HADOOP_CLIENT_OPTS"] += NO_SNAPPY
    ours = *NATIVE_SORT, *PORTABLE
    # The second makes the reducers merge on disk.
    both = SMALL_BUFFER, f"-D{settings.SHUFFLE_BYTES}=4000000"
    log = compare(worker, ours, ["Text:Text:none:300:9", "Text:BytesWritable:none:600:300000"], both=both)
    assert "this worker has no native collector" in log


def test_plain_snappy_reads_what_hadoop_writes_and_writes_what_it_reads(worker):
    assert set(run(worker, "mradvisor.task.Checks", "snappy").stdout.splitlines()) == {"same"}


def test_cores_are_the_least_of_the_processors_and_the_quotas_above_the_container(worker):
    def process(name, mount, root, group, files):
        folder = worker.folder / name
        texts = {"status": "Cpus_allowed_list:\t0-5,8,10\n", "cgroup": f"3:cpuset:/other\n{group}\n", **files}
        texts["mountinfo"] = f"37 36 0:33 {root} {folder}/fs rw,relatime shared:9 - {mount}\n"
        for file, text in texts.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        return folder

    first, second = "cgroup cgroup rw,cpu,cpuacct", "cgroup2 cgroup2 rw"
    node = {"fs/node/cpu.cfs_quota_us": "45000\n", "fs/node/cpu.cfs_period_us": "100000\n"}
    unlimited = {"fs/node/yarn/cpu.cfs_quota_us": "-1\n", "fs/node/yarn/cpu.cfs_period_us": "100000\n"}
    container = {"fs/yarn/cpu.max": "600000 100000\n", "fs/yarn/container_1/cpu.max": "50000 100000\n"}
    folders = [
        process("a", first, "/", "1:cpu,cpuacct:/node/yarn", node | unlimited),
        process("b", second, "/", "0::/yarn/container_1", container),
        process("c", second, "/pod", "0::/pod", {"fs/cpu.max": "250000 100000\n"}),
        process("d", second, "/", "0::/", {"fs/cpu.max": "max 100000\n"}),
    ]
    assert run(worker, "mradvisor.task.Checks", "cores", *folders).stdout.split() == ["0.45", "6.0", "2.5", "8.0"]
