"""What a cluster's workers have been seen to have."""

from mradvisor.model.record import Record


class Workers(Record, frozen=True):
    codecs: frozenset[str] = frozenset()
    has_native_collector: bool = False
    cores: float | None = None
    """The mean of what the nodes that ran tasks let their containers use."""
