"""Advice in, the few lines that go to stderr before the job's own out.

Tools parse Hadoop's stderr, so these never quote a job's name or anything else that a user wrote.
"""

from mradvisor.model.advice import Advice
from mradvisor.model.units import plural


def probe(advice: Advice) -> str:
    summary = advice.probe
    if summary.ran:
        return f"probed in {summary.seconds:.1f} s ({len(summary.sets)} sets x {summary.sets[0].repeats} repeats)"
    return "known job, not probed again" if summary.sets else f"not probed: {summary.skipped}"


def match(advice: Advice) -> str:
    found = advice.match
    if not found.reference:
        return "like no reference"
    wins = sum(vote.reference == found.reference for vote in found.votes)
    return f"like {found.reference} in {wins} of {len(found.votes)} sets"


def prediction(advice: Advice) -> str | None:
    if advice.predicted_seconds is None or advice.predicted_seconds_untuned is None:
        return None
    return f"about {advice.predicted_seconds:.0f} s, against {advice.predicted_seconds_untuned:.0f} s untuned"


def before_launch(advice: Advice, run_id: str) -> list[str]:
    is_tuned = advice.settings or not advice.untuned
    if not advice.probe.sets:
        changed = f"{len(advice.settings)} settings changed" if is_tuned else f"not tuned: {advice.untuned}"
        return [f"{probe(advice)}; {changed}"]
    if is_tuned:
        verdict = (
            f"{plural(len(advice.settings), 'setting')} changed, {plural(advice.maps, 'map')}: {prediction(advice)}"
        )
    else:
        verdict = f"not tuned: {advice.untuned}"
    return [f"{probe(advice)}; {match(advice)}", f"{verdict}; see `mradvisor report {run_id}`"]
