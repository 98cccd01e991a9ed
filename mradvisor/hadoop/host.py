"""Starts a JVM of the user's Hadoop that holds their credentials and answers questions: reads, and cluster facts."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from mradvisor import scratch
from mradvisor.hadoop import shim
from mradvisor.hadoop.channel import Channel, Server
from mradvisor.hadoop.frames import Frame
from mradvisor.hadoop.messages.common import Ready
from mradvisor.hadoop.wire import ClosedError, Wire
from mradvisor.model.errors import AdvisorError


class Host(Server):
    """It boots while the caller does other things; the first question waits for it."""

    def __init__(self, channel: Channel, log: Path) -> None:
        self._channel, self._log, self._ready = channel, log, False

    def wait(self) -> None:
        """Wait until the shim answers, which shows that it also gets into a driver's JVM."""
        with self._explaining():
            if not self._ready:
                self._channel.receive().read(Ready)
                self._ready = True

    def exchange(self, request: Frame, deadline: float | None = None) -> Frame:
        self.wait()
        with self._explaining():
            self._channel.wire.write(request.data)
            return self._channel.receive(deadline)

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except ClosedError:
            said = "".join(re.findall(r"(?m)^\S.*", self._log.read_text(errors="replace"))[-1:])
            raise AdvisorError(f"Hadoop did not start the shim: {said}; {shim.LEFT_OUT}") from None


@contextlib.contextmanager
def start(hadoop: list[str], shim_folder: Path, *, runs_jobs: bool = False, options: str = "") -> Iterator[Host]:
    wire = Wire()
    quick = "" if runs_jobs else f"-XX:TieredStopAtLevel=1 {options}".strip()

    def environment(temporary: Path) -> dict[str, str]:
        """RunJar makes a folder there, which a killed JVM leaves behind."""
        option = f"-Djava.io.tmpdir={temporary}"
        hooked = shim.hooked(dict(os.environ), shim_folder, wire.agent_argument, quick, overruling=option)
        return hooked | {"HADOOP_CLIENT_SKIP_UNJAR": "true"}

    with (
        scratch.folder() as folder,
        (folder / "log").open("wb") as log,
        subprocess.Popen(
            [*hadoop, "jar", shim_folder / "empty.jar", "mradvisor.host.Host"],
            env=environment(folder / "tmp"),
            pass_fds=wire.jvm_ends,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        wire.close_jvm_ends()
        try:
            yield Host(Channel(wire), Path(log.name))
        finally:
            process.send_signal(signal.SIGTERM if runs_jobs else signal.SIGKILL)  # A timing cleans up after itself.
            if runs_jobs:
                process.wait()
            wire.close()
