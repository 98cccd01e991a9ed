"""Makes each finding happen on real Hadoop, does what we advise, and sees it go."""

import gzip
import re

import pytest

from benchmarks.cluster.layout import Layout, Worker
from mradvisor.model import settings
from tests import clinic as clinics
from tests.bed_gateway import BedGateway, running_bed
from tests.clinic import Clinic, lines
from tests.harness import findings

pytestmark = pytest.mark.matrix
MANY_RECORDS = {"trouble.copies": 3000}
CLUSTER_SITE = clinics.SITE


@pytest.fixture
def clinic(yarn, jar):
    return Clinic(yarn, jar)


def mb_ms(outcome, tasks="MAPS"):
    return outcome["counters"][f"MB_MILLIS_{tasks}"]


def test_short_maps_become_one(clinic):
    _, before, after = clinic.cure("tasks-too-short", clinic.put(a=lines(1000)), {settings.MAX_SPLIT: 1000})
    assert (before["maps"], after["maps"], mb_ms(after) < mb_ms(before) / 2) == (5, 1, True)


def test_short_reducers_become_one(clinic):
    _, before, after = clinic.cure("tasks-too-short", clinic.put(a=lines(1000)), {settings.REDUCERS: 5})
    assert mb_ms(after, "REDUCES") < mb_ms(before, "REDUCES") / 2


def test_twelve_small_files_become_one_map(clinic):
    source = clinic.put(**{f"f{number}": lines(10_000) for number in range(12)})
    _, before, after = clinic.cure("input-small-files", source, {}, {"code.combined.files": "true"})
    assert (after["maps"], after["seconds"] < before["seconds"] / 1.5) == (1, True)


def test_an_oversized_container_shrinks(clinic):
    values = {settings.MAP_MB: 4096, settings.MAP_OPTIONS: "-Xms3g -Xmx3g", "trouble.silent.ms": 5000}
    _, before, after = clinic.cure("container-oversized", clinic.put(a=lines(1000)), values)
    assert mb_ms(after) < mb_ms(before) / 2


def test_a_nearly_full_container_grows(clinic):
    source = clinic.put(a=lines(10))
    options = "-Xms200m -Xmx200m -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:MaxDirectMemorySize=1g"
    values = {settings.MAP_MB: 1024, settings.MAP_OPTIONS: options}
    peak_mb = clinic.run(source, values)["outcome"]["map_tasks"]["peak_mb"]
    clinic.cure("container-undersized", source, values | {"trouble.direct.mb": 975 - peak_mb})


def test_garbage_collection_ends_with_more_heap(clinic):
    values = {settings.MAP_OPTIONS: "-Xmx256m -XX:+UseSerialGC", settings.SORT_MB: 10, settings.MAP_MB: 1536}
    values |= {"trouble.heap.mb": 200, "trouble.garbage": 30, "trouble.line.ms": 10}
    _, before, after = clinic.cure("garbage-collection", clinic.put(a=lines(1000)), values)
    assert after["map_tasks"]["gc_seconds"] < before["map_tasks"]["gc_seconds"] / 2


def test_repeated_spills_are_merged_in_one_pass(clinic):
    values = {settings.SORT_MB: 1, settings.SORT_FACTOR: 2, "trouble.copies": 1000}
    _, before, after = clinic.cure("repeated-spills", clinic.put(a=lines(1000)), values)
    assert after["counters"]["SPILLED_RECORDS"] < before["counters"]["SPILLED_RECORDS"] / 2


def test_a_missing_combiner_is_added(clinic):
    _, _, after = clinic.cure("combiner-missing", clinic.put(a=lines(1000)), MANY_RECORDS, {"code.combiner": "true"})
    assert after["counters"]["REDUCE_INPUT_RECORDS"] < 1000


def test_a_useless_combiner_is_removed(clinic):
    values = MANY_RECORDS | {"code.combiner": "true", "trouble.keys": 10**9}
    clinic.cure("combiner-useless", clinic.put(a=lines(1000)), values, {"code.combiner": "false"})


def test_a_hot_key_is_salted(clinic):
    def salted(finding):
        return {"code.salt": int(re.search(r"suffix of 0 to (\d+)", finding["advice"])[1]) + 1}

    values = {settings.REDUCERS: 3, "trouble.copies": 100, "trouble.hot.share": 0.9, "trouble.value.micros": 200}
    _, before, after = clinic.cure("key-skew", clinic.put(a=lines(1000)), values, salted)
    assert after["reduce_tasks"]["longest_seconds"] < before["reduce_tasks"]["longest_seconds"]


def test_one_reducer_becomes_more(clinic):
    values = {"trouble.copies": 100, "trouble.value.micros": 250}
    _, before, after = clinic.cure("reducer-single", clinic.put(a=lines(1000)), values)
    assert after["reduce_tasks"]["longest_seconds"] < before["reduce_tasks"]["longest_seconds"] * 0.8


def test_one_large_file_among_small_ones_is_cut(clinic):
    source = clinic.put(a_txt=lines(3000), b_txt=lines(10), c_txt=lines(10)) + "/*.txt"
    _, before, after = clinic.cure("task-skew", source, {"trouble.line.ms": 10})
    assert after["map_tasks"]["longest_seconds"] < before["map_tasks"]["longest_seconds"] * 0.7


def test_a_straggler_is_outrun(clinic):
    values = {"trouble.straggler.ms": 60_000, settings.MAP_SPECULATION: "false"}
    _, before, after = clinic.cure("task-skew", clinic.put(a=lines(10), b=lines(10), c=lines(10)), values)
    assert after["seconds"] < before["seconds"]


def test_early_reducers_wait_no_more(clinic):
    source = clinic.put(a=lines(3500), b=lines(10))
    values = {"trouble.line.ms": 10, settings.MAP_SPECULATION: "false"}
    _, before, after = clinic.cure("reducers-early", source, values)
    assert mb_ms(after, "REDUCES") < mb_ms(before, "REDUCES") / 3


def test_a_gzip_file_is_not_told_a_split_size_and_is_cured_as_several(clinic):
    def zipped(count):
        return gzip.compress(lines(count).encode())

    values = {"trouble.line.ms": 20, settings.MAP_SPECULATION: "false", settings.SLOW_START: 1}
    before = clinic.run(clinic.put(a_gz=zipped(6000), b_gz=zipped(10), c_gz=zipped(10)) + "/*.gz", values)
    assert [finding["values"] for finding in before["findings"]] == [{}, {}]
    count = int(re.search(r"as (\d+) files", findings(before)["input-unsplittable"]["advice"])[1])
    after = clinic.run(
        clinic.put(**{f"f{number}_gz": zipped(6000 // count) for number in range(count)}) + "/*.gz", values
    )
    assert (after["findings"], after["outcome"]["seconds"] < before["outcome"]["seconds"] / 1.5) == ([], True)


def test_a_long_map_is_cut(clinic):
    """It sleeps for twenty minutes in all."""
    source, values = clinic.put(a_txt=lines(1000)) + "/a.txt", {"trouble.line.ms": 900}
    finding = findings(clinic.run(source, values, timeout=1200))["tasks-too-long"]
    after = clinic.run(source, values, clinic.pasted(finding))
    assert after["outcome"]["map_tasks"]["longest_seconds"] < 330


def test_shadowed_options_are_moved(clinic):
    values = {settings.CHILD_OPTIONS: "-Xss2m", settings.MAP_OPTIONS: "-Xmx800m"}
    finding, _, _ = clinic.cure("settings-shadowed", clinic.put(a=lines(10)), values)
    assert finding["values"] == {settings.MAP_OPTIONS: "-Xmx800m -Xss2m"}


@pytest.mark.parametrize(
    "values", [{settings.SORT_MB: 3000}, {settings.SORT_MB: "100m"}, {settings.SHUFFLE_SEGMENT_SHARE: 0.9}]
)
def test_a_value_that_fails_every_task_is_said_before_launch_and_corrected(gateway, jar, values):
    local = Clinic(gateway, jar)
    gateway.env["HADOOP_CLIENT_OPTS"] += " -Xmx512m"
    source = local.put(a=lines(10))
    assert "failed, since mapreduce." in findings(local.run(source, values))["failed-run"]["evidence"]
    assert "mradvisor: this job cannot succeed" in local.done.stderr
    _, before, _ = local.cure("settings-out-of-range", source, values)
    assert before["state"] == "FAILED"


def test_a_dead_setting_and_an_ignored_option_go_as_advised(gateway, jar):
    local = Clinic(gateway, jar)
    words = local.words(local.put(a=lines(10)), {"mapreduce.job.jvm.numtasks": 9})
    assert findings(local.examine([*words, "-Dapp.size=1"])).keys() == {"settings-dead", "options-ignored"}
    assert not local.run(words[-2], {"app.size": 1})["findings"]


def test_a_large_cache_is_named_on_hdfs(clinic):
    source, stored = clinic.put(a=lines(10)), clinic.put(table=bytes(260 << 20))
    on_gateway = clinic.gateway.folder / stored[1:] / "table"
    assert "large-cache" in findings(clinic.run(source, {}, ["-files", on_gateway]))
    assert "large-cache" not in findings(clinic.run(source, {}, ["-files", f"hdfs://{stored}/table"]))


def test_a_shuffle_over_slow_links_is_compressed(tmp_path, cache, jar):
    layout = Layout(workers=(Worker(2048, cpu_share=1), Worker(2048, cpu_share=1), Worker(2048, 1)), link_mbit=5)
    with running_bed(tmp_path / "bed", layout) as bed:
        clinic = Clinic(BedGateway(bed, tmp_path, cache), jar)
        source = clinic.put(a=lines(1000), b=lines(1000), c=lines(1000))
        values = {"trouble.padding": 200, "trouble.copies": 100, settings.MAP_MB: 2048, settings.SLOW_START: 1}
        _, before, after = clinic.cure("slow-shuffle", source, values)
    assert after["seconds"] < before["seconds"]


def test_a_hot_key_in_the_last_file_shows_in_a_dry_run(gateway, streaming):
    files = {f"f{number}": "".join(f"{number}-{line}\n" for line in range(20_000)) for number in range(7)}
    source = Clinic(gateway, None).put(**files, f7="hot\n" * 20_000)
    gateway.configure("")
    job = gateway.advise(streaming, "-mapper", "cat", "-reducer", "uniq -c", "-input", source, "-output", "out")
    assert job["probe"]["hottest_key_share"] > 0.1
