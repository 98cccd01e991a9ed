"""Says what it costs and gains when maps ask for the nodes that hold their data, and when they ask for none.

At a node's heartbeat, the capacity scheduler gives it every waiting map that names it, as far as its memory goes. And
it waits for a named node only while several requests are open, so a wave's last map goes to the node that has just
taken another (RegularContainerAllocator). Maps that name no node are dealt out evenly, one for each heartbeat, but find
their data only by chance. The fair scheduler gives a node one map at a heartbeat, whatever they name.
"""

import math

from mradvisor.decide.situation import Situation
from mradvisor.model.shape import Shape

# YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS
NODE_HEARTBEAT_SECONDS = 1.0


def can_pile_up(situation: Situation) -> bool:
    is_named = any(split.hosts for split in situation.job.splits[:1])
    return is_named and situation.room.away_share > 0 and not situation.cluster.has_fair_scheduler


def on_busiest_node(situation: Situation, shape: Shape, maps: int, at_once: int) -> int:
    """Count the maps that pile up on one node, or give 0. Each of ours names one node, and each other its replicas'."""
    if shape.spread_maps or not can_pile_up(situation):
        return 0
    nodes = situation.room.nodes
    with_stray = math.ceil(maps / nodes) + 1
    wanted = with_stray if shape.maps else max(with_stray, round(maps * situation.cuts.chance_share))
    return min(maps, wanted, math.ceil(at_once / nodes))


def dealing_seconds(situation: Situation, shape: Shape, running: int) -> float:
    """Give how much later the last map of a wave starts than the first."""
    return (math.ceil(running / situation.room.nodes) - 1) * NODE_HEARTBEAT_SECONDS if shape.spread_maps else 0.0


def local_share(situation: Situation, shape: Shape) -> float:
    """Give the share of the input that maps read from their own node."""
    placed_share = situation.cuts.local_share(shape.maps)
    return min(placed_share, situation.cuts.chance_share) if shape.spread_maps else placed_share
