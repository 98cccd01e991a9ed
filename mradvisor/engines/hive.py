"""Apache Hive on MapReduce. Its tasks write their own files, beside the folders that its plan names."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar
from urllib.parse import unquote_plus

from mradvisor.engines.planner import Planner, change, plain_text
from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job
from mradvisor.model.plan import Change
from mradvisor.model.risk import Kind
from mradvisor.model.trail import Trail

PACKAGE = "org.apache.hadoop.hive.ql."
SUBMITTING_CALL = f"{PACKAGE}exec.mr.ExecDriver.execute"
UTILITIES = f"{PACKAGE}exec.Utilities"
SIDES = "Map", "Reduce"
# Its site files, and its defaults: those of Hive 4, and those that earlier releases load from a stream.
SITE_SOURCE = re.compile(r"(.*/)?(hive|hivemetastore|hiveserver2|metastore)-site\.xml|HiveConf\.java|.*InputStream@\w+")
# ExecDriver.addOpensFlagsIfNeeded adds these to each JVM's options.
OPENS = re.compile(r"\s*--add-opens=\S+")
OF_JVMS = settings.MASTER_OPTIONS, *settings.TASK_OPTIONS.values()
# What is read of each operator. Only those that write files have most of these.
GETTERS = {
    "operators": ("getOperatorId",),
    "sinks": ("getConf", "getDirName"),
    "statistics": ("getConf", "getTmpStatsDir"),
    "write types": ("getConf", "getWriteType"),
    "insert-only": ("getConf", "isMmTable"),
    "foreign": ("getConf", "getTableInfo", "isNonNative"),
    "reducers": ("getConf", "getNumReducers"),
    "linked": ("getConf", "isLinkedFileSink"),
}
# INSERT OVERWRITE DIRECTORY '/reports/today'
PLACE = re.compile(r"""\b(directory|location|inpath) (['"]).*?\2""")
# Before the name of a sink's folder: where a task writes, and where it commits in Hive 4 and in earlier releases.
STAGING = "_task_tmp.", "-tmp.", "_tmp."
PLAIN_OPERATORS = {"TS", "FIL", "SEL", "GBY", "RS", "JOIN", "MAPJOIN", "UNION", "FS"}
# What these give follows the order of rows, even in a later stage.
BY_POSITION = re.compile(r"\b(limit|over)\b")
QUOTED = re.compile(r"""(['"]).*?(\1|$)""")
QUOTED_IN_TAIL = re.compile(r"""^.*['"]""", re.DOTALL)
MAP_AGGREGATION = "hive.map.aggr"


def _seen(job: Job, what: str) -> tuple[str, ...] | None:
    return job.all_seen(*(f"{side} {what}" for side in SIDES[: 2 if job.reducers else 1]))


class Hive(Planner):
    name, title = "hive", "Hive"
    trails: ClassVar = {
        **{
            f"{side} {what}": Trail(UTILITIES, f"get{side}Work", getters=("getAllOperators", *getters))
            for side in SIDES
            for what, getters in GETTERS.items()
        },
        "samples": Trail(UTILITIES, "getMapWork", getters=("getNameToSplitSample", "keySet")),
        "foreign inputs": Trail(
            UTILITIES, "getMapWork", getters=("getPathToPartitionInfo", "values", "getTableDesc", "isNonNative")
        ),
        "set": Trail(f"{PACKAGE}session.SessionState", "get", "", getters=("getOverriddenConfigurations", "keySet")),
    }
    polling = "hive.exec.counters.pull.interval", 1000
    map_bytes, reducer_bytes = settings.MAX_SPLIT, "hive.exec.reducers.bytes.per.reducer"
    joining: ClassVar = {"hive.input.format": f"{PACKAGE}io.CombineHiveInputFormat"}
    split_slack = 0.95

    def recognises(self, job: Job) -> bool:
        return job.role("mapper").startswith(PACKAGE)

    def chosen(self, job: Job) -> frozenset[str]:
        of_site = {name for name, source in job.sources.items() if SITE_SOURCE.fullmatch(source)}
        hives_own = {name for name in OF_JVMS if OPENS.sub("", job.text(name)) == job.of_site(name)}
        return self.fixed_reducers(job, job.chosen - of_site - hives_own)

    def stage(self, job: Job) -> Mapping[str, str]:
        return {
            "query": PLACE.sub(r"\1 ?", plain_text(unquote_plus(job.text("hive.query.string")))),
            "stage": "".join(re.findall(r"\(Stage-\d+\)$", job.name)),
            "operators": " ".join(sorted(_seen(job, "operators") or ())),
        }

    def recurring_marks(self, job: Job) -> tuple[str, ...]:
        """Its name is a shortened query, which may be cut in the middle of a date."""
        stage = self.stage(job)
        return stage["query"] or job.name, stage["stage"]

    def without_values(self, name: str) -> str:
        """The middle of the query may be left out, and with it one of a text's quotes."""
        head, dots, tail = name.partition("...")
        return QUOTED.sub("?", head) + dots + QUOTED_IN_TAIL.sub("?", tail)

    def output_folders(self, job: Job) -> tuple[str, ...]:
        """Transactional and foreign tables are written in place. Unions, and stages that run at once, share folders."""
        kinds = [_seen(job, what) for what in ("write types", "insert-only", "foreign", "linked")]
        sinks, statistics = _seen(job, "sinks"), _seen(job, "statistics")
        is_staged = all(kind is not None and set(kind) <= {"NOT_ACID", "false"} for kind in kinds)
        if not sinks or statistics is None or not is_staged or job.flag("hive.exec.parallel"):
            return ()
        places = [sink.rpartition("/") for sink in sinks]
        staged = [f"{parent}/{prefix}{name}" for parent, _, name in places for prefix in STAGING]
        return tuple(dict.fromkeys([*staged, *filter(None, statistics)]))

    def runs_children(self, job: Job) -> bool:
        return any(operator.startswith("SCR_") for operator in _seen(job, "operators") or ())

    def driver_waits(self, calls: Collection[str], command: str) -> bool:
        return SUBMITTING_CALL in calls

    def is_estimated(self, job: Job) -> bool:
        """Hive makes one reducer for so many bytes, unless the query or the user fixes their number."""
        by_user = {settings.CURRENT_NAMES.get(name, name) for name in job.seen.get("set", [settings.REDUCERS])}
        return set(job.seen.get("Map reducers", ())) == {"-1"} and settings.REDUCERS not in by_user

    def is_plain(self, job: Job) -> bool:
        kinds = {operator.rpartition("_")[0] for operator in _seen(job, "operators") or ["?"]}
        reads_all = job.seen.get("samples") == () and set(job.seen.get("foreign inputs", ())) == {"false"}
        is_combined = job.role("input") == f"{PACKAGE}io.CombineHiveInputFormat"
        is_by_position = BY_POSITION.search(self.stage(job)["query"]) or job.flag("hive.exec.infer.bucket.sort")
        return kinds <= PLAIN_OPERATORS and reads_all and is_combined and not is_by_position

    def own_changes(self, job: Job, cluster: Cluster, threads: int) -> Iterator[Change]:
        yield from super().own_changes(job, cluster, threads)
        has_groups = any(operator.startswith("GBY_") for operator in job.seen.get("Reduce operators", ()))
        if has_groups and job.text(MAP_AGGREGATION).lower() == "false":
            reason = "maps sum their groups in a hash table, and shuffle only what is left"
            yield change(job, MAP_AGGREGATION, "true", reason, Kind.RESHAPING)

    def advice(self, values: Mapping[str, str]) -> str:
        return "\n".join(f"SET {name}={value.replace(';', '\\;')};" for name, value in values.items())
