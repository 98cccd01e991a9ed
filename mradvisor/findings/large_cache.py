"""Each node copies the whole distributed cache before its first task can start."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model.record import MB
from mradvisor.model.units import size

LARGE_BYTES = 500 * MB


def find(seen: Seen) -> Iterator[Found]:
    if seen.setup.cache_bytes >= LARGE_BYTES:
        yield Found(
            f"the distributed cache holds {size(seen.setup.cache_bytes)}",
            "keep the files on HDFS, readable by all and unchanged, so that nodes keep their copies between jobs; "
            "or join them in the reducers",
        )
