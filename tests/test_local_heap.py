"""In local mode: when buffers and reduce threads get room in the driver's heap, and that real jobs then pass."""

import pytest
from msgspec.structs import replace

from benchmarks import workloads
from mradvisor.decide.plan import decide
from mradvisor.model import settings
from mradvisor.model.past import Pin
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape
from tests.harness import changed, site_xml
from tests.records import LOCAL, REFERENCES, cluster, job, refusing, situation, values

FOLDING = Proof(folds_values=True)
GROWS = Objection(why=Why.MAPPER_STATE, detail="")
TWO = {settings.REDUCERS: "2"}


def planned(shape, input_bytes=10**9, free_mb=6000, user=None, profile=(), neighbour=False, **fields):
    """A sort with even keys, which shuffles all of its input."""
    measured = replace(
        REFERENCES["terasort"].profile, **{"reducer_held_mb": 1, "hottest_key_share": 0.001} | dict(profile)
    )
    return decide(
        situation(
            job=replace(job(input_bytes, site=LOCAL, user=user), has_neighbour=neighbour),
            cluster=cluster(framework="local", node_mb=free_mb),
            profile=measured,
            pin=shape and Pin(run="r", shape=shape),
            **fields,
        )
    )


def test_the_search_keeps_a_gigabyte_in_a_default_heap_and_reduces_it_on_both_cores():
    shape = planned(None, user=TWO).shape
    assert (shape.shuffle_in_memory, shape.threads, shape.reduce_threads) == (True, 2, 2)


@pytest.mark.parametrize(
    ("fields", "is_kept"),
    [
        ({}, True),
        ({"free_mb": 2000}, False),
        ({"neighbour": True}, False),
        ({"proof": refusing("order")}, False),
        ({"proof": refusing("rerun")}, False),
        ({"profile": {"reducer_held_mb": None}}, False),
        ({"profile": {"reducer_held_mb": 2000}}, False),
        ({"profile": {"hottest_key_share": 0.4}}, False),
        ({"profile": {"hottest_key_share": 0.4}, "proof": FOLDING}, True),
        ({"profile": {"hottest_key_share": 0}}, False),
        ({"user": {"mapreduce.job.output.group.comparator.class": "a.B"}}, False),
    ],
    ids=str,
)
def test_a_shuffle_is_kept_only_beside_all_that_the_reducer_may_hold(fields, is_kept):
    assert planned(Shape(shuffle_in_memory=True), **fields).shape.shuffle_in_memory == is_kept


@pytest.mark.parametrize(
    ("fields", "sort_mb"),
    [
        ({}, 400),
        ({"free_mb": 700}, None),
        ({"neighbour": True}, None),
        ({"proof": Proof(growth=GROWS)}, None),
        ({"profile": {"held_mb": 2700}}, None),
        ({"user": {"mapreduce.job.combine.class": "a.B"}}, None),
        ({"user": {"mapreduce.job.combine.class": "a.B"}, "proof": FOLDING}, 400),
    ],
    ids=str,
)
def test_a_sort_buffer_grows_only_beside_a_mapper_whose_memory_is_bounded(fields, sort_mb):
    assert planned(Shape(sort_mb=400), **fields).shape.sort_mb == sort_mb


def test_reduce_threads_share_one_shuffles_room_or_else_need_room_for_all_of_their_input():
    def plan(input_bytes, proof):
        return planned(Shape(reduce_threads=2), input_bytes, user=TWO, proof=proof)

    assert int(values(plan(10**11, FOLDING))[settings.SHUFFLE_BYTES]) == 1500 * MB
    unordered = replace(refusing("order"), folds_values=True)
    assert values(plan(10**9, unordered)).keys() == {settings.LOCAL_REDUCE_THREADS}
    assert not plan(10**10, unordered).shape.reduce_threads


@pytest.mark.matrix
def test_a_real_job_keeps_its_shuffle_in_a_small_heap_and_writes_the_same_bytes(gateway, hadoop, tmp_path):
    (gateway.conf / "core-site.xml").write_text(site_xml({"hadoop.tmp.dir": tmp_path / "hadoop-tmp"}))
    gateway.env["HADOOP_CLIENT_OPTS"] = "-Xmx900m"
    [ran] = gateway.compare(*workloads.prepare("exim", hadoop, tmp_path, 150).command("OUT"))
    assert changed(ran)[settings.SHUFFLE_KEPT_SHARE] == "1.0"
    counters = ran["outcome"]["counters"]
    assert counters["SPILLED_RECORDS"] == counters["MAP_OUTPUT_RECORDS"]
