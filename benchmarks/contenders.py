"""The ways to run a job through mradvisor, and the order in which a round takes its contenders."""

import random
from collections.abc import Sequence

from benchmarks import baselines
from mradvisor.model import settings

# After a name: the workers have Hadoop's native collector.
NATIVE = "+native"
# These begin with an empty database and no stored proof. "cold" must also compile the shim, as a new installation does.
FIRST_RUNS = "first", "word-first", "cold"
# These go on from their first run, and keep what they learn. With the owner's word, mradvisor sees another job.
KNOWN = "known", "word"
USUAL = "first", "known", "word"
WORDS = {settings.STATELESS: "true", settings.REORDER: "true"}
# The known job with one thing left out: the settings that its config forbids, or the Python that takes a stage away.
WITHOUT = {
    "no-waits": [settings.PROGRESS_POLL, settings.HEARTBEAT, settings.CLOSE_DELAY],
    "no-jvm-flags": "from mradvisor import driver_jvm; from mradvisor.decide import plan; "
    "driver_jvm.flags = lambda _: []; "
    "plan.RULES = [r for r in plan.RULES if not r.field.startswith(('lean_', 'quick_maps', 'quick_reducers'))]",
    "no-class-archive": [settings.MASTER_ADMIN_OPTIONS],
    "no-splits": [settings.MIN_SPLIT],
    "no-sort-buffer": [settings.SORT_MB, settings.SPILL_SHARE],
    "no-uber": [settings.UBER],
    "no-match": "from mradvisor import pipeline; pipeline.match = lambda *_, **__: pipeline.Match()",
    "no-spill-model": "from mradvisor.decide import interference; interference.DIRTY_SHARE = 1e9",
}
# Each of these gets a copy of the first run's home, so that what it learns reaches no later run.
VARIANTS = "whole", "layout", *WITHOUT
KINDS = "cold", "first", "known", "word-first", "word", *VARIANTS
OURS = (*KINDS, *(kind + NATIVE for kind in KINDS))
ALL = (*baselines.NAMES, *OURS)


def kind(contender: str) -> str:
    return contender.removesuffix(NATIVE)


def is_native(contender: str) -> bool:
    return contender.endswith(NATIVE)


def has_word(contender: str) -> bool:
    return kind(contender) in ("word", "word-first")


def first_run(contender: str) -> str | None:
    """Name the contender whose run this one goes on from."""
    if kind(contender) not in (*KNOWN, *VARIANTS):
        return None
    return ("word-first" if has_word(contender) else "first") + (NATIVE if is_native(contender) else "")


def in_order(contenders: Sequence[str], seed: str) -> list[str]:
    """Shuffle the contenders, so that the machine's drift favours none. A run still follows the one that it needs."""
    shuffled = random.Random(seed).sample(contenders, len(contenders))
    ordered = []
    for contender in shuffled:
        # Our run without the word shows whether the word can change anything.
        plain = ["first" + NATIVE * is_native(contender)] if has_word(contender) else []
        ordered += [name for name in (*plain, first_run(contender), contender) if name in contenders]
    return list(dict.fromkeys(ordered))
