"""Key ranges in local mode: several reducers, and plain Hadoop's one file."""

import pytest

from mradvisor.model import settings
from tests import ranged
from tests.harness import changed, left_alone, our_lines, site_xml

matrix = pytest.mark.matrix
LAZY = "-Dranged.lazy=true"
FIRST_ALGORITHM = "-Dmapreduce.fileoutputcommitter.algorithm.version=1"
BACKWARDS = "-Dmapreduce.job.output.key.comparator.class=Ranged$Backwards"


@pytest.fixture
def lines(gateway):
    """Three blocks, in order, so that the start of a split says little of the others."""
    (gateway.folder / "lines").write_text(ranged.sorted_lines())
    return "lines"


def everything(folder):
    return {file.name: (file.stat().st_mode, file.read_bytes()) for file in folder.iterdir()}


def same_as_plain(gateway, words, launcher=None):
    """Compare stdout and all that the folder holds, with modes and checksum files. Give the report."""
    plain = gateway.plain("jar", *words, "plain")
    gateway.last = gateway.run(*(launcher or ranged.command()), "jar", *words, "ours")
    assert gateway.last.stdout == plain.stdout
    assert everything(gateway.folder / "ours") == everything(gateway.folder / "plain")
    [job] = gateway.report()
    assert (job["outcome"]["state"], *job["outcome"]["not_taken"]) == ("SUCCEEDED",), our_lines(gateway.last)
    return job


def reducers_run(gateway):
    return gateway.last.stderr.count("Finishing task: attempt_local") - gateway.last.stderr.count("Processing split")


def test_a_known_job_gets_even_ranges_of_sorted_input_and_keeps_no_key(gateway, jar, lines):
    job = same_as_plain(gateway, [jar, "Ranged", "new", "All", lines])
    assert changed(job).get(settings.REDUCERS) == "3", job["left_alone"]
    assert reducers_run(gateway) == 3
    assert not job["probe"]["ran"]
    kept = [file for folder in (gateway.data, gateway.scratch) for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in kept if ranged.SECRET.encode() in file.read_bytes()]
    assert ranged.SECRET not in gateway.last.stderr


@matrix
@pytest.mark.parametrize(
    "words",
    [
        ["old", "All"],
        [FIRST_ALGORITHM, "old", "All"],
        [FIRST_ALGORITHM, "-Dmapreduce.output.basename=.a b", BACKWARDS, "new", "All"],
        ["new", "None"],
        [LAZY, "new", "None"],
        [LAZY, "new", "Last"],
    ],
    ids=" ".join,
)
def test_the_folder_is_plain_hadoops(gateway, jar, lines, words):
    job = same_as_plain(gateway, [jar, "Ranged", *words, lines])
    assert reducers_run(gateway) == 3, job["left_alone"]


@matrix
def test_a_job_with_its_own_format_and_an_idle_partitioner_gets_ranges(gateway, jar, lines):
    own = "-Dmapreduce.job.outputformat.class=Ranged$Packed", f"-D{settings.PARTITIONER}=Reduces$OnlyOne"
    job = same_as_plain(gateway, [jar, "Ranged", *own, "new", "All", lines])
    assert reducers_run(gateway) == 3, job["left_alone"]


@matrix
def test_a_first_run_takes_its_keys_from_its_probe(gateway, jar, lines):
    job = same_as_plain(gateway, [jar, "Ranged", "new", "All", lines], [*ranged.command("new"), "--probe=always"])
    assert job["probe"]["ran"]
    assert reducers_run(gateway) == 3, job["left_alone"]


@matrix
def test_the_trial_refuses_a_reducer_that_its_owner_wrongly_calls_stateless(gateway, jar, text):
    words = jar, "Driver", f"-D{settings.STATELESS}=true", f"-D{settings.REORDER}=true", "Plain", "-", "Top", text
    job = same_as_plain(gateway, words, [*ranged.command("new"), "--probe=always"])
    assert reducers_run(gateway) == 1
    assert settings.PARTITIONER in left_alone(job)


@matrix
@pytest.mark.parametrize(("keys", "reducers"), [(1, 1), (2, 2)])
def test_few_keys_make_fewer_ranges(gateway, jar, keys, reducers):
    (gateway.folder / "few").write_text("".join(f"{number % keys}\n" for number in range(5000)))
    job = same_as_plain(gateway, [jar, "Ranged", "new", "All", "few"])
    assert reducers_run(gateway) == int(changed(job).get(settings.REDUCERS, 1)) == reducers


@matrix
def test_no_sample_no_ranges(gateway, jar, lines):
    job = same_as_plain(gateway, [jar, "Ranged", "new", "All", lines], [*ranged.command(), "--probe=never"])
    assert (reducers_run(gateway), left_alone(job)[settings.PARTITIONER]) == (1, "probe-off")


@matrix
def test_a_reducer_that_fails_leaves_no_part(gateway, jar, lines):
    words = jar, "Ranged", "new", "Broken", lines, "OUT"
    expected = gateway.outcome([gateway.hadoop], words)
    assert gateway.outcome(ranged.command("unproved"), words) == expected == (1, expected[1], {})
    assert changed(gateway.report()[0])[settings.REDUCERS] == "3"


@matrix
def test_a_driver_that_counts_its_tasks_keeps_its_reducer(gateway, jar, lines):
    job = same_as_plain(gateway, [jar, "Tally", "wait", lines])
    assert reducers_run(gateway) == 1
    assert settings.PARTITIONER in left_alone(job)


@matrix
def test_a_large_job_gets_ranges_with_default_settings(gateway, jar):
    gateway.env["HADOOP_CLIENT_OPTS"] = "-Xmx2g"
    (gateway.conf / "core-site.xml").write_text(site_xml({"hadoop.tmp.dir": gateway.folder / "hadoop-tmp"}))
    count = 10_000_000
    with (gateway.folder / "large").open("w") as large:
        large.writelines(f"{number * 6_180_341 % count:08}\n" for number in range(count))
    words = jar, "Ranged", "new", "All", "large", "out"
    gateway.advise(*words)  # A dry run's probe has more time than a launch's.
    gateway.last = gateway.ours("jar", *words)
    assert reducers_run(gateway) > 1, gateway.report()[0]["left_alone"]
    with (gateway.folder / "out/part-r-00000").open() as counts:
        assert all(line == f"{number:08}\t1\n" for number, line in zip(range(count), counts, strict=True))
