"""Works out what the site and the job give each kind of JVM: its options, its environment and its resources."""

import re
from collections.abc import Iterator

from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job, Jvm, Task

# MRJobConfig.DEFAULT_MAPRED_ADMIN_USER_ENV, which is the master's default too.
ADMIN_ENVIRONMENT = "LD_LIBRARY_PATH={{HADOOP_COMMON_HOME}}/lib/native"
NODE_ENVIRONMENT, INHERITED = "yarn.nodemanager.admin-env", "yarn.nodemanager.env-whitelist"
# A=1,B=2 (Apps.VARVAL_SPLITTER)
VARIABLE = re.compile(r"(?:^|(?<=,))([A-Za-z_]\w*)=([^,]*)")
# A JVM reads options from these. The first overrules its command line.
OPTION_VARIABLES = "_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "IBM_JAVA_OPTIONS", "OPENJ9_JAVA_OPTIONS"
# Options that only the worker can read: $GC_FLAGS, {{GC_FLAGS}}, `cat flags`, @flags, -XX:Flags=.hotspotrc
UNSEEN = re.compile(r"""(^|[\s"'])(\$|\{\{|`|@)|-XX:(Flags|VMOptionsFile)=""")
HEAP = re.compile(r"-Xmx|-XX:MaxHeapSize")
# These change how fast a JVM runs or what it logs, and nothing that its code computes. The last two are what Hadoop
# itself gives to tasks alone.
UNNOTICED = re.compile(
    r"-Xm[xsn]\w+|-server|-verbose:\w+|-Xlog(gc)?:\S*"
    r"|-XX:[+-](Use\w+GC|Print\w+|TieredCompilation|UseTransparentHugePages|UseNUMA|HeapDumpOnOutOfMemoryError)"
    r"|-XX:((Max)?NewSize|NewRatio|SurvivorRatio|(Parallel|Conc)GCThreads|MaxGCPauseMillis|Tier\w+|HeapDumpPath)=\S+"
    r"|-Djava\.net\.preferIPv4Stack=\w+|-Dhadoop\.metrics\.log\.level=\w+"
)


def _variables(job: Job, key: str, default: str = "", *, singly: bool = True) -> dict[str, str]:
    """Read `KEY = A=1,B=2`, and over it `KEY.A = 1`, as Apps.setEnvFromInputProperty does."""
    listed = dict(VARIABLE.findall(job.values.get(key, default)))
    prefix = f"{key}."
    single = {name.removeprefix(prefix): value for name, value in job.values.items() if name.startswith(prefix)}
    return listed | single if singly else listed


def _environment(job: Job, jvm: Jvm, *, singly: bool = True) -> dict[str, list[str]]:
    """Give each variable's parts. Hadoop adds the job's value to the administrator's."""
    if jvm == "master":
        admin, own, shared = "yarn.app.mapreduce.am.admin.user.env", "yarn.app.mapreduce.am.env", ""
    else:
        admin, own, shared = "mapreduce.admin.user.env", f"mapreduce.{jvm}.env", job.text("mapred.child.env")
    parts: dict[str, list[str]] = {}
    for key, default in (admin, ADMIN_ENVIRONMENT), (own, shared), (NODE_ENVIRONMENT, ""):
        for name, value in _variables(job, key, default, singly=singly).items():
            parts.setdefault(name, []).append(value)
    return parts


def _from_variables(job: Job, jvm: Jvm, names: tuple[str, ...]) -> str:
    """Give the options in these variables. One that a container inherits from its node stands as `$NAME`."""
    # A Hadoop that ignores `KEY.A` keeps the value that it would have replaced.
    environments = [_environment(job, jvm, singly=singly) for singly in (True, False)]
    given = [part for environment in environments for name in names for part in environment.get(name, [])]
    return " ".join([*given, *(f"${name}" for name in names if name in job.items(INHERITED))])


def all_options(job: Job, jvm: Jvm) -> str:
    return f"{job.options(jvm)} {_from_variables(job, jvm, OPTION_VARIABLES)}"


def heap_is_ours(job: Job, cluster: Cluster, jvm: Jvm) -> bool:
    """Tell whether the JVM's heap is known, and follows an -Xmx at the end of its options."""
    overruling = _from_variables(job, jvm, OPTION_VARIABLES[:1])
    if HEAP.search(overruling) or UNSEEN.search(f"{job.options(jvm)} {overruling}"):
        return False
    # Before Hadoop 3 a task without -Xmx gets the JVM's default, a share of the worker's memory.
    return jvm == "master" or bool(job.set_heap_mb(jvm)) or not cluster.is_before(3, 0)


def differences(job: Job, cluster: Cluster, task: Task) -> Iterator[str]:
    """Name each thing that a task would find otherwise in the master. Values can be secret, and are not named."""
    both: tuple[Jvm, Jvm] = task, "master"
    own, masters = ([option for option in job.options(jvm).split() if not UNNOTICED.fullmatch(option)] for jvm in both)
    if own != masters:
        yield "JVM options"
    # `KEY.A` is read from Hadoop 3.2 on, and an older client may submit to a newer cluster.
    for singly in (True, False) if cluster.is_before(3, 2) else (True,):
        mine, theirs = (_environment(job, jvm, singly=singly) for jvm in both)
        yield from (f"value of {name}" for name in sorted(mine | theirs) if mine.get(name) != theirs.get(name))
    if not (heap_is_ours(job, cluster, task) and heap_is_ours(job, cluster, "master")):
        yield "heap"
    granted = {name: job.text(key) for key, name in job.resources("master").items()}
    for key, name in job.resources(task).items():
        if name not in settings.MEMORY_RESOURCES and job.text(key) != granted.get(name):
            yield f"amount of {name}"
    labels = f"mapreduce.{task}.node-label-expression", "mapreduce.job.am.node-label-expression"
    if job.text(labels[0]) != job.text(labels[1]):
        yield "node labels"
    if job.flag("mapreduce.job.classloader"):
        yield "class loaders"
    if job.flag("mapreduce.task.profile"):
        yield "profiler"
