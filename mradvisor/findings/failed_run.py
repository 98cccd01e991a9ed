"""Why the job failed, or an attempt did before a retry passed."""

from collections.abc import Callable, Iterator

from mradvisor.findings import failed_memory, losses, settings_out_of_range
from mradvisor.findings.seen import Found, Loss, Seen
from mradvisor.hadoop.diagnostics import NOT_FOUND
from mradvisor.model import settings
from mradvisor.model.outcome import Cause, Failure
from mradvisor.model.units import duration, size

ENVIRONMENTS = "yarn.app.mapreduce.am.env", "mapreduce.map.env", "mapreduce.reduce.env"
# A NodeManager puts its own value in place of this.
MAPRED_HOME = "{{HADOOP_COMMON_HOME}}"
MISSING_CLASS = "java.lang.ClassNotFoundException", "java.lang.NoClassDefFoundError"
EXIT_CODES = {
    2: "a file that it names is missing, or it has a syntax error: ship the script with -files",
    126: "it may not be executed: give it `chmod +x`, or start it through its interpreter",
    NOT_FOUND: "the node has no such program: ship the script with -files, and check its #! line and its line ends",
    137: "it was killed, most likely for memory: enlarge the container, and not the heap",
    139: "it crashed in native code",
    141: "its output was closed: it must read all of its input",
}
JVM_EXIT_CODES = {
    134: "it crashed, most likely in native code",
    137: "it was killed, most likely by the kernel for memory: enlarge the container, and not the heap",
}
LONGEST_TIMEOUT_MS = 2**31 - 1  # Hadoop 2 reads it as an int.


def find(seen: Seen) -> Iterator[Found]:
    failure = seen.outcome.failure
    if failure:
        yield _cure(seen, failure)._replace(loss=_loss(seen))
    elif seen.outcome.state == "FAILED":
        yield Found("Hadoop gave no cause that mradvisor knows", f"see {_logs(seen)}", loss=_loss(seen))


def _cure(seen: Seen, failure: Failure) -> Found:
    who = f"a {failure.task} task"
    if failure.task == "master":
        who = "the job" if seen.job.is_local else "the master"
    jvm = failed_memory.jvm_of(seen, failure)
    if failure.cause in (Cause.HEAP, Cause.SHUFFLE_HEAP, Cause.CONTAINER, Cause.VIRTUAL) and seen.made_smaller(jvm):
        return Found(
            f"{who} ran out of memory in a container that mradvisor had made smaller, at {seen.granted_mb(jvm):,} MB",
            "the job is not at fault; its next run has its own size again",
        )
    wrong = next((found for found in settings_out_of_range.find(seen) if found.is_fatal), None)
    if wrong and failure.cause in (Cause.EXCEPTION, Cause.JVM_OPTIONS, Cause.EXIT):
        return Found(f"{who} failed, since {wrong.evidence}", wrong.advice, wrong.values)
    return CURES[failure.cause](seen, failure, who)


def _loss(seen: Seen) -> Loss:
    """All of a run that failed is lost. Of any other, the failed attempts are taken to be as long as the rest."""
    if seen.outcome.state != "SUCCEEDED":
        return Loss(seen.seconds, *seen.used)
    failed, launched = (
        seen.counters[f"{what}_MAPS"] + seen.counters[f"{what}_REDUCES"] for what in ("NUM_FAILED", "TOTAL_LAUNCHED")
    )
    task_seconds = (seen.counters["MILLIS_MAPS"] + seen.counters["MILLIS_REDUCES"]) / 1000
    task = failed_memory.task_of(seen.outcome.failure) if seen.outcome.failure else "map"
    return losses.of_work(seen, task, task_seconds * failed / max(1, failed, launched))


def _logs(seen: Seen) -> str:
    if seen.job.is_local or not seen.outcome.job_id:
        return "the driver's stderr"
    return f"`yarn logs -applicationId {seen.outcome.job_id.replace('job', 'application')}`"


def _threads(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(
        f"{who} could not make another thread",
        "more heap would not help: end threads and close clients that are no longer used, or have the limits on "
        "processes and address space raised for the user on the node (`ulimit -u`, `ulimit -v`, pids.max)",
    )


def _no_main_class(seen: Seen, failure: Failure, who: str) -> Found:
    """From Hadoop 3.2 on a variable can be given alone, which keeps the others that the job sets."""
    is_old = seen.cluster and seen.cluster.is_before(3, 2)
    values = {f"{name}.HADOOP_MAPRED_HOME": MAPRED_HOME for name in ENVIRONMENTS}
    return Found(
        f"{who} could not start, since MapReduce's own jars are not on its container's class path",
        "tell containers where MapReduce is installed, best in mapred-site.xml; if that is not Hadoop's own folder, "
        "give its path, and check mapreduce.application.classpath",
        dict.fromkeys(ENVIRONMENTS, f"HADOOP_MAPRED_HOME={MAPRED_HOME}") if is_old else values,
    )


def _jvm_options(seen: Seen, failure: Failure, who: str) -> Found:
    name = seen.job.options_key(failed_memory.jvm_of(seen, failure))
    return Found(f"the node's Java refused the options of {who}", f"correct {name}; {_logs(seen)} names the option")


def _split_metadata(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(
        f"the list of the job's splits is larger than the master's limit of {size(failure.limit or 0)}",
        "lift the limit; fewer and larger splits would also spare the master's heap",
        {settings.SPLIT_METADATA_BYTES: -1},
    )


def _counters(seen: Seen, failure: Failure, who: str) -> Found:
    """Only a task reads the limit from the job (YarnChild). The master and the client read their own site files."""
    return Found(
        f"the job has more counters, or groups of them, than the limit of {failure.limit:,}",
        "make fewer, and none from the data; only mapred-site.xml on every node and gateway can raise "
        "mapreduce.job.counters.max, since the master ignores the job's own value",
    )


def _disk(seen: Seen, failure: Failure, who: str) -> Found:
    """Compression is no sure cure: MapTask asks for room for each spill as it is before the codec."""
    folders = "mapreduce.cluster.local.dir" if seen.job.is_local else "yarn.nodemanager.local-dirs"
    return Found(
        f"{who} found its node's disk full",
        f"the code is not at fault: free space in the node's {folders}, or add a larger disk there",
    )


def _output_space(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(
        f"HDFS had no room for what {who} wrote",
        "the code is not at fault: see the folder's quota with `hdfs dfs -count -q -h`, and the DataNodes with "
        "`hdfs dfsadmin -report`",
    )


def _fetch(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(
        "reducers could not fetch the maps' output from a node",
        "a node is at fault, and not the code: check its disks, that its name resolves, and that its NodeManager's "
        "shuffle port can be reached; `mradvisor scan` lists the nodes that fail",
    )


def _script(seen: Seen, failure: Failure, who: str) -> Found:
    meaning = EXIT_CODES.get(failure.exit_code or 0, "the script itself failed")
    ending = "was not found (code 127)" if failure.exit_code == NOT_FOUND else f"exited with code {failure.exit_code}"
    return Found(f"the command of {who} {ending}", f"{meaning}; {_logs(seen)} has its messages")


def _exit(seen: Seen, failure: Failure, who: str) -> Found:
    meaning = JVM_EXIT_CODES.get(failure.exit_code or 0, "look for System.exit in the job's code")
    return Found(f"the JVM of {who} exited with code {failure.exit_code}", f"{meaning}; see {_logs(seen)}")


def _stuck(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(
        f"{who} got a container, but did not report within {duration(failure.limit or 0)}",
        "none of the job's code had run: its node was slow to copy the job's files, or to start a JVM",
    )


def _codec(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(
        f"{who} could not load a compression codec",
        f"install it on the nodes, or name another in {settings.CODEC}, the output's codec or io.compression.codecs; "
        f"{_logs(seen)} names it",
    )


def _refused(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(
        "the ResourceManager refused the job",
        "check that mapreduce.job.queuename names a running leaf queue that you may use; the driver's stderr says why",
    )


def _timeout(seen: Seen, failure: Failure, who: str) -> Found:
    seconds = failure.limit or seen.job.number(settings.TIMEOUT) / 1000
    how = "write a reporter:status: line to stderr" if seen.setup.runs_children else "call context.progress()"
    return Found(
        f"{who} reported no progress for {duration(seconds)}",
        f"{how} in its long loop, or allow it longer",
        {settings.TIMEOUT: min(LONGEST_TIMEOUT_MS, round(3000 * max(1, seconds)))},
    )


def _exception(seen: Seen, failure: Failure, who: str) -> Found:
    advice = "mend the code or the record"
    if failure.exception in MISSING_CLASS:
        advice = "a class is not in the job's jars: call job.setJarByClass(…), and give libraries with -libjars"
    return Found(f"{who} threw {failure.exception}", f"{advice}; {_logs(seen)} has the message")


def _cluster(seen: Seen, failure: Failure, who: str) -> Found:
    return Found(f"{who} was preempted, or lost its node", "the job is not at fault; use a queue with room for it")


CURES: dict[Cause, Callable[[Seen, Failure, str], Found]] = {
    Cause.HEAP: failed_memory.heap,
    Cause.SHUFFLE_HEAP: failed_memory.shuffle_heap,
    Cause.CONTAINER: failed_memory.killed,
    Cause.VIRTUAL: failed_memory.killed,
    Cause.ABOVE_MAXIMUM: failed_memory.above_maximum,
    Cause.THREADS: _threads,
    Cause.NO_MAIN_CLASS: _no_main_class,
    Cause.JVM_OPTIONS: _jvm_options,
    Cause.SPLIT_METADATA: _split_metadata,
    Cause.COUNTERS: _counters,
    Cause.DISK: _disk,
    Cause.OUTPUT_SPACE: _output_space,
    Cause.FETCH: _fetch,
    Cause.SCRIPT: _script,
    Cause.TIMEOUT: _timeout,
    Cause.EXCEPTION: _exception,
    Cause.CLUSTER: _cluster,
    Cause.CODEC: _codec,
    Cause.REFUSED: _refused,
    Cause.STUCK: _stuck,
    Cause.EXIT: _exit,
}
