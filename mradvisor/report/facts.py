"""Advice in, the sentences and groups that the terminal and the HTML both show out."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from mradvisor.model.advice import Advice, Change, Run
from mradvisor.model.outcome import Outcome
from mradvisor.model.proof import Aspect, Proof, Word
from mradvisor.model.reasons import Objection
from mradvisor.model.units import duration, plural, size
from mradvisor.report import lines

# The changes that matter most come first, and the rest apart.
MOST = 3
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


def title(run: Run) -> str:
    if run.id:
        return f"Run {run.id}, {run.started_at}"
    return f"History of a job from {run.started_at}" if run.jobs[0].outcome else "Dry run: nothing was submitted"


def verdict(advice: Advice) -> str:
    if advice.outcome and (rescue := advice.outcome.rescue):
        if rescue.state == "SUCCEEDED":
            return "Rescued: the tuned job failed and the untuned one passed, so this plan is not used again"
        return "The tuned job failed, and its rescue did not pass either"
    after, before = advice.predicted_seconds, advice.predicted_seconds_untuned
    if after and before and advice.settings:
        return f"Predicted {duration(after)} tuned, against {duration(before)} untuned: {before / after:.1f}x as fast"
    if not advice.cluster:
        return f"{plural(len(advice.findings), 'finding')} from its history"
    changed = f"{plural(len(advice.settings), 'setting')} changed" if advice.settings else "Not tuned"
    return changed + (f": {advice.untuned}" if advice.untuned else "")


def summary(advice: Advice) -> list[tuple[str, str]]:
    facts = [("Happened", _outcome(advice.outcome))] if advice.outcome else []
    if advice.outcome and advice.outcome.rescue:
        facts.append(("Rescue", f"submitted again untuned; {_outcome(advice.outcome.rescue)}"))
    if advice.untuned and str(advice.untuned) not in verdict(advice):
        facts.append(("Held back", str(advice.untuned)))
    maps = f"{advice.maps_before:,} → {advice.maps:,}" if advice.maps != advice.maps_before else f"{advice.maps:,}"
    job = f"{f'{size(advice.input_bytes)}; ' if advice.input_bytes else ''}maps {maps}; reducers {advice.reducers:,}"
    if not (cluster := advice.cluster):
        return [*facts, ("Job", job)]
    where = "local mode" if cluster.is_local else f"YARN, {plural(cluster.nodes, 'node')}"
    facts.append(("Job", f"{job}; {where}, {plural(cluster.cores, 'core')}"))
    facts.append(("Profile", lines.probe(advice) + (f"; {lines.match(advice)}" if advice.probe.sets else "")))
    facts += _proof(advice)
    if (spill := advice.spill).spills_per_map:
        seeks = spill.penalty_seconds
        cost = f"about {duration(seeks)} of seeks" if seeks else "no cost on flash or in the page cache"
        shares = f"{spill.interfered_share:.0%} of writes interfered ({spill.interfered_share_before:.0%} untuned)"
        at_once = f"{plural(spill.concurrent_maps, 'map')} at once"
        facts.append(("Spills", f"{spill.spills_per_map:,} a map, {at_once}; {shares}: {cost}"))
    return facts


def _refusal(proof: Proof, aspect: Aspect, words: Sequence[Word]) -> Objection | None:
    return proof.objection(aspect, words) or (proof.objection("order", words) if aspect == "splits" else None)


def _proof(advice: Advice) -> Iterator[tuple[str, str]]:
    """Say what the proof granted, what rests on the owner's word, and what stopped it."""
    if not (proof := advice.proof):
        return
    granted: list[str] = []
    vouched: list[str] = []
    refused: dict[str, list[str]] = {}
    for aspect in get_args(Aspect):
        if objection := _refusal(proof, aspect, advice.words):
            refused.setdefault(str(objection), []).append(aspect)
        else:
            (vouched if _refusal(proof, aspect, ()) else granted).append(aspect)
    on_word = f"; on the owner's word, {', '.join(vouched)}" if vouched else ""
    yield "Proof", f"grants {', '.join(granted) or 'nothing'}{on_word}"
    for reason, aspects in refused.items():
        yield "Refused", f"{', '.join(aspects)}: {reason}"
    if advice.no_rescue and not proof.objection("rerun", advice.words):
        yield "No rescue", advice.no_rescue.detail


def offers(advice: Advice) -> Iterator[tuple[str, str]]:
    """Give the gain of each word that the job lacks, with how to give it."""
    for offer in advice.offers:
        gain = f"about {duration(offer.predicted_seconds)}, which is {duration(offer.saves_seconds)} less"
        ways = (f"-D{name}=true{OTHER_WAYS[word]}" for name, word in zip(offer.settings, offer.words, strict=True))
        meaning = ", and ".join(MEANINGS[word] for word in offer.words)
        yield f"{' and '.join(offer.words)}: {gain}", f"if {meaning}, give {' and '.join(ways)}"


def _outcome(outcome: Outcome) -> str:
    if outcome.seconds is None:
        return f"{outcome.job_id} was {outcome.state.lower()}, and its end was not seen"
    parts = [f"{outcome.job_id} {outcome.state.lower()} in {duration(outcome.seconds)}"]
    if outcome.rescue and outcome.failure:
        parts.append(f"the cause was {outcome.failure.exception or outcome.failure.cause}")
    if outcome.waited_seconds:
        parts.append(f"{duration(outcome.waited_seconds)} of that in a queue")
    if outcome.saved_seconds is not None:
        parts.append(saving(outcome.saved_seconds, outcome.saving))
    if outcome.not_taken:
        parts.append(f"the submitted job lacked {', '.join(outcome.not_taken)}")
    if (mapped := outcome.counters.get("MAP_OUTPUT_RECORDS")) is not None:
        parts.append(f"{mapped:,} records mapped, {outcome.counters.get('SPILLED_RECORDS', 0):,} spilled")
    return "; ".join(parts)


def saving(seconds: float, how: str | None) -> str:
    return f"{'saved' if seconds >= 0 else 'lost'} {duration(abs(seconds))} ({how})"


def _grouped(changes: Sequence[Change]) -> list[Group]:
    return [Group(reason, list(group)) for reason, group in itertools.groupby(changes, lambda change: change.reason)]


def changes(advice: Advice) -> list[tuple[str, list[Group]]]:
    """Each section that has something in it, with its heading."""
    made, seconds = _grouped(advice.settings), advice.predicted_seconds_advised
    verb = "Changed" if advice.outcome else "Would change"
    sections = [
        (f"{verb}, the largest gain first", made[:MOST]),
        (f"{verb} too", made[MOST:]),
        (
            "Advised, but not applied" + (f": {duration(seconds)} with these" if seconds else ""),
            _grouped(advice.advised),
        ),
    ]
    return [section for section in sections if section[1]]


def left_alone(advice: Advice) -> list[tuple[str, list[str]]]:
    """Each reason, with the settings that it holds back."""
    names: dict[str, list[str]] = {}
    for each in advice.left_alone:
        if each.name not in (same := names.setdefault(str(each.objection), [])):
            same.append(each.name)
    return list(names.items())
