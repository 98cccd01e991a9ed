"""The cost model against real runs that were recorded, and what a cluster, a job and a match teach it."""

import statistics

import pytest
from msgspec.structs import astuple, replace

from benchmarks import library
from benchmarks.calibration import accuracy, fit, matching, recorded, references
from mradvisor.decide import breakdown, calibrate, cost, jvm_cost, pacing, readings
from mradvisor.decide.constants import Constants, fitted
from mradvisor.decide.plan import decide
from mradvisor.model.match import Match
from mradvisor.model.pace import TIMED_STAGES, Pace
from tests import records

JOBS = accuracy.by_job()
RUNS = [run for runs in JOBS.values() for run in runs]


def errors(runs, constants=None, pace=None):
    def seconds(run):
        situation = run.situation(constants=constants or fitted())
        return cost.forecast(situation.at(pace or situation.pace), run.past.shape).seconds

    return sorted(abs(seconds(run) / run.seconds - 1) for run in runs)


def holds(found):
    return statistics.median(found) < 0.12 and found[len(found) * 9 // 10] < 0.25


def test_the_shipped_constants_explain_the_runs_on_four_workers():
    assert holds(errors(RUNS))


@pytest.mark.parametrize("where", [recorded.ONE_NODE, recorded.LOCAL_MODE])
def test_they_are_within_a_fifth_where_few_runs_were_recorded(where):
    assert statistics.median(errors([run for runs in accuracy.by_job(where).values() for run in runs])) < 0.2


@pytest.mark.parametrize(
    "pace", [Pace(master=2), Pace(start=2), Pace(map=2), Pace(sort=2), Pace(reduce=3), Pace(link=10), Pace(waits=8)]
)
def test_a_model_that_is_wrong_in_any_part_does_not(pace):
    assert not holds(errors(RUNS, pace=pace))


def test_jobs_that_no_fit_has_seen_are_predicted_within_15_percent():
    assert not {run.name for run in fit.to_fit()} & library.HELD_OUT.keys()
    assert accuracy.median_error(accuracy.first_runs(10, fitted(), list(library.HELD_OUT))) < 0.15


def test_ten_jobs_teach_a_cluster_that_is_unlike_the_constants():
    unlike = Constants()
    before, after = (accuracy.first_runs(count, unlike) for count in (0, 10))
    assert accuracy.median_error(after) < 0.75 * accuracy.median_error(before)
    assert all(found.plan.predicted_range[1] > 2 * found.plan.predicted_seconds for found in before)
    assert all(found.is_in_range for found in before)


def test_a_known_job_is_predicted_within_8_percent_on_twice_its_input():
    found = accuracy.doubled(fitted())
    assert len(found) >= 10
    assert accuracy.median_error(found) < 0.08
    assert not any(guess.plan.predicted_range for guess in found)


def test_a_breakdown_gives_the_prediction_again_at_another_pace():
    run, slower = JOBS["exim"][0], Pace(master=1.5, start=0.8, map=1.3, sort=1.2)
    stored = replace(run.past, breakdown=breakdown.of(run.situation(), run.past.shape))
    for pace in Pace(), slower:
        again = readings.row(stored, TIMED_STAGES, as_counted=False) @ [*astuple(pace), 1]
        assert again == pytest.approx(cost.forecast(run.situation().at(pace), run.past.shape).seconds, rel=0.03)


def as_if(run, pace):
    """Give the run as it would have gone at that pace, planned with no knowledge of it."""
    found = cost.forecast(run.situation().at(pace), run.past.shape)
    maps = replace(run.past.map_tasks, span_seconds=found.maps_seconds, cpu_seconds=found.map_cpu_seconds)
    reducers = run.past.reduce_tasks and replace(
        run.past.reduce_tasks, span_seconds=found.reducers_seconds, cpu_seconds=found.reduce_cpu_seconds
    )
    past = run.learnable(calibration=references.own_cluster(run))
    counts = {"map_records": past.breakdown.map_records, "shuffled_records": past.breakdown.shuffled_records}
    counts = {name: round(count) for name, count in counts.items()}
    return replace(past, seconds=found.seconds, waited_seconds=0, map_tasks=maps, reduce_tasks=reducers, **counts)


def test_slow_workers_are_told_from_a_slow_master_and_a_freak_run_does_not_count():
    real = Pace(master=0.7, map=2, sort=2, reduce=2)
    pasts = {name: [as_if(runs[0], real)] for name, runs in list(JOBS.items())[::2]}
    pasts["freak"] = [as_if(JOBS["exim"][0], Pace(master=15, map=15))]
    learned = calibrate.fit(pasts, RUNS[0].seen.cluster.mean_cores).pace
    assert (learned.master, learned.map, learned.sort) == pytest.approx((0.7, 2, 2), rel=0.2)
    assert learned.seek_ms == 0


def test_a_jobs_own_run_changes_which_plan_wins_and_not_only_its_time():
    run = next(run for run in RUNS if run.past.shape.quick_maps and run.start == "model")
    known = references.own_cluster(run)
    slow = [as_if(run, Pace(map=4, sort=4))]
    assert decide(run.situation(calibration=known, past=tuple(slow))).shape.quick_maps is False


def test_a_matchs_corrections_change_the_plan_and_its_time():
    run = JOBS["exim"][0]
    plain, corrected = (
        decide(run.situation(calibration=references.own_cluster(run), match=Match(corrections=pace)))
        for pace in (Pace(), Pace(map=4, sort=4))
    )
    assert corrected.predicted_seconds > 1.2 * plain.predicted_seconds
    assert corrected.shape != plain.shape


def test_seeing_the_workers_cores_does_not_count_their_slowness_twice():
    run = RUNS[0]
    guessed = replace(references.own_cluster(run), cores=1.0, pace=Pace(master=2, map=0.7, link=3))
    assert pacing.restated(guessed, 0.5, guessed.link_bytes_per_second) == Pace(master=1, start=0.5, link=3)
    assert pacing.restated(guessed, 1.0, 1e9) == Pace(master=2, map=0.7)


def test_the_shipped_references_are_what_the_recorded_runs_give():
    shipped = {reference.name: reference for reference in matching.shipped()}
    made = references.all_made(fitted())
    assert len(made) == len(shipped) >= 24
    for reference in made:
        stored = shipped[reference.name]
        assert astuple(stored.corrections) == pytest.approx(astuple(reference.corrections), abs=0.01)
        assert (stored.settings, len(stored.timings) > 1) == (reference.settings, True)


@pytest.mark.parametrize("name", JOBS)
def test_the_search_misses_no_recorded_plan_that_the_model_finds_much_faster(name):
    first = JOBS[name][0]
    situation = first.situation()
    shapes = [run.past.shape for run in JOBS[name] if run.size_mb == first.size_mb]
    fastest = min(cost.forecast(situation, shape).seconds for shape in shapes)
    assert cost.forecast(situation, decide(situation).shape).seconds < 1.15 * fastest


def test_recorded_runs_name_no_folder_of_the_machine_that_made_them():
    assert recorded.LOCAL_FOLDERS.sub("", "%2Fhome%2Fme%2Fpython+a.py /tmp/in/b") == "%2Fpython+a.py /b"
    assert not recorded.LOCAL_FOLDERS.search(recorded.RUNS.read_text() + recorded.PROFILES.read_text())


@pytest.mark.parametrize("cores", [1, 2, 16])
def test_with_the_shipped_constants_a_small_master_gets_the_quick_compiler_on_any_node(cores):
    planned = records.situation(cluster=records.cluster(nodes=4, cores_per_node=cores), constants=fitted())
    shape = decide(planned).shape
    assert shape.lean_master
    assert jvm_cost.master_seconds(planned, shape, quick=True) < jvm_cost.master_seconds(planned, shape, quick=False)


@pytest.mark.parametrize("constants", [fitted(), Constants(on_spare_core=0.9, quick_on_spare_core=0.1)])
@pytest.mark.parametrize("task", ["map", "reduce"])
def test_a_spare_core_shortens_a_tasks_start_and_the_quick_one_stays_the_shorter(constants, task):
    planned = records.situation(cluster=records.cluster(nodes=1, cores_per_node=2), constants=constants)
    chosen = decide(planned).shape

    def start_seconds(*, quick, running):
        shape = replace(chosen, quick_maps=quick, quick_reducers=quick)
        return jvm_cost.TaskJvm(planned, shape, task, running).start_seconds

    assert start_seconds(quick=True, running=1) < start_seconds(quick=False, running=1)
    assert start_seconds(quick=False, running=1) < start_seconds(quick=False, running=2)
