"""A reducer with little to do ends before the optimizing compiler has paid for itself."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import jvm_options
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach
from mradvisor.model.reasons import Objection, Why


def options(situation: Situation, shape: Shape, flags: list[str]) -> str:
    """The one value for both this rule and the in-memory shuffle, since they share the setting."""
    job = situation.job
    flags = [*flags, jvm_options.QUICK_COMPILER] if shape.quick_reducers else flags
    return jvm_options.extended(job, settings.REDUCE_OPTIONS, job.options_key("reduce"), flags)


class ReduceJvm(Rule):
    field, reach, names = "quick_reducers", Reach.JVM, (settings.REDUCE_OPTIONS,)

    def objection(self, situation: Situation) -> Objection | None:
        if jvm_options.chooses(situation.job, situation.job.options_key("reduce"), jvm_options.COMPILER):
            return Objection(why=Why.TASK_OPTIONS, detail="the reducers' options choose a compiler already")
        return None

    def options(self, situation: Situation) -> Sequence[object]:
        return super().options(situation) if situation.job.reducers else []

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return not shape.uber

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.REDUCE_OPTIONS: options(situation, shape, [])}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"a reducer has about {Work(situation, shape).reducer_seconds:.1f} s of work, too little to optimize"
