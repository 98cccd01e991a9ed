"""A setting that nothing in Hadoop 2 or 3 reads."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen
from mradvisor.model import settings


def find(seen: Seen) -> Iterator[Found]:
    # Hadoop keeps a value under its old name and its new, and one finding is enough.
    for living, name in {settings.DEAD[name]: name for name in seen.setup.chosen if name in settings.DEAD}.items():
        yield Found(
            f"the job sets {name}, which Hadoop does not read", f"remove it; the nearest that works is {living}"
        )
