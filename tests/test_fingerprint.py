import zipfile

import pytest
from msgspec.structs import replace

from mradvisor.probe.fingerprint import fingerprint
from tests.records import job


def identity(user, remote=b"", **fields):
    return fingerprint(replace(job(user=user), **fields), lambda uri: remote)


@pytest.mark.parametrize(
    ("key", "one", "other", "same"),
    [
        ("report.for", "2027-01-02", "2027-01-03", True),
        ("lookup", "hdfs://nn/tables/a", "hdfs://nn/tables/b", True),
        ("kmeans.iteration", "1", "2", True),
        ("mapreduce.task.io.sort.mb", "8", "400", True),
        ("db.password", "a", "b", True),
        ("limit", "0", "5000", False),
        ("run.mode", "sum", "first", False),
        ("iteration.kind", "sum", "first", False),
        ("tokenizer.pattern", " ", ",", False),
    ],
)
def test_only_settings_that_shape_the_work_count(key, one, other, same):
    assert (identity({key: one}) == identity({key: other})) is same


def test_a_jars_classes_count_and_its_timestamps_do_not(tmp_path):
    def of_jar(code, year):
        with zipfile.ZipFile(tmp_path / "app.jar", "w") as jar:
            jar.writestr(zipfile.ZipInfo("Main.class", (year, 1, 1, 0, 0, 0)), code)
            jar.writestr("META-INF/MANIFEST.MF", f"Built: {year}")
        return identity({}, code_urls=((tmp_path / "app.jar").as_uri(),))

    assert of_jar("code", 2020) == of_jar("code", 2027) != of_jar("edited", 2027)


@pytest.mark.parametrize(("name", "counts"), [("map.py", True), ("table.csv", False)])
def test_a_script_on_hdfs_counts_and_cached_data_does_not(name, counts):
    user = {"tmpfiles": f"hdfs://nn/{name}", "stream.map.streamprocessor": "python+map.py+table.csv"}
    assert (identity(user, b"one") != identity(user, b"other")) is counts


def test_a_fingerprint_is_the_one_that_the_last_release_stored_with_or_without_the_word_for_order():
    user = {"limit": "5", "mradvisor.stateless": "true", "mradvisor.layout": "true", "app.round": "2", "table": "/a/b"}
    assert identity(user) == identity(user | {"mradvisor.reorder": "true"}) == "7d0beeeeab0a7ccf"
