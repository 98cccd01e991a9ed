"""Prints stored runs in full: each job's plan, its predicted seconds and its timeline."""

import json

from benchmarks.results import table
from benchmarks.runs import Run
from benchmarks.timeline import Attempt, Timeline

MOST_ATTEMPTS = 40
# A column's heading, its counter, and the counter's units in one of the column's.
COUNTERS = (
    ("CPU s", "CPU_MILLISECONDS", 1000),
    ("GC s", "GC_TIME_MILLIS", 1000),
    ("read MB", "HDFS_BYTES_READ", 10**6),
    ("map output MB", "MAP_OUTPUT_MATERIALIZED_BYTES", 10**6),
    ("shuffled MB", "REDUCE_SHUFFLE_BYTES", 10**6),
    ("written MB", "HDFS_BYTES_WRITTEN", 10**6),
    ("M spilled records", "SPILLED_RECORDS", 10**6),
    ("memory MB", "PHYSICAL_MEMORY_BYTES", 1 << 20),
)


def show(run: Run) -> None:
    print(f"\n## {run.case}, {run.by}: {run.seconds:.1f} s{', FAILED' if run.failed else ''}")
    print(f"\nRun {run.id} of commit {run.commit}, on {run.where}.")
    if run.timelines:
        before = min(timeline.submitted for timeline in run.timelines)
        after = run.seconds - max(timeline.finished for timeline in run.timelines)
        probe = f", {run.probe_seconds:.1f} of them the probe's" if run.probe_seconds else ""
        print(f"Before the first submission {before:.1f} s{probe}. After the last job's end {after:.1f} s.")
    if run.said:
        print("", *(f"    {line}" for line in run.said), sep="\n")
    reports = {job["outcome"]["job_id"]: job for job in run.jobs}
    for timeline in run.timelines:
        print(f"\n### {timeline.job_id} {timeline.name} {timeline.state}".rstrip())
        if job := reports.get(timeline.job_id):
            _plan(job)
        _timeline(timeline)


def _plan(job: dict) -> None:
    phases = ", ".join(f"{name} {seconds:.1f}" for name, seconds in (job["phases"] or {}).items())
    print(f"\n- Shape: `{json.dumps(job['shape'])}`; {job['maps_before']} maps became {job['maps']}.")
    print(f"- Took {_number(job['outcome']['seconds'])} s. Predicted {_number(job['predicted_seconds'])}", end=" ")
    print(f"(the model alone {_number(job['model_seconds'])}, untuned {_number(job['predicted_seconds_untuned'])}).")
    print(f"- Predicted phases: {phases or 'none'}.")
    if left := [f"{one['name']} ({one['objection']['why']})" for one in job["left_alone"]]:
        print(f"- Left alone: {', '.join(left)}.")
    changes = ([change["name"], change["after"], _number(change["saves_seconds"])] for change in job["settings"])
    table("The plan.", ["Setting", "Value", "Predicted saving"], changes)


def _timeline(timeline: Timeline) -> None:
    steps = {
        "submitted": timeline.submitted,
        f"master's JVM up on {timeline.master_host}": timeline.master_started,
        "job begun": timeline.master_up,
        "finished": timeline.finished,
    }
    title = ", ".join(f"{step} {seconds:.1f}" for step, seconds in steps.items() if seconds is not None)
    attempts = sorted(timeline.attempts, key=lambda attempt: attempt.start)
    rows = list(map(_attempt, attempts))
    headers = ["Task", "Host", "Locality", "State", "Start", "Shuffled", "End", *(name for name, _, _ in COUNTERS)]
    if len(rows) > MOST_ATTEMPTS:
        rows[MOST_ATTEMPTS // 2 : -MOST_ATTEMPTS // 2] = [[f"{len(rows) - MOST_ATTEMPTS} more, in the run's file"]]
    table(f"Seconds since the command began: {title}{', in uber mode' if timeline.uber else ''}.", headers, rows)


def _attempt(attempt: Attempt) -> list[object]:
    times = map(_number, (attempt.start, attempt.shuffled, attempt.end))
    counts = [
        _number(attempt.counters[name] / unit) if name in attempt.counters else None for _, name, unit in COUNTERS
    ]
    locality = attempt.locality if attempt.is_map else None
    return [attempt.name, attempt.host or None, locality or None, attempt.state, *times, *counts]


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"
