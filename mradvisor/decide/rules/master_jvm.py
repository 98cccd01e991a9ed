"""A small job's master does little but start, and starts sooner with the quick compiler alone."""

from collections.abc import Mapping

from mradvisor.decide import cost, jvm_options, memory, rescue, start_up
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

# A master that tracks more tasks than this does real work.
MAX_TASKS = 500


def options(situation: Situation, shape: Shape) -> str:
    """Write the one value for both this rule and uber mode, since they share the setting."""
    job, key, flags = situation.job, settings.MASTER_OPTIONS, []
    work = Work(situation, shape)
    if shape.uber:
        flags.append(f"-Xmx{memory.uber_heap_mb(situation, shape, work)}m")
    if shape.lean_master:
        quick = not shape.uber or cost.is_short(cost.uber_seconds(work))
        flags += [jvm_options.QUICK_COMPILER] if quick else jvm_options.LATE_OPTIMIZER
        # A node can name a collector where no client sees it, and a JVM with two does not start.
        if not situation.chooses("master", jvm_options.COLLECTOR) and not rescue.obstacle(situation):
            flags.append(jvm_options.SERIAL)
            if shape.uber:
                flags += ["-Xmn64m", jvm_options.HUGE_PAGES]
    flags += start_up.flags(situation, shape, "master")
    return jvm_options.extended(job, key, key, flags)


class MasterJvm(Rule):
    field = "lean_master"
    names = (settings.MASTER_OPTIONS,)
    can_fail = False

    def objection(self, situation: Situation) -> Objection | None:
        if situation.chooses("master", jvm_options.COMPILER):
            return Objection(why=Why.TASK_OPTIONS, detail="the master's options may choose a compiler already")
        return None

    def fits(self, situation: Situation, shape: Shape) -> bool:
        own_uber = situation.job.flag(settings.UBER)
        return not own_uber and situation.maps(shape) + situation.reducers(shape) <= MAX_TASKS

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.MASTER_OPTIONS: options(situation, shape)}

    def reason(self, situation: Situation, shape: Shape) -> str:
        tasks = situation.maps(shape) + situation.reducers(shape)
        return f"a master of {tasks} tasks spends most of its CPU on starting its JVM"
