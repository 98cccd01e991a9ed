"""Plans for jobs and clusters that cannot all be run here."""

from unittest import mock
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor import render
from mradvisor.decide import interference, worth
from mradvisor.decide.plan import decide
from mradvisor.model import settings
from mradvisor.model.job import Split
from mradvisor.model.match import Match
from mradvisor.model.outcome import Tasks
from mradvisor.model.past import Pin
from mradvisor.model.plan import Change
from mradvisor.model.policy import Policy
from mradvisor.model.proof import Proof, Word
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.reference import ScaledSettings
from mradvisor.model.risk import Kind, Reach
from mradvisor.model.shape import UNTUNED, Shape
from tests.records import (
    BLOCK_BYTES,
    LOCAL,
    REFERENCES,
    cluster,
    job,
    kinds,
    past,
    refusing,
    situation,
    values,
)


def test_a_reader_of_the_jobs_own_is_given_only_cuts_that_hadoop_made():
    own = job(user={"mapreduce.job.inputformat.class": "com.example.Records"})
    assert [each.start for each in decide(situation(job=own)).ranges] == [0, 4 * BLOCK_BYTES]
    assert [each.start for each in decide(situation()).ranges] == [0, 5 * 10**8]


def test_one_block_of_slow_work_is_cut_for_the_cores():
    plan = decide(situation(job=job(BLOCK_BYTES), cluster=cluster(cores_per_node=8, node_mb=32768)))
    assert plan.maps > 1
    assert int(values(plan)[settings.MAX_SPLIT]) < BLOCK_BYTES


def test_in_local_mode_one_split_is_cut_and_given_threads():
    local = job(20 * 10**6, site={"mapreduce.framework.name": "local"})
    plan = decide(situation(job=local, cluster=cluster(framework="local", node_mb=4000)))
    assert (plan.maps, plan.shape.threads) == (2, 2)


def test_a_spinning_disk_changes_the_plan_and_flash_does_not():
    def plan(seek_ms):
        crowded = cluster(nodes=4, cores_per_node=16, node_mb=65536, seek_ms=seek_ms)
        return decide(situation("terasort", job=job(10**11, block_bytes=1 << 30), cluster=crowded))

    with mock.patch.object(interference, "DIRTY_SHARE", 1e9):
        without_the_model = plan(12.5)
    assert plan(0).shape == without_the_model.shape != plan(12.5).shape
    assert plan(12.5).spill.penalty_seconds > plan(0).spill.penalty_seconds == 0


@given(kinds, st.sampled_from([10**7, 10**9]), st.sampled_from(sorted(settings.TUNABLE)))
def test_a_setting_that_is_chosen_final_forbidden_or_read_by_the_job_stays(kind, input_bytes, name):
    value = {name: "false" if name == settings.UBER else "-server" if name.endswith("opts") else "1024"}
    for fields in (
        {"job": job(input_bytes, user=value)},
        {"job": job(input_bytes, site=value, final=[name])},
        {"job": job(input_bytes), "policy": Policy(forbid=frozenset([name]))},
        {"job": job(input_bytes), "proof": Proof(settings_read=(name,))},
    ):
        assert name not in values(decide(situation(kind, **fields)))


def test_a_gigabyte_on_two_cores_is_two_maps_with_a_buffer_that_is_neither_largest_nor_smallest():
    plan = decide(situation())
    assert plan.maps == 2
    assert 4 < int(values(plan)[settings.SORT_MB]) < 100
    assert 0 < plan.spill.interfered_share < plan.spill.interfered_share_before


def test_a_small_file_beside_a_large_one_does_not_leave_a_reducer_waiting():
    assert settings.SLOW_START not in values(decide(situation("join")))
    uneven = replace(job(), splits=(*job().splits, Split(path="/small", start=0, length=10**7, cuttable=True)))
    assert decide(situation("join", job=uneven)).maps == 2
    plan = decide(situation("join", job=uneven, proof=refusing("files", "turns")))
    assert (plan.maps, values(plan)[settings.SLOW_START]) == (3, "1.0")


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


def test_the_sites_own_compiler_thresholds_stay():
    assert "-XX:Tier4" in values(decide(situation()))[settings.MAP_OPTIONS]
    chosen = values(decide(situation(job=job(site={settings.MAP_OPTIONS: "-XX:Tier4CompileThreshold=100"}))))
    assert "UseSerialGC" in chosen[settings.MAP_OPTIONS]
    assert chosen[settings.MAP_OPTIONS].count("-XX:Tier") == 1


@given(st.integers(1, 5000), st.integers(0, 12))
def test_a_file_is_closed_sooner_and_waited_for_no_less(delay_ms, retries):
    own = {settings.CLOSE_DELAY: str(delay_ms), settings.CLOSE_RETRIES: str(retries)}
    after = own | values(decide(situation(job=job(site=own), profile=None, past=(past("SUCCEEDED"),))))
    assert int(after[settings.CLOSE_DELAY]) == min(25, delay_ms)
    waits = [int(each[settings.CLOSE_DELAY]) * (2 ** int(each[settings.CLOSE_RETRIES]) - 1) for each in (own, after)]
    assert waits == sorted(waits)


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


def test_without_a_profile_a_job_is_tuned_from_its_full_runs_as_far_as_its_proof_goes():
    assert values(decide(situation(profile=None))).keys() == {settings.PROGRESS_POLL, settings.COMPLETION_POLL}
    short = Tasks(count=8, median_seconds=4, longest_seconds=4, total_seconds=32)
    seen = past("SUCCEEDED", Reach.POLLING, map_records=1000, map_bytes=9000, shuffled_records=1000, map_tasks=short)
    known = decide(situation(profile=None, past=(seen,)))
    assert known.predicted_seconds < known.predicted_seconds_untuned
    assert known.maps < 8
    unproved = decide(situation(profile=None, past=(seen,), proof=refusing("order", "uber")))
    assert Kind.RESHAPING not in {change.kind for change in unproved.settings}
    assert "TieredStopAtLevel" in values(unproved)[settings.MAP_OPTIONS]


def test_a_change_needs_the_proof_and_no_objection_from_the_sample():
    seen = replace(REFERENCES["wordcount"].profile, objections={"order": Objection(why=Why.ORDER_MATTERS, detail="")})
    reorder = Policy(words=frozenset([Word.REORDER]))
    for against in {"proof": refusing("order")}, {"profile": seen}:
        shape = decide(situation(**against)).shape
        assert (shape.maps, shape.sort_mb) == (None, None)
        assert decide(situation(**against, policy=reorder)).shape == decide(situation()).shape
    shape = decide(situation(proof=refusing("splits", "turns"), policy=reorder)).shape
    assert shape.sort_mb
    assert not shape.maps


def test_uber_mode_and_threads_ask_for_their_own_proofs():
    local = {"job": job(site=LOCAL), "cluster": cluster(framework="local", node_mb=4000)}
    for aspect in "uber", "threads":
        assert decide(situation(job=job(10**7), proof=refusing(aspect))).shape.uber == (aspect != "uber")
        assert bool(decide(situation(**local, proof=refusing(aspect))).shape.threads) == (aspect != "threads")


def test_a_plan_that_proved_slower_is_dropped():
    shape = decide(situation()).shape
    untuned = past("SUCCEEDED", Reach.NOTHING, seconds=60.0, shape=UNTUNED)

    def after(*runs):
        return decide(situation(past=(*(past("SUCCEEDED", shape=shape, **each) for each in runs), untuned)))

    dropped = after({"seconds": 90.0}, {"seconds": 80.0})
    assert (dropped.untuned.why, dropped.reach) == ("slower-before", Reach.POLLING)
    for excused in (
        [{"seconds": 90.0}],
        [{"seconds": 90.0}, {"seconds": 65.0}],
        [{"seconds": 90.0}, {"seconds": 90.0, "disturbed": True}],
        [{"seconds": 90.0, "input_bytes": 18 * 10**8}] * 2,
    ):
        assert after(*excused).shape == shape


def test_a_plan_that_is_never_as_quick_as_promised_gets_one_untuned_run_to_be_judged_by():
    slow = (past("SUCCEEDED", seconds=900.0, shape=decide(situation()).shape),) * 5
    assert decide(situation(past=slow[1:])).untuned is None
    control = decide(situation(past=slow))
    assert control.untuned.why == "control-run"
    judged = (past("SUCCEEDED", control.reach, seconds=1500.0, shape=control.shape), *slow)
    assert decide(situation(past=judged)).shape == slow[0].shape


def test_a_pinned_plan_is_used_only_as_far_as_it_is_safe():
    pin = Pin(run="r", shape=Shape(sort_mb=48, maps=4))
    assert decide(situation(pin=pin)).shape == pin.shape
    writes_files = {"splits": Objection(why=Why.SIDE_FILES, detail="")}
    profile = replace(REFERENCES["wordcount"].profile, objections=writes_files)
    assert decide(situation(pin=pin, profile=profile)).shape == Shape(sort_mb=48)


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
    assert worth.too_quick(job(10**8), local, ())
    assert not worth.too_quick(job(10**8), local, (past("SUCCEEDED", seconds=17.0),))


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
    change = Change(name="n", before=None, after="", reason="a < b", kind=Kind.NEUTRAL)
    value = '</value><x y="1">&${z} {{ 1 }}'
    assert (
        ElementTree.fromstring(render.site_xml([replace(change, after=value)], "r")).findtext("property/value") == value
    )
