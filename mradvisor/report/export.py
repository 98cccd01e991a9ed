"""Advice in, its settings for a plain `hadoop jar` out, with whatever would keep them from working."""

import shlex
from collections.abc import Iterator, Sequence

from mradvisor.model import settings
from mradvisor.model.advice import Advice, Change
from mradvisor.model.reasons import Why


def _all(advice: Advice) -> Sequence[Change]:
    return advice.advised if advice.untuned and advice.untuned.why is Why.OBSERVING else advice.settings


def _needs_the_shim(change: Change) -> bool:
    """It refers to the JVM options that it replaces, which we do not keep."""
    return settings.BEFORE in change.after


def changes(advice: Advice) -> list[Change]:
    """A rule's settings are sized together, so they are given all or not at all."""
    left_out = {change.reason for change in _all(advice) if _needs_the_shim(change)}
    return [change for change in _all(advice) if change.reason not in left_out]


def flags(advice: Advice) -> str:
    return shlex.join(f"-D{change.name}={change.after}" for change in changes(advice))


def warnings(advice: Advice) -> Iterator[str]:
    if not advice.cluster:
        yield "a job's history gives findings, but no tuned settings; `mradvisor advise` does"
        return
    if advice.outcome and advice.outcome.rescue:
        yield "the job failed with these settings, and had to be submitted again without them"
    if not advice.setup.takes_options:
        yield "this driver ignores -D and -conf, since it does not use ToolRunner; `mradvisor jar` still tunes it"
    for change in filter(_needs_the_shim, _all(advice)):
        yield f"{change.name} and what goes with it are left out, since the job's own options there may hold a secret"
    is_old_api = advice.setup.values.get("mapred.mapper.new-api") != "true"
    if is_old_api and any(change.name == settings.MAX_SPLIT for change in changes(advice)):
        yield f"this driver's API ignores {settings.MAX_SPLIT}; add -Dmapreduce.job.maps={advice.maps}"
