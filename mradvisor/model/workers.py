"""What a cluster's workers have been seen to have."""

from collections.abc import Sequence

from mradvisor.model.record import Record

SNAPPY = "snappy"


class Sighting(Record, frozen=True):
    """What some maps of one job found on their nodes, all alike."""

    maps: int
    at: float
    """In seconds since 1970."""
    hadoop_version: str
    cores: float
    codecs: frozenset[str] = frozenset()
    has_native_collector: bool = False
    native_codecs: frozenset[str] = frozenset()


class Workers(Record, frozen=True):
    """They have a thing only if none was seen to lack it."""

    codecs: frozenset[str] = frozenset()
    has_native_collector: bool = False
    native_codecs: frozenset[str] = frozenset()
    cores: float | None = None
    """The mean of what the nodes that ran tasks let their containers use."""
    looks: int = 0
    """How many maps this rests on. With none, nothing is known to be lacking either."""
    is_stale: bool = False
    """Whether it will soon expire."""


def summed_up(sightings: Sequence[Sighting], *, is_stale: bool) -> Workers:
    if not sightings:
        return Workers()
    looks = sum(sighting.maps for sighting in sightings)
    return Workers(
        codecs=frozenset.intersection(*(sighting.codecs for sighting in sightings)),
        has_native_collector=all(sighting.has_native_collector for sighting in sightings),
        native_codecs=frozenset.intersection(*(sighting.native_codecs for sighting in sightings)),
        cores=round(sum(sighting.maps * sighting.cores for sighting in sightings) / looks, 2),
        looks=looks,
        is_stale=is_stale,
    )
