"""Each node copies the whole distributed cache before its first task can start."""

from collections.abc import Iterator

from mradvisor.findings import losses
from mradvisor.findings.seen import Found, Seen
from mradvisor.model.record import MB
from mradvisor.model.units import size

# A tool's own jars come to less.
LARGE_BYTES = 250 * MB


def find(seen: Seen) -> Iterator[Found]:
    if seen.setup.cache_bytes >= LARGE_BYTES:
        yield Found(
            f"the distributed cache holds {size(seen.setup.cache_bytes)}",
            "name the files on HDFS, and leave them unchanged, so that nodes keep their copies between jobs; "
            "or join them in the reducers",
            loss=losses.of_wait(seen, seen.setup.cache_bytes * losses.BYTE_SECONDS),
        )
