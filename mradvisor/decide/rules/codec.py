"""Snappy trades a little CPU for fewer bytes on links and disks."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import compression, memory, shipping, survey
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings, workers
from mradvisor.model.job import Task
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

PORTABLE_SNAPPY = "mradvisor.task.PortableSnappy"
# What a merge's open files may hold of a task's container. The distributions' usual settings come to this: Snappy, a
# merge factor of 100, and 2 GB.
MOST_STREAMS_SHARE = 0.04
LACKING = Objection(why=Why.LIMITS, detail="a worker was seen to lack Snappy")
OTHER_BUFFER = Objection(why=Why.LIMITS, detail=f"{compression.SNAPPY_BUFFER} is not the usual size")


class Codec(Rule):
    field = "compress"
    names = (settings.COMPRESS, settings.CODEC)

    def options(self, situation: Situation) -> Sequence[object]:
        is_quick_already = compression.family_of(situation, UNTUNED) is compression.QUICK
        return super().options(situation) if situation.job.reducers and not is_quick_already else []

    def objection(self, situation: Situation) -> Objection | None:
        """Merges take their files in the order of their compressed sizes, and with them a key's values.

        That holds for a map with more spills than its merge factor, and for a reducer's files on disk. Plain Hadoop
        repeats both orders, and only an estimate could say that neither case will come about.
        """
        if refused := situation.objection("order"):
            return refused
        seen = situation.cluster.workers
        if seen.looks and workers.SNAPPY not in seen.codecs:
            return LACKING
        if not compression.has_usual_buffer(situation.job):
            return OTHER_BUFFER
        return None if _is_known_to_work(situation) else shipping.objection(situation)

    def fits(self, situation: Situation, shape: Shape) -> bool:
        work = work_of(situation, shape)
        spills = work.largest_map.spills
        factor = work.merge_factor(spills)
        maps_fit = _streams_fit(situation, "map", min(factor, spills))
        return maps_fit and _streams_fit(situation, "reduce", min(factor, work.maps))

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        codec = compression.SNAPPY if _is_known_to_work(situation) else PORTABLE_SNAPPY
        return {settings.COMPRESS: "true", settings.CODEC: codec}

    def reason(self, situation: Situation, shape: Shape) -> str:
        share = compression.of(situation, shape).share
        return f"Snappy leaves about {share:.0%} of the map output to be written and sent"


def _streams_fit(situation: Situation, task: Task, open_files: int) -> bool:
    return open_files * compression.STREAM_BYTES <= MOST_STREAMS_SHARE * memory.own(situation, task).container_mb * MB


def _is_known_to_work(situation: Situation) -> bool:
    """Say whether Hadoop's own Snappy will do: workers were seen to have it, or the site names it for map output."""
    is_sites = situation.job.text(settings.CODEC) == compression.SNAPPY
    is_seen = workers.SNAPPY in situation.cluster.workers.codecs
    return (is_sites or is_seen) and survey.has_usual_surroundings(situation)
