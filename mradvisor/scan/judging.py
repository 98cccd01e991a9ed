"""Works out what one finished job used and wasted, by this release's rules."""

import math
import re

import msgspec

from mradvisor import findings
from mradvisor.findings.seen import Seen
from mradvisor.model import usage
from mradvisor.model.execution import Execution
from mradvisor.model.report import Finding
from mradvisor.model.scanned import FindingRow, Judged, Row
from mradvisor.pipeline import saving
from mradvisor.scan import wishes

UNKNOWN = "unknown"
SUBJECTS = re.compile(r"\b(?:[a-z]+(?:\.[\w-]+)+|map|reduce)\b")


def judged(execution: Execution, finished: float) -> Judged:
    seen = Seen(execution, None)
    found, outcome, note = findings.of(seen), execution.outcome, execution.note
    assert outcome
    seconds = max(0.0, (outcome.seconds or 0) - outcome.waited_seconds)
    mb_seconds, core_seconds = usage.of(execution) or (0.0, 0.0)
    cause = outcome.failure.cause.value if outcome.failure else None
    has_succeeded = outcome.state == "SUCCEEDED"
    row = Row(
        signature=execution.signature,
        user=execution.user or UNKNOWN,
        finished=finished,
        job_id=outcome.job_id,
        name=execution.name,
        queue=execution.queue or UNKNOWN,
        engine=execution.engine or UNKNOWN,
        state=outcome.state,
        cause=cause,
        seconds=seconds,
        input_bytes=execution.input_bytes,
        mb_seconds=mb_seconds,
        core_seconds=core_seconds,
        wasted_mb_seconds=_together([finding.wasted_mb_seconds for finding in found], mb_seconds),
        wasted_core_seconds=_together([finding.wasted_core_seconds for finding in found], core_seconds),
        lost_seconds=_together([finding.lost_seconds for finding in found], seconds),
        reach=note.reach.value if note else None,
        probe_seconds=note.probe_seconds if note else 0.0,
        predicted_saving=saving.predicted(note, seconds) if note and has_succeeded else None,
        map_needs_mb=wishes.needed_mb(seen, "map", found),
        reduce_needs_mb=wishes.needed_mb(seen, "reduce", found),
    )
    rows = [
        FindingRow(
            subject=_subject(finding, cause),
            mb_seconds=min(mb_seconds, finding.wasted_mb_seconds),
            seconds=finding.lost_seconds,
            document=msgspec.json.encode(finding),
        )
        for finding in found
    ]
    return Judged(row, rows, list(wishes.of(seen, found)))


def _together(losses: list[float], whole: float) -> float:
    """Let each cure act on what the others leave, so that no more than the whole is saved."""
    return whole * (1 - math.prod(1 - min(1.0, loss / whole) for loss in losses)) if whole else 0.0


def _subject(finding: Finding, cause: str | None) -> str:
    """A rule can find something in the maps and in the reducers, or in several settings."""
    if finding.rule == "failed-run":
        return f"{finding.rule} {cause}"
    return f"{finding.rule} {' '.join(SUBJECTS.findall(finding.evidence)[:1])}"
