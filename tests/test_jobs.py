"""Well-behaved jobs on real Hadoop in local mode: the same results as `hadoop jar`, with all their tuning."""

import re
import shutil
import sys
from xml.etree import ElementTree

import pytest

from benchmarks import inputs, library
from benchmarks.workloads import JOBS
from tests.harness import MIN_SPLIT, THREADS, changed, held_back, left_alone, our_lines


def test_wordcount_goes_through_every_stage_and_is_probed_once(gateway, examples, text):
    [job] = gateway.compare(examples, "wordcount", text, "OUT")
    assert [each["repeats"] for each in job["probe"]["sets"]] == [10] * 4
    assert all(each["digest"] and max(each["series"]["mean"]) > 20 for each in job["probe"]["sets"])
    assert job["match"]["reference"] == "wordcount"
    assert 0 < job["spill"]["interfered_share_in_probe"] <= 1
    assert MIN_SPLIT in changed(job)
    assert (THREADS in changed(job)) == (job["maps"] > 1)  # On a quick machine one map is enough for so little.
    assert not held_back(job)
    assert all(re.search(r"\d", change["reason"]) for change in job["settings"])

    rendered = {
        each.findtext("name"): each.findtext("value") for each in ElementTree.parse(job["rendered_file"]).getroot()
    }
    assert rendered == changed(job)
    assert job["maps_before"] == 8
    assert f"number of splits:{job['maps']}\n" in gateway.last.stderr
    assert job["outcome"]["maps"] == job["maps"] < 8
    assert job["outcome"]["state"] == "SUCCEEDED"
    assert job["outcome"]["counters"]["MAP_INPUT_RECORDS"] == text.read_bytes().count(b"\n")

    dated = shutil.copy(text, gateway.folder / "2027-01-02.txt")
    gateway.ours("jar", shutil.copy(examples, gateway.folder), "wordcount", dated, "again")
    [again] = gateway.report()
    assert not again["probe"]["ran"]
    assert again["probe"]["sets"] == job["probe"]["sets"]
    assert MIN_SPLIT in changed(again)


@pytest.mark.matrix
def test_teragen_terasort_and_teravalidate(gateway, examples):
    gateway.compare(examples, "teragen", "30000", "OUT")
    gateway.plain("jar", examples, "teragen", "30000", "rows")
    # TeraSort prints how long its steps took.
    [job] = gateway.compare(examples, "terasort", "-Dmapreduce.job.reduces=3", "rows", "OUT", stdout=False)
    assert library.ALL[job["match"]["reference"]].kind == library.ALL["terasort"].kind
    # Rows with equal keys would come out in another order, and its reader and writer are its own.
    assert job["proof"]["refusals"].keys() == {"order", "splits", "ranges"}
    assert THREADS not in left_alone(job)
    gateway.plain("jar", examples, "teravalidate", max(gateway.folder.glob("*-out?")), "verdict")
    assert re.fullmatch(r"checksum\t\w+\n", (gateway.folder / "verdict/part-r-00000").read_text())


def test_splits_that_name_no_real_file(gateway, examples):
    sizes = "-Dmapreduce.randomtextwriter.totalbytes=2000", "-Dmapreduce.randomtextwriter.bytespermap=1000"
    gateway.ours("jar", examples, "randomtextwriter", *sizes, "out")
    plain = gateway.plain("jar", examples, "randomtextwriter", *sizes, "plain")
    assert f"number of splits:{gateway.report()[0]['outcome']['maps']}\n" in plain.stderr


@pytest.mark.matrix
def test_each_job_of_grep_is_tuned(gateway, examples, text):
    search, sort = gateway.compare(examples, "grep", text, "OUT", "a[a-z]b")
    assert search["probe"]["ran"]
    assert sort["probe"]["ran"]
    assert not held_back(search)
    assert MIN_SPLIT in changed(search)


@pytest.mark.matrix
def test_pi(gateway, examples):
    def estimate(done):
        return re.sub(r"Finished in \S+", "", done.stdout)

    tuned = gateway.ours("--probe", "always", "jar", examples, "pi", "4", "1000")
    assert estimate(tuned) == estimate(gateway.plain("jar", examples, "pi", "4", "1000"))
    assert "Estimated value of Pi is 3.14" in tuned.stdout
    assert left_alone(gateway.report()[0])[THREADS] == "side-files"  # Its reducer writes a file of its own.


def test_an_old_api_job_with_no_tool_runner(gateway, jar, text):
    [job] = gateway.compare(jar, "OldApi", text, "OUT")
    assert not held_back(job)
    assert job["outcome"]["maps"] < job["maps_before"]


@pytest.mark.parametrize(
    "words",
    [["InHouse"], ["Parsed"], ["-Ddriver.chain=true", "Refilled"], ["-Dtable=stop.txt", "Lookup"], ["Filter"]],
    ids=["counter", "parser", "chain with a date format", "table", "selective filter"],
)
@pytest.mark.matrix
def test_an_ordinary_mapper_is_no_obstacle(gateway, jar, text, words):
    (gateway.folder / "stop.txt").write_bytes(text.read_bytes()[:5000])
    [job] = gateway.compare(jar, "Driver", *words, "Sum", "Sum", text, "OUT")
    assert not held_back(job)
    assert MIN_SPLIT in changed(job)


@pytest.mark.matrix
def test_secondary_sort(gateway, examples):
    (gateway.folder / "pairs").write_text("".join(f"{n * n % 997} {n * 7919 % 10007}\n" for n in range(200_000)))
    [job] = gateway.compare(examples, "secondarysort", "pairs", "OUT")
    assert not held_back(job)
    assert MIN_SPLIT in changed(job)


@pytest.mark.matrix
def test_the_iterations_of_k_means_share_a_probe(gateway, jar):
    inputs.points(gateway.folder, 2_000_000, seed=1)
    jobs = gateway.compare(jar, "KMeans", "-Dkmeans.iterations=3", "points", "OUT")
    assert [job["probe"]["ran"] for job in jobs] == [True, False, False]
    # A key's first point sets the length of its sums, so order matters on ragged input.
    assert all(THREADS in changed(job) and held_back(job) == {"order-matters"} for job in jobs)


@pytest.mark.matrix
def test_a_streaming_job_is_opaque_until_its_owner_speaks(gateway, streaming, text):
    mapper = gateway.folder / "shipped.py"
    # The proof does not follow `exec`.
    mapper.write_text(f"exec({(JOBS / 'first_words.py').read_text()!r})\n")
    python = f"{sys.executable} -S"
    words = [
        *("-files", f"{mapper}#mapper.py,{JOBS / 'count.py'}"),
        *("-mapper", f"{python} mapper.py", "-reducer", f"{python} count.py", "-input", text, "-output", "OUT"),
    ]
    [job] = gateway.compare(streaming, *words)
    assert [each["repeats"] for each in job["probe"]["sets"]] == [10] * 4
    assert left_alone(job)[MIN_SPLIT] == left_alone(job)[THREADS] == "opaque"

    [declared] = gateway.compare(streaming, "-Dmradvisor.stateless=true", *words)
    assert THREADS not in left_alone(declared)
    assert MIN_SPLIT in changed(declared)

    mapper.write_text(mapper.read_text() + "# edited\n")
    gateway.ours("jar", streaming, "-Dmradvisor.stateless=true", *words)
    assert gateway.report()[0]["fingerprint"] != declared["fingerprint"]


def test_a_quick_job_is_not_probed_and_says_so(gateway, examples, text):
    [job] = gateway.compare(examples, "wordcount", text, "OUT", probe="auto")
    assert job["probe"]["skipped"]["why"] == "too-quick"
    assert all(name.endswith("pollinterval") for name in changed(job))
    [line] = our_lines(gateway.last)
    assert "cannot repay a probe" in line
