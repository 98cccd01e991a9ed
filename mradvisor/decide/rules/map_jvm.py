"""A map makes short-lived garbage around one large buffer, which the serial collector handles at the least cost."""

from collections.abc import Mapping

from mradvisor.decide import cost, jvm_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach
from mradvisor.model.reasons import Objection, Why

YOUNG_MB = 64
# What a map's JVM holds beside the sort buffer and the mapper's objects.
FRAMEWORK_MB = 64


class MapJvm(Rule):
    field, reach, names = "lean_maps", Reach.JVM, (settings.MAP_OPTIONS,)

    def objection(self, situation: Situation) -> Objection | None:
        job = situation.job
        if job.runs_children:
            return Objection(why=Why.OPAQUE, detail="the job's scripts share the container's memory with the JVM")
        key = job.options_key("map")
        if jvm_options.chooses(job, key, jvm_options.COLLECTOR) or jvm_options.chooses(job, key, jvm_options.COMPILER):
            return Objection(why=Why.TASK_OPTIONS, detail="the maps' options choose a collector or a compiler already")
        return situation.objection("memory")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        """The young generation is lost to long-lived objects, so the rest must hold twice what the probe saw."""
        needed_mb = situation.sort_mb(shape) + 2 * situation.held_mb + FRAMEWORK_MB + YOUNG_MB
        return not shape.uber and needed_mb <= 0.8 * situation.job.heap_mb("map")

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        flags = [jvm_options.SERIAL, f"-Xmn{YOUNG_MB}m", jvm_options.HUGE_PAGES]
        if cost.is_short(Work(situation, shape).largest_map.seconds):
            flags.append(jvm_options.QUICK_COMPILER)
        job = situation.job
        return {settings.MAP_OPTIONS: jvm_options.extended(job, settings.MAP_OPTIONS, job.options_key("map"), flags)}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return (
            f"a map keeps {situation.sort_mb(shape) + situation.held_mb:.0f} MB of its "
            f"{situation.job.heap_mb('map')} MB heap alive, so the serial collector and huge pages cost least"
        )
