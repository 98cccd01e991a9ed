"""Writes every setting of a candidate plan's maps or reducers. Several rules share each, and all must say the same."""

from mradvisor.decide import jvm_options, memory
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings
from mradvisor.model.footprint import YOUNG_MB
from mradvisor.model.job import Task
from mradvisor.model.shape import Shape


def of(situation: Situation, shape: Shape, task: Task) -> dict[str, object]:
    """Give the JVM's options, and the container's size where it changes."""
    job, values = situation.job, dict[str, object]()
    size, own = memory.size(situation, shape, task), memory.own(situation, task)
    # On Hadoop 3 a heap that is not set would follow the container.
    flags = [f"-Xmx{size.heap_mb}m"] if size != own else []
    flags += _flags(situation, shape, task)
    if flags:
        key = settings.TASK_OPTIONS[task]
        values[key] = jvm_options.extended(job, key, job.options_key(task), flags)
    if size != own:  # And a container that is not set would follow the heap.
        values[settings.TASK_MB[task]] = size.container_mb
    if task == "reduce" and shape.small_reducers and not shape.shuffle_in_memory:
        values[settings.SHUFFLE_BYTES] = memory.small_shuffle_base_bytes(situation, work_of(situation, shape))
    return values


def _flags(situation: Situation, shape: Shape, task: Task) -> list[str]:
    lean, quick = memory.is_lean(shape, task), shape.quick_maps if task == "map" else shape.quick_reducers
    flags = [jvm_options.SERIAL, f"-Xmn{YOUNG_MB}m"] if lean else []
    if lean and not situation.runs_children:
        # Huge pages round the JVM's memory up, and scripts share the container with it.
        flags.append(jvm_options.HUGE_PAGES)
    if quick:
        flags.append(jvm_options.QUICK_COMPILER)
    elif lean and not situation.chooses(task, jvm_options.COMPILER):
        flags += jvm_options.LATE_OPTIMIZER
    return flags
