"""Words a job's report: the sentences and groups that the terminal and the HTML both show."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from mradvisor import engines
from mradvisor.decide.situation import RESTS_ON
from mradvisor.model import settings
from mradvisor.model.bill import JobFinding
from mradvisor.model.decision import Decision
from mradvisor.model.outcome import Outcome
from mradvisor.model.plan import Change, Plan, Spill
from mradvisor.model.proof import Aspect, Proof, Word
from mradvisor.model.reasons import Objection
from mradvisor.model.report import Finding, JobReport, Report, Since
from mradvisor.model.units import duration, plural, size
from mradvisor.report import lines

# The changes that matter most come first, and the rest apart.
MOST = 3
ENDS = "SUCCEEDED", "FAILED", "KILLED"
BEFORE = "which acts before we see a job; `--as engine` writes it out"
# What the owner says by each word, and the ways to give it beside its property.
MEANINGS = {
    Word.STATELESS: "no task keeps anything from one record to the next, or for another task",
    Word.REORDER: "any order of a key's values is fine",
}
OTHER_WAYS = {Word.STATELESS: "", Word.REORDER: " (or --allow-reorder, or allow_reorder in the config)"}


class Group(NamedTuple):
    """Changes that were made for one reason."""

    reason: str
    changes: list[Change]


def title(report: Report) -> str:
    if report.run:
        return f"Run {report.run}, {report.started_at}"
    if report.jobs[0].execution.outcome:
        return f"History of a job from {report.started_at}"
    return "Dry run: nothing was submitted"


def verdict(job: JobReport) -> str:
    """Say what happened, or for a job that has not ended, what is expected."""
    outcome = job.execution.outcome
    if rescue := job.execution.rescue:
        if rescue.state == "SUCCEEDED":
            return "Rescued: the tuned job failed and the untuned one passed, so this plan is not used again"
        return _with_cause(job, "Failed, both tuned and as its driver made it")
    if outcome and outcome.state in ENDS:
        return _ending(job, outcome)
    return _expectation(job.plan) if job.decision else f"{plural(len(job.findings), 'finding')} from its history"


def went_well(job: JobReport) -> bool:
    outcome = job.execution.outcome
    return not outcome or (outcome.state not in ("FAILED", "KILLED") and not outcome.rescue)


def _ending(job: JobReport, outcome: Outcome) -> str:
    ended = outcome.state.capitalize()
    if outcome.seconds is not None:
        ended += f" {'in' if outcome.state == 'SUCCEEDED' else 'after'} {duration(outcome.seconds)}"
    if outcome.state != "SUCCEEDED":
        return _with_cause(job, ended)
    if not job.decision:
        return f"{ended}, with {plural(len(job.findings), 'finding')} from its history"
    if outcome.saved_seconds is None:
        return ended
    probe = ", counting the probe" if job.decision.probe.ran else ""
    return f"{ended}; {saving(outcome.saved_seconds, outcome.saving)}{probe}"


def _with_cause(job: JobReport, ended: str) -> str:
    cause = next((finding.evidence for finding in job.findings if finding.rule == "failed-run"), None)
    return f"{ended}: {cause}" if cause else ended


def _expectation(plan: Plan) -> str:
    after, before = plan.predicted_seconds, plan.predicted_seconds_untuned
    if after and before and plan.settings:
        rough = " ({} to {})".format(*map(duration, plan.predicted_range)) if plan.predicted_range else ""
        times = f"{duration(after)}{rough} tuned, against {duration(before)} untuned"
        return f"Predicted {times}: {before / after:.1f}x as fast"
    changed = f"{plural(len(plan.settings), 'setting')} changed" if plan.settings else "Not tuned"
    return f"{changed}: {plan.untuned}" if plan.untuned else changed


def summary(job: JobReport) -> Iterator[tuple[str, str]]:
    execution, decision, plan = job.execution, job.decision, job.plan
    if execution.outcome:
        yield "Happened", _outcome(execution.outcome)
    if execution.rescue:
        yield "Rescue", f"submitted again untuned; {_outcome(execution.rescue)}"
    if decision and _expectation(plan) != verdict(job):
        yield "Plan", _expectation(plan)
    if plan.untuned and str(plan.untuned) not in _expectation(plan):
        yield "Held back", str(plan.untuned)
    yield "Job", "; ".join(_sizes(job))
    if not decision:
        return
    probed = lines.probe(decision.probe)
    yield "Profile", f"{probed}; {lines.match(decision.match)}" if decision.probe.sets else probed
    yield from _proof(decision)
    if plan.spill.spills_per_map:
        yield "Spills", _spills(plan.spill)


def since(last_good: Since) -> str:
    took = f", which took {duration(last_good.seconds)}" if last_good.seconds else ""
    return f"Since the last good run, {last_good.run}{took}"


def to_paste(engine: str | None, finding: Finding | JobFinding) -> list[str]:
    """Write a finding's values as the job's engine takes them."""
    return engines.named(engine).advice(finding.values).splitlines() if finding.values else []


def _sizes(job: JobReport) -> Iterator[str]:
    execution, maps = job.execution, job.plan.maps
    if execution.input_bytes:
        yield size(execution.input_bytes)
    yield f"maps {maps:,}" if maps == execution.maps else f"maps {execution.maps:,} → {maps:,}"
    planned = job.plan.values.get(settings.REDUCERS)
    yield f"reducers {execution.reducers:,}" + (f" → {int(planned):,}" if planned else "")
    if job.decision:
        cluster = job.decision.cluster
        where = "local mode" if cluster.is_local else f"YARN, {plural(cluster.nodes, 'node')}"
        others = f", shared with {plural(cluster.running_jobs, 'other job')}" if cluster.running_jobs else ""
        yield f"{where}, {plural(cluster.cores, 'core')}{others}"


def _spills(spill: Spill) -> str:
    seeks = spill.penalty_seconds
    cost = f"about {duration(seeks)} of seeks" if seeks else "no cost on flash or in the page cache"
    shares = f"{spill.interfered_share:.0%} of writes interfered ({spill.interfered_share_before:.0%} untuned)"
    return f"{spill.spills_per_map:,} a map, {plural(spill.concurrent_maps, 'map')} at once; {shares}: {cost}"


def _refusal(proof: Proof, aspect: Aspect, words: Sequence[Word]) -> Objection | None:
    return proof.objection(aspect, words) or (_refusal(proof, RESTS_ON[aspect], words) if aspect in RESTS_ON else None)


def _proof(decision: Decision) -> Iterator[tuple[str, str]]:
    """Say what the proof granted, what rests on the owner's word, and what stopped it."""
    proof, plan = decision.proof, decision.plan
    if not proof:
        return
    granted: list[str] = []
    vouched: list[str] = []
    refused: dict[str, list[str]] = {}
    for aspect in get_args(Aspect):
        if objection := _refusal(proof, aspect, plan.words):
            refused.setdefault(str(objection), []).append(aspect)
        elif _refusal(proof, aspect, ()):
            vouched.append(aspect)
        else:
            granted.append(aspect)
    on_word = f"; on the owner's word, {', '.join(vouched)}" if vouched else ""
    yield "Proof", f"grants {', '.join(granted) or 'nothing'}{on_word}"
    for reason, aspects in refused.items():
        yield "Refused", f"{', '.join(aspects)}: {reason}"
    if plan.no_rescue and not proof.objection("rerun", plan.words):
        yield "No rescue", plan.no_rescue.detail


def offers(plan: Plan) -> Iterator[tuple[str, str]]:
    """Give the gain of each word that the job lacks, with how to give it."""
    for offer in plan.offers:
        gain = f"about {duration(offer.predicted_seconds)}, which is {duration(offer.saves_seconds)} less"
        ways = (f"-D{name}=true{OTHER_WAYS[word]}" for name, word in zip(offer.settings, offer.words, strict=True))
        meaning = ", and ".join(MEANINGS[word] for word in offer.words)
        yield f"{' and '.join(offer.words)}: {gain}", f"if {meaning}, give {' and '.join(ways)}"


def _outcome(outcome: Outcome) -> str:
    job_id = outcome.job_id or "it"
    if outcome.seconds is None:
        state = outcome.state.lower()
        return f"{job_id} {state}" if outcome.state in ENDS else f"{job_id} was {state}, and its end was not seen"
    parts = [f"{job_id} {outcome.state.lower()} in {duration(outcome.seconds)}"]
    if outcome.rescue and outcome.failure:
        parts.append(f"the cause was {outcome.failure.exception or outcome.failure.cause}")
    if outcome.waited_seconds:
        parts.append(f"{duration(outcome.waited_seconds)} of that in a queue")
    if outcome.rescue and outcome.saved_seconds is not None:
        parts.append(saving(outcome.saved_seconds, outcome.saving))
    if outcome.not_taken:
        parts.append(f"the submitted job lacked {', '.join(outcome.not_taken)}")
    if (emitted := outcome.counters.get("MAP_OUTPUT_RECORDS")) is not None:
        parts.append(f"maps emitted {emitted:,} records, {outcome.counters.get('SPILLED_RECORDS', 0):,} spilled")
    return "; ".join(parts)


def saving(seconds: float, how: str | None) -> str:
    return f"{'saved' if seconds >= 0 else 'lost'} {duration(abs(seconds))} ({how})"


def _grouped(changes: Sequence[Change]) -> list[Group]:
    return [Group(reason, list(group)) for reason, group in itertools.groupby(changes, lambda change: change.reason)]


def changes(job: JobReport) -> list[tuple[str, list[Group]]]:
    """List each section that has something in it, with its heading."""
    plan = job.plan
    made, seconds = _grouped(plan.settings), plan.predicted_seconds_advised
    verb = "Changed" if job.execution.outcome else "Would change"
    advised = f"Advised, but not applied: {duration(seconds)} with these" if seconds else "Advised, but not applied"
    sections = [
        (f"{verb}, the largest gain first", made[:MOST]),
        (f"{verb} too", made[MOST:]),
        (advised, _grouped(plan.advised)),
        (f"Advised for {engines.named(job.execution.engine).title} itself, {BEFORE}", _grouped(plan.for_engine)),
    ]
    return [section for section in sections if section[1]]


def left_alone(job: JobReport) -> list[tuple[str, list[str]]]:
    """List each reason, with the settings that it holds back."""
    names: dict[str, list[str]] = {}
    for setting in job.left_alone:
        same_reason = names.setdefault(str(setting.objection), [])
        if setting.name not in same_reason:
            same_reason.append(setting.name)
    return list(names.items())
