"""Snappy trades a little CPU for fewer bytes on links and disks."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import compression, memory, shipping, survey
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings, workers
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

PORTABLE_SNAPPY = "mradvisor.task.PortableSnappy"
# Each segment that a merge has open holds 768 KB more under Snappy. So many take 24 MB.
MOST_OPEN_SEGMENTS = 32
LACKING = Objection(why=Why.LIMITS, detail="a worker was seen to lack Snappy")


class Codec(Rule):
    field = "compress"
    names = (settings.COMPRESS, settings.CODEC)

    def options(self, situation: Situation) -> Sequence[object]:
        """A site that compresses already has chosen between its CPUs and its network."""
        return [True] if situation.job.reducers and not compression.own_codec(situation) else []

    def objection(self, situation: Situation) -> Objection | None:
        if refused := situation.objection("order"):
            return refused
        seen = situation.cluster.workers
        if seen.looks and workers.SNAPPY not in seen.codecs:
            return LACKING
        return None if is_known_to_work(situation) else shipping.objection(situation)

    def fits(self, situation: Situation, shape: Shape) -> bool:
        work = work_of(situation, shape)
        spills = work.largest_map.spills
        return min(spills, work.merge_factor(spills)) <= MOST_OPEN_SEGMENTS and memory.streams_fit(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        codec = compression.SNAPPY if is_known_to_work(situation) else PORTABLE_SNAPPY
        return {settings.COMPRESS: "true", settings.CODEC: codec}

    def reason(self, situation: Situation, shape: Shape) -> str:
        share = compression.of(situation, shape).share
        return f"Snappy leaves about {share:.0%} of the map output to be written and sent"


def is_known_to_work(situation: Situation) -> bool:
    """Say whether Hadoop's own Snappy will do: workers were seen to have it, or the site names it for map output."""
    is_sites = situation.job.text(settings.CODEC) == compression.SNAPPY
    is_seen = workers.SNAPPY in situation.cluster.workers.codecs
    return (is_sites or is_seen) and survey.has_usual_surroundings(situation)
