"""Reads a cluster's files and applications through its web servers, which needs no JVM."""

import getpass
import time
import urllib.error
import urllib.parse
from collections.abc import Callable, Iterator
from typing import BinaryIO

from benchmarks.cluster import daemons

HISTORIES = "/tmp/hadoop-yarn/staging/history"
# A job that an interrupted benchmark left behind must end first.
IDLE_SECONDS = 1200


class Web:
    def __init__(self, master: str, address_of: Callable[[str], str], inside: Callable) -> None:
        """`inside` calls a function where the cluster's addresses can be reached."""
        self._master, self._address_of, self._inside = master, address_of, inside

    def yarn(self, path: str) -> dict:
        return self._inside(lambda: daemons.get(f"http://{self._master}:{daemons.YARN_WEB_PORT}/ws/v1/cluster/{path}"))

    def applications(self, since: float = 0) -> list[dict]:
        found = (self.yarn(f"apps?startedTimeBegin={int(since * 1000)}")["apps"] or {}).get("app", [])
        return sorted([found] if isinstance(found, dict) else found, key=lambda application: application["id"])

    def wait_until_idle(self) -> None:
        """A master leaves 5 s after its job, and until then no other job could start."""
        deadline = time.monotonic() + IDLE_SECONDS
        while (metrics := self.yarn("metrics")["clusterMetrics"])["allocatedMB"] or metrics["appsPending"]:
            if time.monotonic() > deadline:
                raise SystemExit(f"other jobs have kept the cluster busy for {IDLE_SECONDS} s")
            time.sleep(0.25)

    def files(self, folder: str) -> Iterator[tuple[str, int]]:
        """List the path and the length of each file under a folder, by name. A missing folder has none."""
        try:
            statuses = self._hdfs(folder, "LISTSTATUS")["FileStatuses"]["FileStatus"]
        except urllib.error.HTTPError as error:
            if error.code != 404:
                raise
            return
        for status in statuses:
            path = f"{folder}/{status['pathSuffix']}"
            if status["type"] == "DIRECTORY":
                yield from self.files(path)
            else:
                yield path, status["length"]

    def open(self, path: str) -> BinaryIO:
        url = urllib.parse.urlsplit(self._hdfs(path, "OPEN&noredirect=true")["Location"])
        reachable = url._replace(netloc=f"{self._address_of(url.hostname)}:{url.port}").geturl()
        return self._inside(lambda: daemons.opened(reachable))

    def remove(self, path: str) -> None:
        self._hdfs(path, "DELETE&recursive=true", "DELETE")

    def history(self, job_id: str) -> bytes | None:
        """Read a job's .jhist file. A job whose master never ran has none."""
        for _ in range(2):  # The history server moves it once, at any time.
            for path, _length in self.files(HISTORIES):
                if f"/{job_id}-" in path and path.endswith(".jhist"):
                    try:
                        with self.open(path) as file:
                            return file.read()
                    except urllib.error.HTTPError:
                        break
        return None

    def _hdfs(self, path: str, operation: str, method: str = "GET") -> dict:
        query = f"op={operation}&user.name={getpass.getuser()}"
        url = f"http://{self._master}:{daemons.NAMENODE_WEB_PORT}/webhdfs/v1{urllib.parse.quote(path)}?{query}"
        return self._inside(lambda: daemons.get(url, method))
