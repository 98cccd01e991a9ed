"""What a cluster's workers have been seen to have."""

from collections.abc import Sequence

from mradvisor.model.record import Record

SNAPPY = "snappy"
NATIVE_LIBRARY = "libnativetask.so"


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
    takes_class_archive: bool | None = None
    """None if the job brought none."""


class Workers(Record, frozen=True):
    """They have a thing only if none was seen to lack it."""

    codecs: frozenset[str] = frozenset()
    has_native_collector: bool = False
    native_codecs: frozenset[str] = frozenset()
    takes_class_archive: bool | None = None
    """Whether any has the gateway's Java and jars. None until a job with an archive has looked."""
    cores: float | None = None
    """The mean of what the nodes that ran tasks let their containers use."""
    looks: int = 0
    """How many maps this rests on. With none, the rest is a guess, and nothing is known to be lacking."""
    is_stale: bool = False
    """Whether it will soon expire."""


def like_gateway(native_libraries: Sequence[str]) -> Workers:
    """Guess that workers have the gateway's build of Hadoop. Where that is wrong, a map takes the stock collector."""
    if NATIVE_LIBRARY not in native_libraries:
        return Workers()
    return Workers(has_native_collector=True, native_codecs=frozenset({SNAPPY}))


def summed_up(sightings: Sequence[Sighting], *, is_stale: bool) -> Workers:
    looks = sum(sighting.maps for sighting in sightings)
    tried = [sighting.takes_class_archive for sighting in sightings if sighting.takes_class_archive is not None]
    return Workers(
        codecs=frozenset.intersection(*(sighting.codecs for sighting in sightings)),
        has_native_collector=all(sighting.has_native_collector for sighting in sightings),
        native_codecs=frozenset.intersection(*(sighting.native_codecs for sighting in sightings)),
        takes_class_archive=any(tried) if tried else None,
        cores=round(sum(sighting.maps * sighting.cores for sighting in sightings) / looks, 2),
        looks=looks,
        is_stale=is_stale,
    )
