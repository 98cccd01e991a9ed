"""Judges a profile of release 0.2 again.

Its probe granted changes, so it also refused for lack of evidence and for patterns in bytecode. Those are the proof's
to decide now. Only what its trials really saw still stands.
"""

import re

from msgspec.structs import replace

from mradvisor.model.profile import Profile, SideData, Tried
from mradvisor.model.proof import Aspect
from mradvisor.model.reasons import Objection, Why

# It kept one objection for each aspect, and that could be another aspect's. So each is placed by what it says.
SEEN: dict[str, tuple[Tried, ...]] = {
    "the job's tasks write outside its output folder": ("splits", "uber", "threads"),
    "the sample's output changed between two like runs": ("uber", "threads"),
    "the sample's output changed with (more spills|each key's values in reverse)": ("order",),
    "the sample's output changed when two splits were merged": ("splits",),
    "what the mapper emits depends on earlier records": ("splits",),
    "the sample's output changed when two maps ran at once": ("threads",),
}
FAILURES = {Why.PROBE_FAILED, Why.DENIED, Why.NO_INTERPRETER}
ASPECTS: dict[Tried, tuple[Aspect, ...]] = {"order": ("order",), "splits": ("splits",), "shared_jvm": ("threads",)}
NOT_WEIGHED = Objection(why=Why.NO_PROFILE, detail="an earlier release could not tell how much the mapper holds")


def judged_again(old: Profile) -> Profile:
    kept: dict[Tried, Objection] = {}
    for aspect, objection in old.objections.items():
        kept |= dict.fromkeys(_stands_against(old, aspect, objection), objection)
    # Scripts were refused unseen, but what they hold is not in the heap.
    if "memory" in old.objections and not old.runs_children:
        kept["memory"] = NOT_WEIGHED
    # Its first objection to an aspect ended that aspect's trials.
    ended = (name for name, objection in old.objections.items() if objection.why is not Why.LIMITS)
    untried = {aspect for name in ended for aspect in ASPECTS.get(name, ()) if aspect not in kept}
    effect = next((seen for seen in kept.values() if seen.why is Why.SIDE_FILES), None)
    return replace(old, objections=kept, untried=frozenset(untried), effect=effect, side_data=SideData(named_by=None))


def _stands_against(old: Profile, aspect: Tried, objection: Objection) -> tuple[Tried, ...]:
    if objection.why not in FAILURES:
        return next((aspects for said, aspects in SEEN.items() if re.fullmatch(said, objection.detail)), ())
    if aspect == "splits" and objection in (old.objections.get("order"), old.objections.get("memory")):
        return ()
    return ("threads",) if aspect == "shared_jvm" else (aspect,)
