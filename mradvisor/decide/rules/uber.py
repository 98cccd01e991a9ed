"""A short job spends most of its time starting containers. In uber mode its tasks run in the master's JVM."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import cost, memory
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules import master_jvm
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach
from mradvisor.model.job import HARMLESS_OPTION, Job
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape

# Uber mode gives up retries, so a failure must be cheap to run again.
MAX_SECONDS = 120
TASK_ENVIRONMENTS = "mapreduce.admin.user.env", "mapred.child.env", "mapreduce.map.env", "mapreduce.reduce.env"
MASTER_ENVIRONMENTS = "yarn.app.mapreduce.am.admin.user.env", "yarn.app.mapreduce.am.env"
# Below this share of a reducer's heap, every map output is merged in memory whatever the heap.
SMALL_SHUFFLE = 0.1
# Uber mode would drop these.
TASK_SETTINGS = (
    *(
        f"mapreduce.{task}.{what}"
        for task in ("map", "reduce")
        for what in ("env", "java.opts", "maxattempts", "failures.maxpercent", "skip.maxrecords", "skip.maxgroups")
    ),
    "mapred.child.env",
    "mapred.child.java.opts",
    "mapreduce.task.timeout",
)


def _variables(job: Job, keys: tuple[str, ...]) -> set[str]:
    """Hadoop takes both `KEY = A=1,B=2` and `KEY.A = 1`."""
    singly = {
        f"{name.rpartition('.')[2]}={value}" for name, value in job.values.items() if name.rpartition(".")[0] in keys
    }
    return singly | {item for key in keys for item in job.items(key)}


class Uber(Rule):
    field, reach = "uber", Reach.JVM
    names = (settings.UBER, settings.UBER_MAPS, settings.UBER_BYTES, settings.MASTER_MB, settings.MASTER_OPTIONS)

    def options(self, situation: Situation) -> Sequence[object]:
        job = situation.job
        possible = (
            job.reducers <= 1
            and not job.flag(settings.UBER)
            and "Chain" not in job.role("mapper") + job.role("reducer")
        )
        return super().options(situation) if possible else []

    def objection(self, situation: Situation) -> Objection | None:
        job = situation.job
        for name in job.chosen:
            if name.startswith(TASK_SETTINGS):
                return Objection(why=Why.TASK_OPTIONS, detail=f"uber mode would drop {name}")
        for key in job.options_key("map"), job.options_key("reduce"):
            if not all(map(HARMLESS_OPTION.fullmatch, job.text(key).split())) or "-Xss" in job.text(key):
                return Objection(why=Why.TASK_OPTIONS, detail=f"uber mode would drop the site's {key}")
        if not _variables(job, TASK_ENVIRONMENTS) <= _variables(job, MASTER_ENVIRONMENTS):
            return Objection(
                why=Why.TASK_OPTIONS, detail="uber mode would drop the environment that the site gives tasks"
            )
        if any(past.retried for past in situation.past):
            return Objection(why=Why.FAILED_BEFORE, detail="an earlier run needed a retry, and uber mode has none")
        return situation.objection("uber")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        cluster = situation.cluster
        work = Work(situation, shape)
        # A larger heap keeps other map outputs in memory, and so merges them in another order.
        if (
            situation.objection("order")
            and work.maps > 1
            and work.reducer_bytes > SMALL_SHUFFLE * situation.job.heap_mb("reduce") * MB
        ):
            return False
        roomy = not situation.is_busy and memory.uber_mb(situation, shape, work) <= min(
            cluster.container_max_mb, cluster.node_mb
        )
        return roomy and situation.reducers(shape) <= 1 and cost.forecast(situation, shape).seconds < MAX_SECONDS

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {
            settings.UBER: "true",
            settings.UBER_MAPS: max(9, situation.maps(shape)),
            settings.UBER_BYTES: situation.input_bytes + MB,
            settings.MASTER_MB: memory.uber_mb(situation, shape, Work(situation, shape)),
            settings.MASTER_OPTIONS: master_jvm.options(situation, shape),
        }

    def reason(self, situation: Situation, shape: Shape) -> str:
        tasks = situation.maps(shape) + situation.reducers(shape)
        return f"{tasks} short tasks run in the master, which gets a task's memory on top of its own"
