"""Says whether a plan's own maps ask for the nodes that hold their data, or for none.

The capacity scheduler waits for a named node only while several requests are open (RegularContainerAllocator). So the
last map of a wave goes to the node that has just taken another. Maps that name no node are dealt out evenly, one for
each heartbeat, but find their data only by chance.
"""

import math

from msgspec.structs import replace

from mradvisor.decide import jvm_cost
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work, work_of
from mradvisor.model.plan import ANYWHERE, Range
from mradvisor.model.shape import Shape

# YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS
NODE_HEARTBEAT_SECONDS = 1.0


def names_nodes(situation: Situation, shape: Shape, work: Work) -> bool:
    """Weigh one map too many on a node against what all maps would read from afar."""
    room = situation.room
    on_each = math.ceil(work.maps / room.nodes)
    if not shape.maps or not room.away_share or on_each + 1 <= room.cores_per_node:
        return True
    stray_seconds = (jvm_cost.QUICK_JVM_SECONDS + work.mean_map.seconds) / room.cores_per_node
    lost_share = max(0.0, situation.cuts.local_share(shape.maps) - situation.cuts.chance_share)
    far_bytes = lost_share * situation.input_bytes / room.nodes_for(work.maps)
    return far_bytes / room.link_bytes_per_second + (on_each - 1) * NODE_HEARTBEAT_SECONDS >= stray_seconds


def local_share(situation: Situation, shape: Shape, work: Work) -> float:
    """Give the share of the input that maps read from their own node."""
    placed_share = situation.cuts.local_share(shape.maps)
    return placed_share if names_nodes(situation, shape, work) else min(placed_share, situation.cuts.chance_share)


def ranges(situation: Situation, shape: Shape) -> tuple[Range, ...]:
    """Give what the plan's maps read, and where they ask to run."""
    if not shape.maps:
        return ()
    placed = situation.cuts.ranges(shape.maps)
    if names_nodes(situation, shape, work_of(situation, shape)):
        return tuple(placed)
    return tuple(piece if piece.follows else replace(piece, host=ANYWHERE) for piece in placed)
