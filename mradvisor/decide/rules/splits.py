"""Each map costs a JVM, and maps beyond the cores only wait for each other; with too few, cores are idle."""

import math
from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule, fixed
from mradvisor.decide.rules.local_threads import LocalThreads
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import UNTUNED, Shape
from mradvisor.model.units import plural

# A failed map starts again from its first byte.
MAX_MAP_SECONDS = 300
# Each reducer fetches from each map, and the master tracks every task.
MAX_FETCHES, MAX_MAPS = 1_000_000, 20_000
WRITE_LIMITS = settings.MAX_TASK_WRITES, settings.MAX_DISK_WRITES


def _most_maps(situation: Situation) -> float:
    """Give the limit above which JobSubmitter refuses a job."""
    limit = situation.job.number(settings.MAX_MAPS)
    return limit if limit >= 0 else math.inf


class Splits(Rule):
    field = "maps"
    names = (settings.MIN_SPLIT, settings.MAX_SPLIT)

    def options(self, situation: Situation) -> Sequence[object]:
        cores, splits = situation.cluster.cores, len(situation.job.splits)
        counts = {1, 2, cores // 4, cores // 2, *(cores * waves for waves in (1, 2, 3, 4, 6, 8))}
        counts |= {splits // 16, splits // 8, splits // 4, splits // 2, splits * 2}
        layouts = {situation.cuts.layout(count): count for count in sorted(counts - {0}, reverse=True) if splits}
        return [count for (maps, _), count in layouts.items() if maps != splits]

    def objection(self, situation: Situation) -> Objection | None:
        job = situation.job
        if not job.reducers and not situation.policy.allow_layout:
            return Objection(why=Why.LAYOUT, detail="a map-only job writes one file for each split")
        if any(job.number(limit) >= 0 for limit in WRITE_LIMITS):
            return Objection(why=Why.LIMITS, detail="the site limits what one task may write")
        if len(job.splits) > _most_maps(situation):
            return Objection(why=Why.LIMITS, detail=f"the job has more maps than {settings.MAX_MAPS} allows")
        # The old API cuts by this hint. Up to its default of two, it may be the local runner's doing.
        is_hinted = job.number(settings.MAPS_HINT) > settings.default(settings.MAPS_HINT)
        if is_hinted and not job.flag(settings.NEW_API) and (objection := fixed(situation, settings.MAPS_HINT)):
            return objection
        return situation.objection("splits")

    def fits(self, situation: Situation, shape: Shape) -> bool:
        work, splits = Work(situation, shape), len(situation.job.splits)
        if situation.may_be_uber_already:  # Crossing this limit would turn uber mode on or off.
            most = situation.job.number(settings.UBER_MAPS)
            if (work.maps <= most) != (splits <= most):
                return False
        if work.maps > splits:
            allowed = work.maps <= min(MAX_MAPS, _most_maps(situation)) and work.maps * work.reducers <= MAX_FETCHES
            return allowed and self._may_run_at_once(situation, shape)
        grows = situation.profile and situation.unbounded_memory
        return work.maps < splits and not grows and work.largest_map.seconds <= MAX_MAP_SECONDS

    def _may_run_at_once(self, situation: Situation, shape: Shape) -> bool:
        """Tell whether more maps may fill local threads that the job has, and would have left idle."""
        if not situation.cluster.is_local or situation.threads(UNTUNED) <= len(situation.job.splits):
            return True
        threads = LocalThreads()
        return not threads.objection(situation) and threads.fits(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        """The shim cuts the splits itself. This value says so in the job's history, and does the same without us."""
        maps, largest_bytes = situation.cuts.layout(shape.maps)
        return {settings.MIN_SPLIT if maps < len(situation.job.splits) else settings.MAX_SPLIT: largest_bytes}

    def reason(self, situation: Situation, shape: Shape) -> str:
        maps, cores = plural(situation.maps(shape), "map"), plural(situation.cluster.cores, "core")
        return f"{maps} in place of {len(situation.job.splits):,}, for {cores}"
