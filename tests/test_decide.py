"""Plans for jobs and clusters that cannot all be run here."""

import itertools
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor import render
from mradvisor.decide import worth
from mradvisor.decide.plan import decide
from mradvisor.model import settings
from mradvisor.model.advice import Change, Match, Past, Reach
from mradvisor.model.job import heap_mb
from mradvisor.model.policy import Policy
from mradvisor.model.reference import ScaledSettings
from tests.records import REFERENCES, cluster, job, situation

kinds = st.sampled_from(sorted(REFERENCES))
sizes = st.integers(6, 11).flatmap(lambda digits: st.integers(10**digits, 3 * 10**digits))
clusters = st.builds(
    cluster,
    nodes=st.sampled_from([1, 2, 3, 11, 1000]),
    cores_per_node=st.sampled_from([1, 2, 16]),
    node_mb=st.sampled_from([3072, 8192, 131072]),
    container_min_mb=st.sampled_from([128, 1024]),
    container_max_mb=st.sampled_from([2048, 3072]),
    spinning_disks=st.booleans(),
)


def values(plan):
    return {change.name: change.after for change in plan.settings}


def past(state, reach=Reach.JVM, **fields):
    usual = {"input_bytes": 10**9, "seconds": 60.0, "model_seconds": None, "retried": False, "scaled": ScaledSettings()}
    return Past(state=state, reach=reach, **usual | fields)


@given(kinds, sizes, clusters)
def test_every_plan_keeps_to_the_limits_and_covers_the_input(kind, input_bytes, where):
    submitted = job(input_bytes)
    plan = decide(situation(kind, job=submitted, cluster=where))
    chosen = values(plan)
    assert plan.predicted_seconds <= plan.predicted_seconds_untuned
    assert settings.REDUCERS not in chosen
    assert where.nodes <= 10 or settings.HEARTBEAT not in chosen
    assert int(chosen.get(settings.SORT_MB, 100)) <= submitted.heap_mb("map") / 2
    for container, options in (
        (settings.MASTER_MB, settings.MASTER_OPTIONS),
        (settings.REDUCE_MB, settings.REDUCE_OPTIONS),
    ):
        if container in chosen:
            assert heap_mb(chosen[options]) + 200 <= int(chosen[container]) <= where.container_max_mb
    if plan.groups:
        assert where.nodes <= 3
        assert sorted(itertools.chain(*plan.groups)) == list(range(len(submitted.splits)))
        for group in plan.groups:
            splits = [submitted.splits[number] for number in group]
            assert all(one.start + one.length == next_one.start for one, next_one in itertools.pairwise(splits))


@given(kinds, st.sampled_from([10**7, 10**9]), st.sampled_from(sorted(settings.TUNABLE)))
def test_a_setting_that_is_chosen_final_or_forbidden_stays(kind, input_bytes, name):
    value = {name: "false" if name == settings.UBER else "-server" if name.endswith("opts") else "1024"}
    for fields in (
        {"job": job(input_bytes, user=value)},
        {"job": job(input_bytes, site=value, final=[name])},
        {"job": job(input_bytes), "policy": Policy(forbid=frozenset([name]))},
    ):
        assert name not in values(decide(situation(kind, **fields)))


def test_a_gigabyte_on_two_cores_is_two_maps_with_a_buffer_that_is_neither_largest_nor_smallest():
    plan = decide(situation())
    assert plan.maps == 2
    assert 4 < int(values(plan)[settings.SORT_MB]) < 100
    assert 0 < plan.spill.interfered_share < plan.spill.interfered_share_before


def test_bounds_hold():
    plan = decide(situation(policy=Policy(bounds={settings.SORT_MB: (48, 64)})))
    assert values(plan)[settings.SORT_MB] in ("48", "64")


def test_the_match_decides_where_the_model_can_hardly_tell():
    def sort_mb(records_per_spill):
        found = Match(reference="wordcount", settings=ScaledSettings(records_per_spill=records_per_spill))
        return values(decide(situation(match=found)))[settings.SORT_MB]

    assert sort_mb(750_000) != sort_mb(1_000_000)
    assert sort_mb(1_000) == values(decide(situation()))[settings.SORT_MB]


def test_more_reducers_are_advised_and_applied_only_on_somebodys_word():
    large = {"job": job(10**11), "cluster": cluster(nodes=20, cores_per_node=8, node_mb=65536)}
    [advised] = decide(situation("exim", **large)).advised
    assert advised.name == settings.REDUCERS
    assert (
        values(decide(situation("exim", **large, policy=Policy(allow_layout=True))))[settings.REDUCERS] == advised.after
    )


def test_a_small_scheduler_maximum_or_a_past_retry_rules_out_uber_mode():
    small = job(10**7)
    assert settings.UBER in values(decide(situation(job=small)))
    assert settings.UBER not in values(decide(situation(job=small, cluster=cluster(container_max_mb=2048))))
    assert settings.UBER not in values(decide(situation(job=small, past=(past("SUCCEEDED", retried=True),))))


def test_uber_mode_needs_the_master_to_have_the_tasks_environment():
    tasks = {"mapreduce.admin.user.env": "LD_LIBRARY_PATH=/opt/native"}
    master = {"yarn.app.mapreduce.am.env.LD_LIBRARY_PATH": "/opt/native"}
    assert settings.UBER not in values(decide(situation(job=job(10**7, site=tasks))))
    assert settings.UBER in values(decide(situation(job=job(10**7, site=tasks | master))))


def test_no_second_collector():
    assert settings.MAP_OPTIONS in values(decide(situation()))
    for key in "mapred.child.java.opts", "mapreduce.admin.map.child.java.opts":
        assert settings.MAP_OPTIONS not in values(decide(situation(job=job(site={key: "-XX:+UseG1GC"}))))


def test_in_local_mode_the_plan_fits_the_heap():
    local = job(site={"mapreduce.framework.name": "local"})
    for free_mb in 150, 1000:
        chosen = values(
            decide(
                situation("terasort", job=local, cluster=cluster(framework="local", cores_per_node=8, node_mb=free_mb))
            )
        )
        assert int(chosen.get(settings.LOCAL_THREADS, 1)) * int(chosen.get(settings.SORT_MB, 100)) <= max(
            100, free_mb / 2
        )


def test_without_a_profile_only_waits_change():
    assert values(decide(situation(profile=None))).keys() == {settings.PROGRESS_POLL, settings.COMPLETION_POLL}
    known = decide(situation(profile=None, past=(past("SUCCEEDED", Reach.POLLING),)))
    assert settings.HEARTBEAT in values(known)
    assert {change.kind for change in known.settings} == {settings.Kind.NEUTRAL}


def test_a_kill_is_not_held_against_a_plan_and_full_runs_correct_the_prediction():
    first = decide(situation())
    later = decide(situation(past=(past("KILLED"), past("SUCCEEDED", seconds=90.0, model_seconds=45.0))))
    assert values(later) == values(first)
    assert later.predicted_seconds == pytest.approx(2 * first.predicted_seconds, abs=0.2)


def test_a_quick_job_is_probed_once_its_repeats_would_pay():
    small, local = job(10**6), cluster(framework="local")
    nights = (past("SUCCEEDED", seconds=2.0),)
    assert worth.too_quick(small, local, nights)
    assert not worth.too_quick(small, local, nights * 10)
    assert not worth.too_quick(job(), local, ())


@pytest.mark.parametrize(
    ("site", "container", "heap"),
    [
        ({}, 1024, 820),
        ({"mapreduce.map.memory.mb": "0", "mapred.child.java.opts": "-Xmx1g -Xmx1677721600"}, 2000, 1600),
        (
            {"mapreduce.map.memory.mb": "-1", "mapred.child.java.opts": "-Xmx4g", "mapreduce.map.java.opts": ""},
            1024,
            820,
        ),
        ({"mapreduce.map.memory.mb": "4096", "mapreduce.map.java.opts": "-Xmx512M"}, 4096, 512),
    ],
)
def test_heap_and_container_follow_hadoops_rules(site, container, heap):
    assert (job(site=site).container_mb("map"), job(site=site).heap_mb("map")) == (container, heap)


def test_a_value_stays_text_in_the_rendered_file():
    change = Change(name="n", before=None, after="", reason="a < b", kind=settings.Kind.NEUTRAL)
    value = '</value><x y="1">&${z} {{ 1 }}'
    assert (
        ElementTree.fromstring(render.site_xml([replace(change, after=value)], "r")).findtext("property/value") == value
    )
