"""What a job's format is given, what becomes of its splits, and which of them may be sampled."""

import re
import sys

import pytest

from tests.harness import our_lines, tree

KINDS = "combined", "old-combined", "tagged", "joined", "old-joined", "ClosedFormat", "unnamed"
# Stands in for the planner, which would not choose these ranges. RANGES is an expression over the job's `splits`.
WITH_RANGES = """
from msgspec.structs import replace
from mradvisor import __main__, pipeline
from mradvisor.model.plan import Range

def decide(situation, real=pipeline.decide):
    splits = situation.job.splits
    ranges = tuple(Range(split=number, start=start, length=length) for number, start, length in RANGES)
    return replace(real(situation), ranges=ranges, maps=len(ranges))

pipeline.decide = decide
__main__.main()
"""


def with_ranges(expression):
    return [sys.executable, "-P", "-c", WITH_RANGES.replace("RANGES", expression), "--probe", "never"]


@pytest.fixture
def inputs(gateway):
    for folder in "open", "secure":
        (gateway.folder / folder).mkdir()
        (gateway.folder / folder / 'a "b" é').write_text("key\tvalue\n")


def test_no_sample_holds_for_every_kind_of_split(gateway, jar, inputs):
    gateway.configure(f'no_sample = ["{gateway.folder}/secure"]')
    gateway.ours(
        "--probe",
        "never",
        "jar",
        jar,
        "SplitSources",
        "-Dmapreduce.task.io.sort.mb=1",
        ",".join(KINDS),
        "open,secure",
        "out",
    )
    kept_from = {job["name"] for job in gateway.report() if job["probe"]["skipped"]["why"] == "not-sampled"}
    assert kept_from == {f"{kind} secure" for kind in KINDS} | {"unnamed open"}
    assert len(gateway.report()) == 2 * len(KINDS)


def without_id(printed):
    asked, ran = re.findall(r"with id (job_local\d+_0001)", printed)
    assert asked == ran
    return printed.replace(asked, "ID")


def test_a_format_is_asked_once_with_hadoops_own_context_and_its_changes_count(gateway, jar, inputs, text):
    (gateway.folder / "secrets.json").write_text('{"filed": "four"}')
    options = "-Dmapreduce.job.credentials.json=secrets.json", "-Dsources.strict=true", "-files", "secrets.json"
    words = "jar", jar, "SplitSources", *options, "Curious", text
    plain, ours = gateway.plain(*words, "plain"), gateway.ours("--probe", "always", *words, "ours")
    assert without_id(ours.stdout) == without_id(plain.stdout)
    assert "staged true\ncached 1\nsecrets 3\n" in ours.stdout
    assert tree(gateway.folder / "ours") == tree(gateway.folder / "plain")
    assert (gateway.folder / "ours/0/part-r-00000").read_text().startswith("three\ttwo\n")
    assert gateway.report()[0]["probe"]["ran"]


@pytest.mark.parametrize("thrown", ["io.IOException", "lang.InterruptedException", "lang.OutOfMemoryError"])
def test_what_a_format_throws_is_thrown_once_and_as_it_is(gateway, jar, inputs, thrown):
    words = "jar", jar, "SplitSources", f"-Dsources.throw=java.{thrown}", "Curious", "open", "out"
    done = gateway.ours(*words, check=False)
    assert (done.returncode, without_id(done.stdout).count("asked"), our_lines(done)) == (1, 1, [])
    assert f'Exception in thread "main" java.{thrown}\n' in done.stderr


def test_a_lack_of_memory_while_the_job_is_described_leaves_it_to_run_untuned(gateway, jar, inputs):
    done = gateway.ours("jar", jar, "SplitSources", "Greedy", "open", "out")
    [line] = our_lines(done)
    assert re.search("not tuned: .*OutOfMemoryError", line)
    assert (gateway.folder / "out/0/_SUCCESS").exists()


@pytest.mark.matrix
def test_400000_splits_are_described_and_cut_anew_in_a_driver_of_256_mb(gateway, jar, inputs):
    """Hadoop checks its limit on maps just after it has written the splits, which spares us running them."""
    gateway.env["HADOOP_CLIENT_OPTS"] = "-Xmx256m"
    words = "jar", jar, "SplitSources", "-Dsources.count=400000", "-Dmapreduce.job.max.map=1", "Many", "open", "out"
    uneven = "[row for n in range(0, len(splits), 2) for row in [(n, 0, n + 1), (n, n + 1, (512 << 10) - n - 1)]]"
    done = gateway.run(*with_ranges(f"{uneven}[:-2] + [(len(splits) - 2, 0, 512 << 10)]"), *words, check=False)
    assert "The number of map tasks 399999 exceeded limit 1" in done.stderr, done.stderr[-3000:]
    assert "OutOfMemoryError" not in done.stderr


@pytest.mark.parametrize(
    "ranges",
    [
        pytest.param("[(0, 0, 4), (0, 5, 5), (1, 0, 10)]", id="a gap"),
        pytest.param("[(0, 0, 10), (0, 0, 10)]", id="one file for another"),
        pytest.param("[(0, 0, 4), (0, 4, 6), (0, 0, 5), (0, 5, 5)]", id="cut, one file for another"),
    ],
)
def test_ranges_that_do_not_cover_the_input_are_refused(gateway, jar, inputs, ranges):
    done = gateway.run(*with_ranges(ranges), "jar", jar, "Driver", "Plain", "Sum", "Sum", "open,secure", "out")
    assert "do not cover the same bytes" in our_lines(done)[-1]
    assert "number of splits:2" in done.stderr
