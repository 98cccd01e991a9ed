"""Reduces Hadoop's diagnostics to a cause. The text itself is not kept, since it can quote an input record."""

import re
from collections.abc import Sequence

from mradvisor.model.outcome import Cause, Failure

# The first that matches is the cause.
CAUSES = {
    # MAP capability required is more than the supported max container capability in the cluster. Killing the Job.
    Cause.ABOVE_MAXIMUM: r"more than the supported max container|Invalid resource request",
    # Container [pid=1,containerID=c] is running 5B beyond the 'PHYSICAL' memory limit. Current usage: 1.0 GB of 1 GB
    Cause.CONTAINER: r"(?i)beyond (the ')?physical'? memory limit",
    Cause.VIRTUAL: r"(?i)beyond (the ')?virtual'? memory limit",
    # Error: Java heap space
    Cause.HEAP: r"Java heap space|GC overhead limit exceeded",
    # AttemptID:attempt_1_0001_m_000000_0 Timed out after 600 secs
    Cause.TIMEOUT: r"Timed out after \d+ secs",
    # Error: java.lang.NumberFormatException: For input string: "x"
    Cause.EXCEPTION: r"Error: ([\w.$]+(?:Exception|Error))\b",
    Cause.CLUSTER: r"Container preempted by scheduler|on a \*lost\* node|ran on unusable node",
}
# maxContainerCapability:<memory:8192, vCores:4>; maximum allowed allocation=<memory:8192, vCores:4>; maxMemory=8192
MAXIMUM = re.compile(r"(?:maxContainerCapability:<memory:|maximum allowed allocation=<memory:|maxMemory=)(\d+)")
OVERSIZED_TASK = re.compile(r"(MAP|REDUCE) capability")


def failure(diagnostics: Sequence[tuple[str, str]]) -> Failure | None:
    """Find why an attempt or the job failed. Each text comes with whose it is: map, reduce or master."""
    for cause, pattern in CAUSES.items():
        for task, text in diagnostics:
            if found := re.search(pattern, text):
                oversized, limit = OVERSIZED_TASK.search(text), MAXIMUM.search(text)
                return Failure(
                    cause=cause,
                    task=oversized[1].lower() if oversized else task,
                    exception=found[1] if cause is Cause.EXCEPTION else None,
                    limit_mb=int(limit[1]) if limit else None,
                )
    return None
