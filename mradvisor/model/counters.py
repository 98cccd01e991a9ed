"""Reads how much data a task or a job read and wrote from Hadoop's counters.

The file formats' own counters are 0 for Hive, Pig and any split that is no FileSplit. The file systems' then serve.
"""

from collections.abc import Mapping

# Spills and the shuffle are counted under it too.
LOCAL_DISK = "FILE_"


def bytes_read(counters: Mapping[str, int]) -> int:
    """Give 0 if it is not known."""
    by_format = counters.get("BYTES_READ")
    return by_format or max(0, _of_file_systems(counters, "_BYTES_READ") - counters.get("SPLIT_RAW_BYTES", 0))


def bytes_written(counters: Mapping[str, int]) -> int:
    """Give 0 if it is not known."""
    return counters.get("BYTES_WRITTEN") or _of_file_systems(counters, "_BYTES_WRITTEN")


def _of_file_systems(counters: Mapping[str, int], suffix: str) -> int:
    return sum(count for name, count in counters.items() if name.endswith(suffix) and not name.startswith(LOCAL_DISK))
