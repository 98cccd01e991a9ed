"""Real jobs on twelve workers of unlike sizes, in three racks and two queues. It shows behaviour; nothing is timed."""

import time

import pytest

from benchmarks import inputs, venues
from benchmarks.cluster.layout import Layout, Queue, Worker
from tests.bed_gateway import BedGateway, running_bed

pytestmark = pytest.mark.matrix
SMALL_CONTAINER_MB = 1536
LAYOUT = Layout(
    workers=tuple(Worker((2048, 3072, 6144, 3072)[number % 4], rack=f"rack{number // 4}") for number in range(12)),
    queues=(Queue("default", 70), Queue("small", 30, most_percent=40, largest_container_mb=SMALL_CONTAINER_MB)),
    site={"dfs.blocksize": 4 << 20},
    limited=False,
)
# A name for each job, the maker and the MB of its input, and its words after the jar.
JOBS = {
    "blocks": (inputs.mainlog, 96, ["Exim"], []),
    "small-files": (inputs.files_of_100_kb, 6, ["Program"], ["Second.Grep"]),
    "file-names": (inputs.orders, 48, ["Join"], []),
}


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    with running_bed(tmp_path_factory.mktemp("bed"), LAYOUT) as running:
        yield running


def share_near_data(timeline):
    """Give the share of maps that ran on a host, or at least in a rack, that the master asked for."""
    maps = [attempt for attempt in timeline.attempts if attempt.is_map]
    return sum(attempt.locality in ("NODE_LOCAL", "RACK_LOCAL") for attempt in maps) / len(maps)


@pytest.mark.parametrize(
    ("name", "queue"), [("blocks", "default"), ("blocks", "small"), ("small-files", "default"), ("file-names", "small")]
)
def test_the_same_bytes_from_maps_near_their_data_with_no_rescue(twelve, tmp_path, cache, jar, name, queue):
    make, size_mb, main, arguments = JOBS[name]
    gateway, venue, source = BedGateway(twelve, tmp_path, cache), venues.on_bed(twelve), tmp_path / name
    gateway.configure("[workers]\nlink_mbit_per_second = 2")  # On quick links, maps may ask for no node.
    source.mkdir()
    make(source, size_mb * 10**6, 1)
    words = "jar", jar, *main, f"-Dmapreduce.job.queuename={queue}", *arguments, venue.put(source)
    gateway.plain(*words, "/plain")
    expected = venue.take_output("/plain")
    assert expected.lines

    for probe in "always", "auto":  # A first run, and then one that has learnt from it.
        began = time.time()
        done = gateway.ours("--probe", probe, *words, "/ours")
        assert venue.take_output("/ours") == expected
        venue.wait_until_idle()
        [job], [timeline] = gateway.report(), venue.timelines(began, done.stderr)
        outcome, cluster = job["outcome"], job["cluster"]
        assert (outcome["state"], outcome["rescue"], outcome["not_taken"]) == ("SUCCEEDED", None, [])
        assert "FAILED" not in {attempt.state for attempt in timeline.attempts}
        assert job["settings"]
        assert {(group["count"], group["memory_mb"]) for group in cluster["groups"]} == {
            (3, 2048),
            (6, 3072),
            (3, 6144),
        }
        assert cluster["racks"] == 3
        assert (cluster["container_max_mb"] == SMALL_CONTAINER_MB) == (queue == "small")
        if name == "small-files":
            assert timeline.uber or outcome["maps"] <= job["maps_before"] / 4
        if not timeline.uber:  # In uber mode every map is said to be local.
            # The scheduler gives up on a node that reports late. By chance alone the share would be a third.
            assert share_near_data(timeline) >= 0.7
            assert outcome["counters"].get("DATA_LOCAL_MAPS", 0) >= outcome["maps"] / 2
