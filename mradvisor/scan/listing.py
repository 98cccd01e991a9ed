"""Finds the history files under a folder, on this machine or on any of Hadoop's file systems."""

import datetime
import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mradvisor.hadoop import files
from mradvisor.hadoop.channel import Server
from mradvisor.hadoop.frames import FailedError
from mradvisor.hadoop.messages.view import AskListing, Listing
from mradvisor.model.bill import Unread
from mradvisor.model.errors import AdvisorError

SUFFIX = ".jhist"
# FileNameIndexUtils: id, submit time, user, name, finish time, and more. A dash in any of them is escaped.
INDEXED = re.compile(r"(job_\d+_\d+-\d+)-[^-]*-[^-]*-(\d{1,15})-.*", re.DOTALL)
JOB_ID = re.compile(r"job_\d+_\d+")
# The history server files a job under the day that it ended, in its own time zone.
DAY_FOLDER = re.compile(r".*/(\d{4})/(\d\d)/(\d\d)")
DAY_SLACK_SECONDS = 2 * 86_400
FORBIDDEN = re.compile(r"Permission denied|AccessControlException|AccessDenied|Forbidden|\b40[13]\b")


class Listed(NamedTuple):
    path: str
    key: str | None
    """The job's id and its time of submission, if the name tells them."""
    stamp: str
    """It changes with the content. Hadoop never changes a file that it has named."""
    lengths: dict[str, int]
    """Of each file in its folder, by name. A local folder's are 0."""


def job_id_in(path: str) -> str | None:
    found = JOB_ID.match(path.rpartition("/")[2])
    return found and found[0]


def kept_path(path: str) -> str:
    """Leave out the part of a file's name that quotes the job's, which may hold a secret."""
    folder, _, name = path.rpartition("/")
    indexed = INDEXED.fullmatch(name)
    return f"{folder}/{indexed[1]}" if indexed else path


def conf_name(job_id: str) -> str:
    return f"{job_id}_conf.xml"


def unread(path: str, said: str) -> Unread:
    first_line = said.partition("\n")[0][:300]
    problem = first_line if path in first_line else f"{path}: {first_line}"
    return Unread(_valid(path), _valid(problem), is_forbidden=bool(FORBIDDEN.search(said.replace(path, ""))))


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def local(top: str, since: float) -> Iterator[Listed | Unread]:
    """Follow links, and enter no folder twice."""
    waiting, entered = [top], set()
    if not os.path.isdir(top):  # noqa: PTH112 (a Path for each of a million names would take seconds)
        folder, name = os.path.split(top)
        yield from _histories(folder, dict.fromkeys(os.listdir(folder), 0), since, _local_stamp, only=name)  # noqa: PTH208
        return
    while waiting:
        folder = waiting.pop()
        try:
            status = os.stat(folder)  # noqa: PTH116
            if (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as listing:
                is_folder = {entry.name: _is_folder(entry) for entry in listing}
        except OSError as error:
            yield unread(folder, error.strerror or str(error))
            continue
        waiting += (f"{folder.rstrip('/')}/{name}" for name in sorted(filter(is_folder.get, is_folder), reverse=True))
        yield from _histories(folder, {name: 0 for name in is_folder if not is_folder[name]}, since, _local_stamp)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads nowhere is named when it is read.
        return False


def _local_stamp(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def remote(trusted: Server, top: str, since: float) -> Iterator[Listed | Unread]:
    """Ask for each folder's listing once, and for none of a day before the period."""
    waiting = [top.rstrip("/")]
    while waiting:
        folder = waiting.pop()
        try:
            entries = trusted.ask(AskListing(path=files.escaped(folder + "/")), Listing).entries
        except FailedError as failed:
            yield unread(folder, failed.root_message)
            continue
        children = (f"{folder}/{entry.name}" for entry in entries if entry.is_folder)
        waiting += (child for child in children if not _is_day_before(child, since))
        lengths = {entry.name: entry.length for entry in entries if not entry.is_folder}
        if folder.endswith(SUFFIX) and lengths.keys() == {folder.rpartition("/")[2]}:
            raise AdvisorError(f"{folder} is a file; scan its folder, or give it to `mradvisor report`")
        stamps = {f"{folder}/{entry.name}": f"{entry.length} {entry.modified_ms}" for entry in entries}
        yield from _histories(folder, lengths, since, stamps.__getitem__)


def _is_day_before(folder: str, since: float) -> bool:
    day = DAY_FOLDER.fullmatch(folder)
    return day is not None and "-".join(day.groups()) < _day(since - DAY_SLACK_SECONDS)


def _day(seconds: float) -> str:
    return datetime.date.fromtimestamp(max(0, seconds)).isoformat()


def _histories(
    folder: str, lengths: dict[str, int], since: float, stamp: Callable[[str], str], only: str | None = None
) -> Iterator[Listed]:
    for name in [only] if only else sorted(name for name in lengths if name.endswith(SUFFIX)):
        path = f"{folder.rstrip('/')}/{name}"
        if not (indexed := INDEXED.fullmatch(name)):
            yield Listed(path, None, stamp(path), lengths)
        elif int(indexed[2]) >= since * 1000 or indexed[2] == "0":
            yield Listed(path, indexed[1], "", lengths)
