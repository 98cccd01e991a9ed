"""Writes the JVM options of a candidate plan's maps or reducers. Several rules share each of the two settings."""

from mradvisor.decide import jvm_options, memory, start_up
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.job import Task
from mradvisor.model.shape import Shape

YOUNG_MB = 64


def of(situation: Situation, shape: Shape, task: Task) -> dict[str, object]:
    job = situation.job
    if task == "map":
        lean, quick, extra_mb = shape.lean_maps, shape.quick_maps, memory.extra_map_heap_mb(situation, shape)
    else:
        lean, quick = shape.lean_reducers, shape.quick_reducers
        extra_mb = memory.extra_reduce_heap_mb(situation, shape, Work(situation, shape))
    flags = [f"-Xmx{job.heap_mb(task) + extra_mb}m"] if extra_mb else []
    if lean:
        flags += [jvm_options.SERIAL, f"-Xmn{YOUNG_MB}m"]
    if lean and not situation.runs_children:
        # Huge pages round the JVM's memory up, and scripts share the container with it.
        flags.append(jvm_options.HUGE_PAGES)
    if quick:
        flags.append(jvm_options.QUICK_COMPILER)
    elif lean and not situation.chooses(task, jvm_options.COMPILER):
        flags += jvm_options.LATE_OPTIMIZER
    flags += start_up.flags(situation, shape, task)
    key = settings.TASK_OPTIONS[task]
    return {key: jvm_options.extended(job, key, job.options_key(task), flags)}
