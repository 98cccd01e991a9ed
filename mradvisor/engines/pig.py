"""Apache Pig. It copies all of the site's settings into each job, and keeps its plan there as serialized objects."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar

from mradvisor.engines.planner import Planner, change, plain_text
from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.execution import Execution
from mradvisor.model.job import Job
from mradvisor.model.plan import Change
from mradvisor.model.risk import Kind
from mradvisor.model.trail import Trail

PACKAGE = "org.apache.pig."
JOB_CONTROL = f"{PACKAGE}backend.hadoop.PigJobControl.run"
SERIALIZER = f"{PACKAGE}impl.util.ObjectSerializer", "deserialize"
SIDES = "map", "reduce"
# Each of these writes one folder of files, through Hadoop's usual committer.
FILE_STORES = re.compile(
    r"(org\.apache\.pig\.(builtin|impl\.io)\.)?"
    r"(Pig|Bin|Json|Avro|Orc|Inter|TFile|SequenceFileInter)Storage|(org\.apache\.parquet\.pig\.)?ParquetStorer"
)
FILE_LOADERS = re.compile(rf"{FILE_STORES.pattern}|(org\.apache\.pig\.builtin\.)?(Text|Json)Loader")
PLAIN_FEATURES = {
    *("GROUP_BY", "COGROUP", "HASH_JOIN", "REPLICATED_JOIN", "DISTINCT", "FILTER", "UNION"),
    *("COMBINER", "MAP_PARTIALAGG", "MULTI_QUERY", "MAP_ONLY"),
}
# MapReduceLauncher.addGCParams adds this to the tasks' options, unless they name a collector.
COLLECTOR = "-XX:+UseParallelGC"
OF_TASKS = settings.CHILD_OPTIONS, *settings.TASK_OPTIONS.values()
# SET mapreduce.task.io.sort.mb 200;    LOAD 'logs/today'
SETTING_STATEMENT, PLACE = re.compile(r"(^|(?<=;)) ?set [^;]*;"), re.compile(r"\b(load|into) '[^']*'")
# What these give follows the order of rows, even in a later stage.
BY_POSITION = re.compile(r"\b(limit|rank|sample)\b")
PARTIAL_AGGREGATION = "pig.exec.mapPartAgg"


def _of_stores(side: str, getter: str) -> Trail:
    return Trail(*SERIALIZER, setting=f"pig.{side}.stores", getters=("getSFile", getter))


class Pig(Planner):
    name, title = "pig", "Pig"
    trails: ClassVar = {
        "script": Trail(*SERIALIZER, setting="pig.script"),
        "inputs": Trail(*SERIALIZER, setting="pig.loads", getters=("getLFile", "getFileName")),
        "loaders": Trail(*SERIALIZER, setting="pig.loads", getters=("getLFile", "getFuncName")),
        **{f"{side} folders": _of_stores(side, "getFileName") for side in SIDES},
        **{f"{side} stores": _of_stores(side, "getFuncName") for side in SIDES},
    }
    polling = "pig.jobcontrol.sleep", 5000
    map_bytes, reducer_bytes = "pig.maxCombinedSplitSize", "pig.exec.reducers.bytes.per.reducer"
    joining: ClassVar = {"pig.splitCombination": "true"}
    split_slack = 1.05

    def recognises(self, job: Job) -> bool:
        return job.role("input").startswith(f"{PACKAGE}backend.") and "pig.mapPlan" in job.values

    def job_name(self, job: Job) -> str:
        aliases = [alias for alias in job.items("pig.alias") if not alias[0].isdigit()]  # Pig numbers its own.
        return f"{job.name} ({', '.join(aliases)})" if aliases else job.name

    def chosen(self, job: Job) -> frozenset[str]:
        """A value that equals the site's is the user's too, if the script or its command line names the setting."""
        written = set(re.findall(r"[\w.-]+", " ".join([*job.seen.get("script", ()), job.text("pig.cmd.args")])))
        written = {settings.CURRENT_NAMES.get(name, name) for name in (word.removeprefix("-D") for word in written)}
        pigs_own = {name for name in OF_TASKS if job.text(name).removesuffix(COLLECTOR).strip() == job.of_site(name)}
        return self.fixed_reducers(job, job.chosen - pigs_own) | (written & job.values.keys())

    def stage(self, job: Job) -> Mapping[str, str]:
        script = PLACE.sub(r"\1 ?", SETTING_STATEMENT.sub("", plain_text("".join(job.seen.get("script", ())))))
        return {
            "script": script.strip() or job.text("pig.logical.plan.signature"),
            **{name: job.text(name) for name in ("pig.alias", "pig.job.feature", PARTIAL_AGGREGATION)},
        }

    def input_folders(self, job: Job) -> tuple[str, ...]:
        """A relative name stands for input that may be anywhere."""
        return tuple(folder for listed in job.seen.get("inputs", ("?",)) for folder in listed.split(","))

    def output_folders(self, job: Job) -> tuple[str, ...]:
        stores, folders = (job.all_seen(*(f"{side} {what}" for side in SIDES)) for what in ("stores", "folders"))
        are_files = stores and folders and all(map(FILE_STORES.fullmatch, stores))
        return tuple(dict.fromkeys(filter(None, (job.text(settings.OUTPUT), *(folders or ()))))) if are_files else ()

    def mark_bytes(self, job: Job) -> int:
        stores = set(job.all_seen(*(f"{side} stores" for side in SIDES)) or ())
        is_between_stages = stores == {f"{PACKAGE}impl.io.InterStorage"}
        return int(job.number_or("pig.interstorage.syncmarker.size", 10)) if is_between_stages else 0

    def runs_children(self, job: Job) -> bool:
        return "STREAMING" in job.items("pig.job.feature")

    def driver_waits(self, calls: Collection[str], command: str) -> bool:
        return JOB_CONTROL in calls or super().driver_waits(calls, command)

    def is_estimated(self, job: Job) -> bool:
        return job.text("pig.info.reducers.estimated.parallel") == str(job.reducers)

    def is_plain(self, job: Job) -> bool:
        """A limit that Pig has pushed into a loader, or into a stage of its own, is no feature of the job."""
        loaders, script = job.seen.get("loaders"), plain_text("".join(job.seen.get("script", ())))
        reads_files = bool(loaders and all(map(FILE_LOADERS.fullmatch, loaders)))
        has_own_partitioner = not (job.role("partitioner") or PACKAGE).startswith(PACKAGE)
        has_plain_features = PLAIN_FEATURES.issuperset(job.items("pig.job.feature"))
        return (
            reads_files and has_plain_features and not has_own_partitioner and not BY_POSITION.search(script or "rank")
        )

    def own_changes(self, job: Job, cluster: Cluster, threads: int) -> Iterator[Change]:
        yield from super().own_changes(job, cluster, threads)
        if "COMBINER" in job.items("pig.job.feature") and not job.text(PARTIAL_AGGREGATION):
            reason = "maps sum their groups in a hash table, and sort only what is left; Pig stops if that gains little"
            yield change(job, PARTIAL_AGGREGATION, "true", reason, Kind.RESHAPING)

    def values_for_reducers(self, execution: Execution, count: int) -> dict[str, object]:
        """Pig overwrites Hadoop's setting. Without a PARALLEL clause it makes a reducer for so many bytes."""
        return {self.reducer_bytes: math.ceil(execution.input_bytes / count)} if execution.input_bytes else {}

    def advice(self, values: Mapping[str, str]) -> str:
        """Write a properties file, for `pig -P`."""
        return "\n".join(f"{name}={value.replace('\\', '\\\\')}" for name, value in values.items())
