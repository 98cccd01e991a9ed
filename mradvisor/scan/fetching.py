"""Fetches histories from a cluster's file system, one request at a time and with one opening of each file."""

from collections.abc import Iterable, Iterator

from mradvisor.hadoop import files, jhist, job_conf
from mradvisor.hadoop.channel import Server
from mradvisor.hadoop.events import File
from mradvisor.hadoop.frames import FailedError
from mradvisor.hadoop.messages.view import AskBytes, FileBytes
from mradvisor.model.errors import AdvisorError
from mradvisor.model.record import MB
from mradvisor.scan import listing, reading
from mradvisor.scan.listing import Listed
from mradvisor.scan.reading import Result, Task

# A larger history is not held in memory, but read as it arrives.
SMALL_BYTES = MB


class Remote(reading.Opener):
    def __init__(self, trusted: Server, lengths: dict[str, int]) -> None:
        self._trusted, self._lengths = trusted, lengths

    def history(self, path: str) -> File:
        return files.opened(self._trusted, path, jhist.MAX_BYTES)

    def conf(self, path: str) -> bytes | None:
        length = self._lengths.get(path.rpartition("/")[2])
        if length and length > job_conf.MAX_BYTES:
            raise AdvisorError(f"it is larger than the limit of {job_conf.MAX_BYTES >> 20} MB")
        return None if length is None else self.content(path, length)

    def content(self, path: str, length: int) -> bytes:
        try:
            data = self._trusted.ask(AskBytes(path=files.escaped(path), offset=0, length=length), FileBytes).data
        except FailedError as failed:
            raise AdvisorError(failed.root_message) from None
        if data is None:
            raise AdvisorError("it was moved while the scan ran; the next scan reads it")
        return data


def tasks(trusted: Server, wanted: Iterable[Listed], settled: list[Result]) -> Iterator[Task]:
    """Give the small histories for other processes to read. Read the rest here, and add them to `settled`."""
    for listed in wanted:
        folder, _, name = listed.path.rpartition("/")
        remote, task = Remote(trusted, listed.lengths), Task(listed.path, listed.key, listed.stamp)
        job_id = listing.job_id_in(listed.path)
        if not job_id or listed.lengths[name] > SMALL_BYTES:
            settled.append(reading.of_file(task, remote))
            continue
        try:
            content = remote.content(listed.path, listed.lengths[name])
        except AdvisorError as error:
            settled.append(Result(listed.path, listed.stamp, None, listing.unread(listed.path, str(error))))
            continue
        try:
            conf = remote.conf(f"{folder}/{listing.conf_name(job_id)}")
        except AdvisorError:
            settled.append(reading.of_file(task, remote))
        else:
            yield task._replace(fetched=(content, conf))
