"""Keeps a profile's memory current when the files that tasks read beside their input have grown.

No path is stored. A later run finds the files again through the settings that named them.
"""

import hashlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace

from mradvisor import places
from mradvisor.hadoop import files
from mradvisor.hadoop.channel import Server
from mradvisor.model.job import Job
from mradvisor.model.profile import Profile, SideData
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB

# Short lines in a HashMap of Strings take about 15 times their size, and the file may be compressed.
HEAP_PER_FILE_BYTE = 30
# An estimate may add this much, or a quarter of what was weighed. Any more would rest on the estimate alone.
MAX_ESTIMATED_MB = 32
# Each one is a call to the NameNode.
MAX_PLACES = 30
GROWN = Objection(why=Why.NO_PROFILE, detail="the files that tasks load have grown since the probe weighed the tasks")
NOT_FOUND = Objection(why=Why.NO_PROFILE, detail="tasks load a file that may have grown since the probe weighed them")

HADOOPS_SETTING = re.compile(r"(mapreduce|mapred|yarn|hadoop|fs|dfs|stream)\..*|tmp(files|jars|archives)")
CACHE_SETTING = re.compile(r"mapreduce\.job\.cache\.(files|archives)|tmp(files|archives)")
# Code, and what Java reads for itself: time zones, locales, security providers.
NOT_DATA = re.compile(r"/(proc|sys|dev)/.*|.*\.(jar|class|so)|.*/(tzdb\.dat|currency\.data|java\.security|lib/modules)")
ROOT = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*):(//(?P<host>[^/]*))?(?=/)")
GLOB = re.compile(r"/?[^/]*[*?\[{].*")


class _Place(NamedTuple):
    root: str
    """The file system: `hdfs://namenode`, or nothing for this machine's."""
    path: PurePosixPath

    def holds(self, file: _Place) -> bool:
        same_system = self.root.partition(":")[0] == file.root.partition(":")[0]
        return same_system and self.path in (file.path, file.path.parent)


def noted(job: Job, opened: Iterable[str], sees_local_files: bool, driver: Server) -> SideData:
    """Find the setting that names each file which the probe's tasks opened, or its folder."""
    candidates = {name: list(_places(job, name)) for name in sorted(job.chosen) if not _is_about_the_job(name)}
    names, has_unnamed = set(), False
    for file in filter(_is_side_file, (_place(unquote(uri)) for uri in opened)):
        holders = [(place != file, name) for name, found in candidates.items() for place in found if place.holds(file)]
        if holders:
            names.add(min(holders)[1])
        else:
            has_unnamed = True
    if not sees_local_files:
        names |= {name for name, found in candidates.items() if any(map(_is_side_file_here, found))}
    named_by = tuple(sorted(map(_digest, names)))
    named_bytes = _named_bytes(job, named_by, driver)
    return SideData(named_by=named_by, named_bytes=named_bytes or 0, is_lost=has_unnamed or named_bytes is None)


def heeded(profile: Profile, job: Job, cache_bytes: int, driver: Server | None) -> Profile:
    """Give the stored profile with its memory as it stands today: the same, scaled up, or unknown."""
    then = profile.side_data
    named_bytes = None if then.is_lost else _named_bytes(job, then.named_by, driver)
    if named_bytes is None:
        return _with_unknown_memory(replace(profile, side_data=replace(then, is_lost=True)), NOT_FOUND)
    grown_bytes = max(0, cache_bytes - then.cache_bytes) + max(0, named_bytes - then.named_bytes)
    extra_mb = grown_bytes * HEAP_PER_FILE_BYTE / MB
    if extra_mb > max(MAX_ESTIMATED_MB, profile.held_mb / 4, (profile.reducer_held_mb or 0) / 4):
        return _with_unknown_memory(profile, GROWN, extra_mb)
    reducer_mb = None if profile.reducer_held_mb is None else profile.reducer_held_mb + extra_mb
    return replace(profile, held_mb=profile.held_mb + extra_mb, reducer_held_mb=reducer_mb)


def _with_unknown_memory(profile: Profile, why: Objection, extra_mb: float = 0.0) -> Profile:
    objections = {"memory": why, **profile.objections}
    return replace(profile, objections=objections, held_mb=profile.held_mb + extra_mb, reducer_held_mb=None)


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="surrogateescape")).hexdigest()[:16]


def _is_about_the_job(name: str) -> bool:
    """Say whether it is one of Hadoop's settings for input, output and code, which name no side data."""
    return bool(HADOOPS_SETTING.fullmatch(name)) and not CACHE_SETTING.fullmatch(name)


def _place(uri: str) -> _Place:
    """Read it as Hadoop's Path does, with nothing escaped."""
    root = ROOT.match(uri)
    path = uri[root.end() :] if root else uri
    if not root or root["scheme"] == "file":
        return _Place("", PurePosixPath(os.path.realpath(path)))
    return _Place(f"{root['scheme']}://{root['host'] or ''}", PurePosixPath(os.path.normpath(path)))


def _places(job: Job, name: str) -> Iterator[_Place]:
    """Give each place that a word of the setting could mean, to Hadoop or to java.io. A glob stands for its folder."""
    default = _place(f"{job.text('fs.defaultFS')}/")
    working = _place(job.text("mapreduce.job.working.dir") or f"hdfs:/user/{job.user}")
    for word in re.findall(r"[^\s,;\0]+", job.values[name])[: MAX_PLACES + 1]:
        path = GLOB.sub("", word.partition("#")[0].encode(errors="replace").decode())
        if ROOT.match(path):
            yield _place(unquote(path) if CACHE_SETTING.fullmatch(name) else path)
        elif path:
            yield _place(str(Path("/", job.cwd, path)))
            if default.root:
                yield _place(f"{default.root}{working.path / path}")


def _is_side_file(file: _Place) -> bool:
    return bool(file.root) or _is_side_file_here(file)


def _is_side_file_here(file: _Place) -> bool:
    """The probe's own folder holds the copies of cached files, whose size is known apart."""
    if file.root or NOT_DATA.fullmatch(str(file.path)) or file.path.is_relative_to(places.scratch().resolve()):
        return False
    return os.path.isfile(file.path)  # noqa: PTH113 (a word can be too long for a name)


def _named_bytes(job: Job, named_by: tuple[str, ...] | None, driver: Server | None) -> int | None:
    """Add up what the settings name today. None if some of it cannot be looked at."""
    if named_by is None:  # What tasks opened was never noted, so take any plain file that the job's own settings name.
        own = (name for name in job.chosen if not HADOOPS_SETTING.fullmatch(name))
        found = {place for name in own for place in _places(job, name)}
        remote = sorted(place for place in found if place.root)[:MAX_PLACES]
        return sum(_bytes(place, driver, folders=False) or 0 for place in [*filter(_is_side_file_here, found), *remote])
    found = {place for name in job.chosen if named_by and _digest(name) in named_by for place in _places(job, name)}
    sizes = [_bytes(place, driver, folders=True) for place in itertools.islice(found, MAX_PLACES)]
    return None if None in sizes or len(found) > MAX_PLACES else sum(filter(None, sizes))


def _bytes(place: _Place, driver: Server | None, *, folders: bool) -> int | None:
    """Give the size of a file, or of those directly in a folder. What is not there has none."""
    if not place.root:
        path = Path(place.path)
        try:
            entries = path.iterdir() if path.is_dir() else [path]
            return sum(entry.stat().st_size for entry in entries if entry.is_file())
        except OSError:
            return None
    if not driver:
        return None
    lengths = files.lengths(driver, place.root + quote(str(place.path)), of_children=folders)
    return None if lengths is None else sum(lengths)
