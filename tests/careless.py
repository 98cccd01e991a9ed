"""Runs mradvisor with a careless planner, since the real one is built never to plan a failure. All else is real.

$CARELESS is JSON: the `settings` to force, whether to `halve` each split, and whether the advisor `dies` at launch.
"""

import json
import os
import sys

from msgspec.structs import replace

from mradvisor import __main__, follower, pipeline
from mradvisor.model.plan import Change, Range
from mradvisor.model.risk import Kind, Reach


def spoil(wish):
    decide = pipeline.decide

    def carelessly(situation):
        plan = decide(situation)
        forced = [
            Change(name=name, before=None, after=str(value), reason="a test forces it", kind=Kind.RESHAPING)
            for name, value in wish["settings"].items()
        ]
        kept = [change for change in plan.settings if change.name not in wish["settings"]]
        plan = replace(plan, settings=(*kept, *forced), reach=Reach.JVM)
        if not wish.get("halve"):
            return plan
        halves = []
        for number, split in enumerate(situation.job.splits):
            half = split.length // 2
            halves.append(Range(split=number, start=split.start, length=half))
            halves.append(Range(split=number, start=split.start + half, length=split.length - half))
        return replace(plan, ranges=tuple(halves), maps=len(halves))

    pipeline.decide = carelessly
    if wish.get("dies"):
        follower._submitted = lambda *_: os._exit(1)


def launcher(gateway, settings, **more):
    """Give the command that stands for `mradvisor` in the gateway."""
    gateway.env["CARELESS"] = json.dumps({"settings": settings, **more})
    return [sys.executable, "-P", __file__, "--probe", "never"]


def rescue_lines(gateway):
    return [line for line in gateway.last.stderr.splitlines() if line.startswith("mradvisor: tuned, job_")]


def states(gateway):
    """Give each job's state in the last run, and that of its rescue."""
    outcomes = [job["outcome"] for job in gateway.report()]
    return [(outcome["state"], outcome["rescue"] and outcome["rescue"]["state"]) for outcome in outcomes]


def rescued(gateway, words, settings, *, jobs=1, stdout=True, **wish):
    """Assert that the careless plan ends as plain Hadoop does, by a rescue of each job."""
    expected = gateway.outcome([gateway.hadoop], words)
    assert expected[2], gateway.last.stderr[-3000:]
    code, said, files = gateway.outcome(launcher(gateway, settings, **wish), words)
    assert (code, said if stdout else expected[1], files) == expected, gateway.last.stderr[-5000:]
    assert len(rescue_lines(gateway)) == jobs, gateway.last.stderr[-5000:]
    assert states(gateway) == [("FAILED", "SUCCEEDED")] * jobs


if __name__ == "__main__":
    spoil(json.loads(os.environ["CARELESS"]))
    __main__.main()
