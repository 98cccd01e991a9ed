"""Badly behaved jobs. Careless settings change each one's result; mradvisor does not."""

import bz2
import gzip
import zipfile
from pathlib import Path

import pytest

from tests.harness import (
    MIN_SPLIT,
    SORT_MB,
    THREADS,
    against_new_splits,
    changed,
    held_back,
    keeps_splits,
    left_alone,
    site_xml,
    slow,
)

MERGED = [f"{MIN_SPLIT}=1000000"]
MANY_SPILLS = [f"{SORT_MB}=1", "mapreduce.map.sort.spill.percent=0.01"]
REDUCE_THREADS = "mapreduce.local.reduce.tasks.maximum"
TWO_REDUCERS = ["mapreduce.job.reduces=2"]
COMBINED = ["mapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat"]


@pytest.mark.parametrize("mapper", ["Header", slow("LateDistinct")])
def test_a_mapper_with_state_keeps_its_splits(gateway, jar, text, mapper):
    [job] = gateway.compare(jar, "Driver", mapper, "Sum", "Sum", text, "OUT", careless=MERGED)
    assert (keeps_splits(job), against_new_splits(job)) == (True, {"mapper-state"})


@pytest.mark.matrix
def test_a_streaming_mapper_with_state_keeps_its_splits(gateway, streaming, text):
    words = "-mapper", "sed 1d", "-reducer", "wc -l", "-input", text, "-output", "OUT"
    [job] = gateway.compare(streaming, "-Dmapreduce.job.name=no header", *words, careless=MERGED)
    assert left_alone(job)[MIN_SPLIT] == "opaque"


@pytest.mark.matrix
def test_total_order_partitioning_keeps_its_reducers(gateway, jar, text):
    (gateway.conf / "mapred-site.xml").write_text(site_xml({"mapreduce.job.reduces": 3}))
    gateway.configure("allow_layout = true")
    words = "-Ddriver.ranges=h,q", "Plain", "Sum", "Sum", text, "OUT"
    [job] = gateway.compare(jar, "Driver", *words, careless=["mapreduce.job.reduces=4"])
    assert MIN_SPLIT in changed(job)


@pytest.mark.matrix
def test_a_static_date_format_keeps_maps_from_running_at_once_and_nothing_else(gateway, jar, text):
    [job] = gateway.compare(jar, "Driver", "SharedFormat", "Sum", "Sum", text, "OUT", careless=[f"{THREADS}=8"])
    assert left_alone(job)[THREADS] == "static-state"
    assert job["proof"]["refusals"].keys() == {"threads"}
    assert MIN_SPLIT in changed(job)


@pytest.mark.matrix
def test_a_static_of_hadoops_own_library_keeps_maps_from_running_at_once(gateway, jar, text):
    [job] = gateway.compare(jar, "Maps$Months", text, "OUT", "1", "textinputformat")
    assert THREADS in left_alone(job)
    assert "threads" in job["proof"]["refusals"]


@pytest.mark.matrix
def test_a_mapper_that_prints_keeps_its_splits_and_runs_alone(gateway, jar, text):
    [job] = gateway.compare(jar, "Driver", "Banner", "Sum", "Sum", text, "OUT", careless=MERGED)
    assert gateway.last.stdout == "a map begins\n" * 8
    assert {MIN_SPLIT, THREADS} <= left_alone(job).keys()


@pytest.mark.matrix
def test_reducers_run_at_once_only_if_the_heap_holds_them_all(gateway, jar, text):
    gateway.env["HADOOP_CLIENT_OPTS"] += " -Xmx512m"
    words = jar, "Driver", "-Dmapreduce.job.reduces=4", "-Dhold.mb=260", "Plain", "-", "Holding", text, "OUT"
    [job] = gateway.compare(*words, careless=[f"{REDUCE_THREADS}=4"])
    assert REDUCE_THREADS not in changed(job)
    assert not job["outcome"]["rescue"]
    assert changed(job).keys() & {MIN_SPLIT, THREADS}


@pytest.mark.matrix
def test_a_number_that_the_fingerprint_drops_does_not_carry_a_grant_over(gateway, jar, text):
    (gateway.conf / "core-site.xml").write_text(site_xml({}))
    words = "Plain", "-", "ByIteration", text
    first = gateway.advise(jar, "Driver", "-Dpass.iteration=1", *words, "dry")
    [second] = gateway.compare(jar, "Driver", "-Dpass.iteration=31", *words, "OUT", probe="auto", careless=MANY_SPILLS)
    assert (second["fingerprint"], second["probe"]["ran"]) == (first["fingerprint"], False)
    assert left_alone(second)[SORT_MB] == "order-matters"


@pytest.mark.parametrize(
    ("mapper", "combiner", "reducer"),
    [("Plain", "Mean", "Mean"), slow("Plain", "-", "FloatSum"), slow("Scores", "-", "Best")],
)
def test_a_job_that_depends_on_order_keeps_its_buffers(gateway, jar, text, mapper, combiner, reducer):
    # One map, since plain Hadoop does not repeat the order in which maps' outputs arrive.
    (gateway.conf / "core-site.xml").write_text(site_xml({}))
    [job] = gateway.compare(jar, "Driver", mapper, combiner, reducer, text, "OUT", careless=MANY_SPILLS)
    assert left_alone(job)[SORT_MB] == "order-matters"


@pytest.mark.parametrize(
    "words",
    [
        ["Plain", "Sum", "Top"],
        slow(["-Ddriver.print=true", "Plain", "Sum", "Sum"]),
        slow(["-Dmapreduce.job.partitioner.class=Reduces$OnlyOne", "Plain", "Sum", "Sum"]),
    ],
    ids=["top-n", "driver reads part-r-00000", "partitioner for one"],
)
def test_one_reducer_stays_one(gateway, jar, text, words):
    [job] = gateway.compare(jar, "Driver", *words, text, "OUT", careless=TWO_REDUCERS)
    assert MIN_SPLIT in changed(job)


def test_a_map_only_job_keeps_its_files_unless_told(gateway, jar, text):
    words = jar, "Driver", "Plain", "-", "-", text
    [job] = gateway.compare(*words, "OUT", careless=MERGED)
    assert left_alone(job)[MIN_SPLIT] == "layout"
    assert THREADS in changed(job)
    assert [change["name"] for change in job["advised"]] == [MIN_SPLIT]

    gateway.ours("--allow-layout", "jar", *words, "merged")
    parts = list(gateway.folder.glob("merged/part-*"))
    assert len(parts) < 8
    assert sum(part.read_bytes().count(b"\n") for part in parts) == text.read_bytes().count(b"\n")


@pytest.mark.matrix
def test_splits_that_a_format_chose_are_not_merged(gateway, jar, text):
    options = ["-Dmapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.NLineInputFormat"]
    options += ["-Dmapreduce.input.lineinputformat.linespermap=4000"]
    [job] = gateway.compare(jar, "Driver", *options, "Plain", "Sum", "Sum", text, "OUT")
    assert job["outcome"]["maps"] == job["maps_before"] == 7


def test_a_folder_of_awkward_files_through_a_glob(gateway, jar, text):
    (folder := gateway.folder / "in put").mkdir()
    data = text.read_bytes()
    files = {
        "a b.txt": data,
        "c.gz": gzip.compress(data, 1),
        "d.bz2": bz2.compress(data[:900_000], 1),
        "é%20": data[:99],
    }
    for name, content in (files | {"empty": b"", "_SUCCESS": b"not input"}).items():
        (folder / name).write_bytes(content)
    [job] = gateway.compare(jar, "Driver", "FileName", "Sum", "Sum", "in p*", "OUT", careless=COMBINED)
    assert not held_back(job)
    assert job["outcome"]["maps"] < job["maps_before"]


def fails_on_its_first_bytes(gateway, file, *words):
    """That is the sample that a careless probe takes."""
    (cut := gateway.folder / f"cut-{Path(file).name}").write_bytes((gateway.folder / file).read_bytes()[:100_001])
    return gateway.plain("jar", *words, cut, "cut-out", check=False).returncode != 0


@pytest.mark.matrix
def test_one_gzip_file_is_sampled_in_turn(gateway, jar, text):
    (gateway.folder / "text.gz").write_bytes(gzip.compress(text.read_bytes(), 1))
    [job] = gateway.compare(jar, "Driver", "Plain", "Sum", "Sum", "text.gz", "OUT")
    assert job["probe"]["sets"][0]["record_bytes"] > 200_000
    assert SORT_MB not in left_alone(job)
    assert fails_on_its_first_bytes(gateway, "text.gz", jar, "Driver", "Plain", "Sum", "Sum")


@pytest.mark.matrix
def test_only_empty_input(gateway, jar):
    (gateway.folder / "empty").touch()
    [job] = gateway.compare(jar, "Driver", "Plain", "Sum", "Sum", "empty", "OUT")
    assert not held_back(job)


@pytest.mark.matrix
def test_sequence_files(gateway, jar, examples, text):
    lib = "org.apache.hadoop.mapreduce.lib"
    sequence_output = f"-Dmapreduce.job.outputformat.class={lib}.output.SequenceFileOutputFormat"
    gateway.plain("jar", examples, "wordcount", sequence_output, text, "counts")
    sequence_input = f"-Dmapreduce.job.inputformat.class={lib}.input.SequenceFileAsTextInputFormat"
    [job] = gateway.compare(examples, "wordcount", sequence_input, "counts", "OUT")
    assert job["outcome"]["maps"] < job["maps_before"]
    assert fails_on_its_first_bytes(gateway, "counts/part-r-00000", examples, "wordcount", sequence_input)


@pytest.mark.matrix
def test_records_of_several_lines(gateway, jar, text):
    lines = text.read_text().splitlines()
    (gateway.folder / "records").write_text("%;".join("\n".join(lines[n : n + 3]) for n in range(0, len(lines), 3)))
    words = "-Dtextinputformat.record.delimiter=%;", "Plain", "Sum", "Sum", "records", "OUT"
    [job] = gateway.compare(jar, "Driver", *words)
    # A careless probe samples lines, and would see three times as many records.
    counters = job["probe"]["sets"][0]["counters"]
    assert job["probe"]["sets"][0]["record_bytes"] / counters["MAP_INPUT_RECORDS"] > 2.5 * len(lines[0])
    assert job["outcome"]["maps"] < job["maps_before"]


@pytest.mark.matrix
def test_multiple_inputs_are_each_sampled_by_their_own_mapper(gateway, jar, text):
    (gateway.folder / "second").write_bytes(text.read_bytes()[:600_000])
    [job] = gateway.compare(jar, "Driver", "-Ddriver.second=second", "Plain", "Sum", "Sum", text, "OUT")
    # Plain has at most 26 x 27 keys, so any more came from the second mapper.
    assert job["probe"]["sets"][0]["counters"]["REDUCE_INPUT_GROUPS"] > 26 * 27
    assert THREADS in changed(job) or job["outcome"]["maps"] == 1
    assert not held_back(job)


@pytest.mark.matrix
def test_files_archives_and_libjars_reach_the_probe(gateway, jar, text):
    (gateway.folder / "a.txt").write_text("one\n")
    for archive, member in ("b.zip", "inner.txt"), ("c.jar", "resource.txt"):
        with zipfile.ZipFile(gateway.folder / archive, "w") as out:
            out.writestr(member, "two\n")
    shipped = "-files", "a.txt#note", "-archives", "b.zip#box", "-libjars", "c.jar"
    [job] = gateway.compare(jar, "Driver", *shipped, "Shipped", "Sum", "Sum", text, "OUT")
    counters = job["probe"]["sets"][0]["counters"]
    assert counters["MAP_OUTPUT_RECORDS"] == 2 * counters["MAP_INPUT_RECORDS"] > 0
    assert not held_back(job)


@pytest.mark.matrix
def test_a_driver_reads_back_the_number_of_maps_that_its_format_made(gateway, jar, text):
    [job] = gateway.compare(jar, "Driver", "-Ddriver.maps=true", "Plain", "Sum", "Sum", text, "OUT")
    assert gateway.last.stdout == "8 maps\n"
    assert job["outcome"]["maps"] < 8


def test_the_user_and_the_site_win(gateway, jar, text):
    (gateway.conf / "more.xml").write_text(site_xml({"threads": 1, THREADS: "${threads}"}, final=[THREADS]))
    site = {"io.sort.factor": 2, "mapreduce.map.memory.mb": 0, "mapred.child.java.opts": "-Xmx858993459"}
    (gateway.conf / "mapred-site.xml").write_text(site_xml(site, extra='<xi:include href="more.xml"/>'))
    (gateway.folder / "mine.xml").write_text(site_xml({"mapreduce.client.completion.pollinterval": 5000}))
    [job] = gateway.compare(jar, "Driver", "-Dio.sort.mb=100", "-conf", "mine.xml", "Plain", "Sum", "Sum", text, "OUT")
    assert left_alone(job) == {
        THREADS: "final",
        "mapreduce.job.reduces": "layout",
        SORT_MB: "user-set",
        "mapreduce.client.progressmonitor.pollinterval": "user-set",
    }
    assert MIN_SPLIT in changed(job)


def test_an_old_name_for_a_setting_that_has_no_default_is_the_users_word(gateway, jar, text):
    old = "-Dmapred.map.child.java.opts=-Xmx3g"
    setup = gateway.advise("--probe", "never", jar, "Driver", old, "Plain", "Sum", "Sum", text, "out")["setup"]
    assert setup["values"]["mapreduce.map.java.opts"] == "-Xmx3g"
    assert "mapreduce.map.java.opts" in setup["chosen"]


@pytest.mark.matrix
def test_a_failure_that_the_untuned_job_shares_does_not_end_its_tuning(gateway, jar, text):
    flag = gateway.folder / "fail"
    words = "jar", jar, "Driver", f"-Dfail.while={flag}", "Flaky", "Sum", "Sum", text
    gateway.advise(*words[1:], "dry")
    flag.touch()
    assert gateway.ours(*words, "first", check=False).returncode == 1
    [failed] = gateway.report()
    assert (failed["outcome"]["state"], failed["outcome"]["rescue"]["state"]) == ("FAILED", "FAILED")
    assert failed["outcome"]["saved_seconds"] < 0
    flag.unlink()
    gateway.ours(*words, "second")
    [later] = gateway.report()
    assert later["untuned"] is None
    assert MIN_SPLIT in changed(later)


@pytest.mark.matrix
def test_a_job_built_from_a_tuned_jobs_configuration_does_not_inherit_its_plan(gateway, jar, text):
    first, second = gateway.compare(jar, "Driver", "-Ddriver.then=Header", "Plain", "Sum", "Sum", text, "OUT")
    assert MIN_SPLIT in changed(first)
    assert (keeps_splits(second), against_new_splits(second)) == (True, {"mapper-state"})
    assert second["outcome"]["maps"] == second["maps"]


@pytest.mark.matrix
def test_a_job_is_probed_again_when_its_data_flow_drifts(gateway, examples, text):
    (gateway.folder / "long").write_bytes(text.read_bytes().replace(b" ", b"_"))
    gateway.ours("--probe", "always", "jar", examples, "wordcount", text, "first")
    gateway.ours("jar", examples, "wordcount", "long", "second")
    assert gateway.report()[0]["probe"]["sets"]
    assert gateway.advise(examples, "wordcount", "long", "third")["probe"]["ran"]
