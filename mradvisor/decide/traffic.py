"""Times what a candidate plan sends over its nodes' links and through their disks."""

import math

from mradvisor.decide import locality
from mradvisor.decide.situation import Situation
from mradvisor.decide.work import Work
from mradvisor.model import settings
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape

# Assumed: the page cache of a node holds this share of what its containers may have. Less never waits for a disk.
CACHED_SHARE = 0.25


def over_link(situation: Situation, node_bytes: float) -> float:
    room = situation.room
    return node_bytes * situation.pace.link / room.link_bytes_per_second if room.away_share else 0.0


def _through_disk(situation: Situation, node_bytes: float) -> float:
    room = situation.room
    cached_bytes = CACHED_SHARE * room.memory_mb / room.nodes * MB
    return max(0.0, node_bytes - cached_bytes) / room.disk_bytes_per_second if room.away_share else 0.0


def maps_seconds(situation: Situation, shape: Shape, work: Work, running: int) -> float:
    """Give the least that the maps can take: to read far blocks, to write output or spills, and to merge those."""
    nodes, mean_map = situation.room.nodes_for(running), work.mean_map
    far_bytes = situation.input_bytes * (1 - locality.local_share(situation, shape))
    reading = over_link(situation, far_bytes / nodes)
    if not work.reducers:
        return max(reading, _copies_seconds(situation, work.output_bytes / nodes, nodes))
    moved_bytes = mean_map.spills * mean_map.spill_bytes
    if mean_map.spills > 1:  # Each pass reads what was written last, and the last pass writes the map's output.
        moved_bytes = 2 * mean_map.merge_passes * moved_bytes + mean_map.output_bytes * work.compression.share
    return max(reading, _through_disk(situation, work.maps * moved_bytes / nodes))


def _busiest_share(situation: Situation, work: Work) -> float:
    """Give the share of all reducers' data that the node with the largest reducer has."""
    others = math.ceil(work.reducers / situation.room.nodes) - 1
    return min(1.0, work.largest_partition_share + others / work.reducers)


def fetching_seconds(situation: Situation, shape: Shape, work: Work) -> float:
    """Give the least that the shuffle can take, by the busiest link or disk."""
    received_bytes = work.sent_bytes * _busiest_share(situation, work)
    served_bytes = work.sent_bytes / situation.room.nodes_for(work.maps)
    linking = over_link(situation, max(received_bytes, served_bytes) * situation.room.away_share)
    kept_bytes = 0.0 if shape.shuffle_in_memory else 2 * received_bytes
    return max(linking, _through_disk(situation, served_bytes + kept_bytes))


def output_seconds(situation: Situation, work: Work) -> float:
    """Give the least that the reducers can take to have their output copied to other nodes."""
    node_bytes = work.output_bytes * _busiest_share(situation, work)
    return _copies_seconds(situation, node_bytes, situation.room.nodes_for(work.reducers))


def _copies_seconds(situation: Situation, node_bytes: float, writing_nodes: int) -> float:
    """A writer sends each block once, and each node but the last in HDFS's pipeline passes it on."""
    nodes = situation.room.nodes
    far_copies = min(nodes, situation.job.number(settings.REPLICATION)) - 1
    if far_copies < 1:
        return 0.0
    return over_link(situation, node_bytes * max(1.0, far_copies * writing_nodes / nodes))
