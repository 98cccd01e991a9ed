"""Reduces Hadoop's diagnostics to a cause and its figures. The text is not kept, since it can quote an input record."""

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
    # Error: unable to create native thread: possibly out of memory or process/resource limits reached
    Cause.THREADS: r"unable to create (new )?native thread",
    # ShuffleError: error in shuffle in fetcher#2 ... Caused by: java.lang.OutOfMemoryError: Java heap space
    Cause.SHUFFLE_HEAP: r"(?s)error in shuffle in .{0,5000}?(Java heap space|GC overhead limit exceeded)",
    # Error: Java heap space
    Cause.HEAP: r"Java heap space|GC overhead limit exceeded|OutOfMemoryError thrown from the Uncaught",
    # Error: Could not find or load main class org.apache.hadoop.mapreduce.v2.app.MRAppMaster
    Cause.NO_MAIN_CLASS: r"Could not find or load main class org\.apache\.hadoop\.[\w.]*(MRAppMaster|YarnChild)",
    # Unrecognized VM option 'UseConcMarkSweepGC'
    Cause.JVM_OPTIONS: r"Unrecognized VM option|Could not create the Java Virtual|during initialization of VM",
    # java.io.IOException: Split metadata size exceeded 10000000. Aborting job job_1_0001
    Cause.SPLIT_METADATA: r"Split metadata size exceeded (?P<limit>\d{1,15})",
    # LimitExceededException: Too many counters: 121 max=120
    Cause.COUNTERS: r"Too many counter(s| groups): \d+ max=(?P<limit>\d{1,9})",
    # FSError: java.io.IOException: No space left on device
    Cause.DISK: r"No space left on device|Could not find any valid local directory|No space available in any of the",
    # File /out/part-r-00000 could only be written to 0 of the 1 minReplication nodes
    Cause.OUTPUT_SPACE: r"[DN]SQuotaExceededException|could only be (written|replicated) to 0 ",
    # Caused by: java.io.IOException: Exceeded MAX_FAILED_UNIQUE_FETCHES; bailing-out.
    Cause.FETCH: r"MAX_FAILED_UNIQUE_FETCHES|Too many fetch[- ]failures",
    # PipeMapRed.waitOutputThreads(): subprocess failed with code 127
    Cause.SCRIPT: r"subprocess failed with code (?P<exit_code>\d{1,3})|(?P<unstarted>Cannot run program)",
    # AttemptID:attempt_1_0001_m_000000_0 Timed out after 600 secs
    # AttemptID:a task timeout set: 600s, taskTimedOut: true; task stuck timeout set: 600s, taskStuck: false
    Cause.TIMEOUT: r"(?:Timed out after|task timeout set:) (?P<limit>\d{1,9})(?: secs|s, taskTimedOut: true)",
    Cause.STUCK: r"task stuck timeout set: (?P<limit>\d{1,9})s, taskStuck: true",
    # java.lang.IllegalArgumentException: Compression codec com.hadoop.compression.lzo.LzoCodec was not found.
    Cause.CODEC: r"Compression codec \S{1,200} (was )?not found|native[ -]\w{1,20} library not available",
    # YarnException: Failed to submit application_1_0001 to YARN : Application ... submitted by user a to unknown queue
    Cause.REFUSED: r"Failed to submit application_\w+ to YARN|Failed to run job : |cannot submit applications to",
    # Error: java.lang.NumberFormatException: For input string: "x". Uber and local mode leave out the first word.
    Cause.EXCEPTION: r"(?:Error: |\A)(?:java\.lang\.(?:Runtime)?Exception: ){0,5}"
    r"(?P<exception>[\w.$]{1,200}(?:Exception|Error))\b",
    Cause.CLUSTER: r"Container preempted by scheduler|on a \*lost\* node|ran on unusable node",
    # Exception from container-launch. Container id: container_1_0001_01_000002 Exit code: 3
    Cause.EXIT: r"Exception from container-launch\.\s+Container id: \S+\s+Exit code: (?P<exit_code>\d{1,3})",
}
# Causes that lie with the node, and not with the job.
OF_NODES = Cause.DISK, Cause.FETCH, Cause.THREADS
# mapResourceRequest: <memory:9000, vCores:1> maxContainerCapability:<memory:8192, vCores:4>
# Requested resource=<memory:9000, vCores:1>, maximum allowed allocation=<memory:8192, vCores:4>
# requestedMemory=9000, maxMemory=8192
RESOURCES = r"(?:<memory:|Memory=)(\d{1,12})(?:[^>]{0,40}vCores:(\d{1,9}))?"
ASKED = re.compile(rf"(?:Re(?:sourceRe)?q(?:ues)?t: ?|Requested resource=|requested){RESOURCES}")
MAXIMUM = re.compile(rf"(?:maxContainerCapability:|maximum allowed allocation=|max){RESOURCES}")
OVERSIZED_TASK = re.compile(r"(MAP|REDUCE) capability")
# 77.2 MB of 512 MB physical memory used; 6.6 GB of 6 GB virtual memory used
SIZE = r"(\d{1,6}(?:\.\d{1,6})?) ?([KMGT]?)B"
USE = re.compile(rf"{SIZE} of {SIZE} (physical|virtual) memory used")
# The local runner's trace tells which kind of task failed.
LOCAL_TASK = re.compile(r"LocalJobRunner\$Job\$(Map|Reduce)TaskRunnable")
# What a shell exits with if it cannot find its command.
NOT_FOUND = 127

Diagnostics = Sequence[tuple[str, str]]


def failure(diagnostics: Diagnostics) -> Failure | None:
    """Find why an attempt or the job failed. Each text comes with whose it is: map, reduce or master."""
    for cause, pattern in CAUSES.items():
        for task, text in diagnostics:
            if text and (found := re.search(pattern, text)):
                return _described(cause, task, found)
    return None


def _described(cause: Cause, task: str, found: re.Match[str]) -> Failure:
    text, named = found.string, found.groupdict()
    if of_task := OVERSIZED_TASK.search(text) or LOCAL_TASK.search(text):
        task = of_task[1].lower()
    (asked_mb, asked_cores), (limit_mb, limit_cores) = (_resources(pattern, text) for pattern in (ASKED, MAXIMUM))
    use = {kind: (_mb(*sizes[:2]), _mb(*sizes[2:])) for *sizes, kind in USE.findall(text)}
    used_mb, granted_mb = use.get("physical", (None, None))
    used_virtual_mb, allowed_virtual_mb = use.get("virtual", (None, None))
    return Failure(
        cause=cause,
        task=task,
        exception=named.get("exception"),
        asked_mb=asked_mb,
        asked_cores=asked_cores,
        limit_mb=limit_mb,
        limit_cores=limit_cores,
        granted_mb=granted_mb,
        used_mb=used_mb,
        allowed_virtual_mb=allowed_virtual_mb,
        used_virtual_mb=used_virtual_mb,
        limit=_number(named.get("limit")),
        exit_code=NOT_FOUND if named.get("unstarted") else _number(named.get("exit_code")),
    )


def _resources(pattern: re.Pattern[str], text: str) -> tuple[int | None, int | None]:
    found = pattern.search(text)
    return (_number(found[1]), _number(found[2])) if found else (None, None)


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None


def _mb(count: str, unit: str) -> int:
    return round(float(count) * 1024.0 ** (" KMGT".index(unit or " ") - 2))
