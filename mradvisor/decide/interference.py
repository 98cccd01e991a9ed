"""Works out how the spills of a candidate plan's maps interfere, and what that costs on the spill device."""

import math

from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model.record import MB
from mradvisor.spill import project


def rhythm(situation: Situation, work: Work, running_maps: int) -> project.Rhythm:
    mean_map, room = work.mean_map, situation.room
    return project.Rhythm(
        tasks=math.ceil(running_maps / room.nodes),
        cores=max(1, round(room.cores_per_node)),
        spills=mean_map.spills,
        cycle_seconds=round((mean_map.map_seconds + mean_map.sort_seconds) / max(1, mean_map.spills), 3),
        write_seconds=round(mean_map.spill_write_seconds, 4),
        spill_bytes=round(mean_map.spill_bytes),
    )


def penalty_seconds(situation: Situation, work: Work, running_maps: int) -> float:
    """Charge a seek for each interfered request that reaches the device, and for writing and reading each file."""
    cluster, mean_map = situation.cluster, work.mean_map
    spills = mean_map.spills * work.maps / cluster.nodes
    # Linux begins to write back at a tenth of memory (vm.dirty_background_ratio); below that, spills stay in the cache.
    if not cluster.seek_ms or spills * mean_map.spill_bytes <= cluster.node_mb * MB / 10:
        return 0.0
    request_bytes = situation.device_request_bytes
    share = project.interfered_share(rhythm(situation, work, running_maps)._replace(cores=running_maps), request_bytes)
    return spills * (2 + share * math.ceil(mean_map.spill_bytes / request_bytes)) * cluster.seek_ms / 1000
