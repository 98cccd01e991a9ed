"""Each map costs a JVM, and maps beyond the cores only wait for each other. Adjacent splits can be one map."""

import math
from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Shape, Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.advice import Reach
from mradvisor.model.reasons import Objection, Why

# A merged split has its blocks on different nodes. With three copies, up to three nodes still hold all of them.
MAX_NODES = 3
# A failed map starts again from its first byte.
MAX_MAP_SECONDS = 300
WRITE_LIMITS = "mapreduce.task.local-fs.write-limit.bytes", "mapreduce.job.local-fs.single-disk-limit.bytes"


class Splits(Rule):
    field, reach = "splits_per_map", Reach.RESHAPING
    names = (settings.MIN_SPLIT, settings.MAX_SPLIT)

    def options(self, situation: Situation) -> Sequence[object]:
        longest = max(map(len, situation.runs), default=1)
        for_waves = (math.ceil(len(situation.job.splits) / (situation.cluster.cores * waves)) for waves in range(1, 9))
        return sorted({min(longest, count) for count in (*for_waves, 2, 4, 8, 16)} - {0, 1})

    def objection(self, situation: Situation) -> Objection | None:
        job = situation.job
        if not job.reducers and not situation.policy.allow_layout:
            return Objection(why=Why.LAYOUT, detail="a map-only job writes one file for each split")
        if situation.cluster.nodes > MAX_NODES:
            return Objection(why=Why.LIMITS, detail=f"above {MAX_NODES} nodes a merged split is no longer local")
        if any(job.number(limit, -1) >= 0 for limit in WRITE_LIMITS):
            return Objection(why=Why.LIMITS, detail="the site limits what one task may write")
        return situation.objection("splits")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return Work(situation, shape).largest_map.seconds <= MAX_MAP_SECONDS

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.MIN_SPLIT: shape.splits_per_map * situation.job.block_bytes}

    def reason(self, situation: Situation, shape: Shape) -> str:
        maps = len(situation.groups(shape.splits_per_map)[0])
        return f"{maps} maps in place of {len(situation.job.splits)}, for {situation.cluster.cores} cores"
