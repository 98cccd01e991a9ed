"""One reducer leaves the other cores idle. Several share its keys by range, and their parts make its one file."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import joining, shipping
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules import splits
from mradvisor.decide.rules.local_reduce_threads import LocalReduceThreads
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import work_of
from mradvisor.model import ranges, settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.risk import Kind
from mradvisor.model.shape import UNTUNED, Shape

UNTRIED = Objection(why=Why.NO_PROFILE, detail="ranges on the owner's word need a trial; --probe always makes one")


def _untried_word(situation: Situation) -> Objection | None:
    """A word may have been given for the maps' sake, before it could allow ranges."""
    is_tried = situation.profile and "ranges" not in situation.profile.untried
    return UNTRIED if not is_tried and situation.proof.objection("ranges", frozenset()) else None


class KeyRanges(Rule):
    field = "key_ranges"
    names = (
        settings.PARTITIONER,
        settings.OLD_PARTITIONER,
        settings.REDUCERS,
        settings.COMMITTER_FACTORY,
        settings.NAMED_COMMITTER,
        settings.OLD_COMMITTER,
    )
    # With one reducer, MapTask makes no partitioner.
    idle_names = settings.PARTITIONER, settings.OLD_PARTITIONER
    stands_for = ("reducers",)

    def kind(self, name: str) -> Kind:
        """More reducers would change the output's files, but for the join."""
        return Kind.RESHAPING

    def options(self, situation: Situation) -> Sequence[object]:
        if not joining.has_meaning(situation.job) or situation.may_be_uber_already:
            return []
        cluster, room = situation.cluster, situation.room
        most = min(room.threads, joining.MAX_RANGES, situation.ranging.most or joining.MAX_RANGES)
        if not cluster.is_local:
            reducer_mb = cluster.rounded_mb(situation.job.container_mb("reduce"))
            most = min(most, room.slots("reduce", reducer_mb, situation.master_mb))
        counts = {min(most, room.nodes), *(most >> halvings for halvings in range(most.bit_length()))}
        return sorted(counts - {1})

    def objection(self, situation: Situation) -> Objection | None:
        return (
            joining.obstacle(situation.job, situation.cluster)
            or situation.objection("ranges")
            or _untried_word(situation)
            or shipping.objection(situation)
            or situation.ranging.objection
        )

    def fits(self, situation: Situation, shape: Shape) -> bool:
        count = shape.key_ranges or 1
        if shape.uber or shape.reducers or count > (situation.ranging.most or joining.MAX_RANGES):
            return False
        threads = LocalReduceThreads()  # More reducers would fill those that the job has of its own.
        crowded = situation.cluster.is_local and situation.reduce_threads(UNTUNED) > 1
        if crowded and (threads.objection(situation) or not threads.fits(situation, shape)):
            return False
        return situation.maps(shape) * count <= splits.MAX_FETCHES

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        values = ranges.values(situation.job, shape.key_ranges or 1, joining.copy_bytes(situation))
        if situation.job.text(settings.JOIN_COPY_BYTES):
            del values[settings.JOIN_COPY_BYTES]
        return values

    def reason(self, situation: Situation, shape: Shape) -> str:
        work = work_of(situation, shape)
        largest_mb = work.largest_reducer_bytes / MB
        shared = f"{shape.key_ranges} reducers each take a range of keys, the largest {largest_mb:,.0f} MB"
        if joining.is_copied(situation, work.output_bytes):
            return f"{shared}, and their parts are copied into the job's one file"
        return f"{shared}, and HDFS joins their parts into the job's one file, with a short block at each join"
