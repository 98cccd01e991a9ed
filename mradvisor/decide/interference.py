"""A candidate plan's work in, how its maps' spills interfere, and what that costs on the spill device, out."""

import math

from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model.record import MB
from mradvisor.spill import project


def rhythm(situation: Situation, work: Work, running_maps: int) -> project.Rhythm:
    each, cluster = work.mean_map, situation.cluster
    return project.Rhythm(
        tasks=math.ceil(running_maps / cluster.nodes),
        cores=cluster.cores_per_node,
        spills=each.spills,
        cycle_seconds=round((each.map_seconds + each.sort_seconds) / max(1, each.spills), 3),
        write_seconds=round(each.spill_write_seconds, 4),
        spill_bytes=round(each.spill_bytes),
    )


def penalty_seconds(situation: Situation, work: Work, running_maps: int) -> float:
    """One seek for each interfered request that reaches the device, and one for each file as it is written and read."""
    cluster, each = situation.cluster, work.mean_map
    spills = each.spills * work.maps / cluster.nodes
    # Linux begins to write back at a tenth of memory (vm.dirty_background_ratio); below that, spills stay in the cache.
    if not cluster.seek_ms or spills * each.spill_bytes <= cluster.node_mb * MB / 10:
        return 0.0
    request_bytes = situation.device_request_bytes
    share = project.interfered_share(rhythm(situation, work, running_maps)._replace(cores=running_maps), request_bytes)
    return spills * (2 + share * math.ceil(each.spill_bytes / request_bytes)) * cluster.seek_ms / 1000
