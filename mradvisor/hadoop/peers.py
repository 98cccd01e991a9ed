"""Counts the commands that have just started on this gateway for the same Hadoop, whoever runs them.

Each holds a name in Linux's abstract socket space, which needs no file and ends with its holder. Nothing listens there.
"""

import contextlib
import hashlib
import os
import re
import socket
import time
from pathlib import Path

SOCKETS = Path("/proc/net/unix")
# By then a driver has submitted its job and the ResourceManager counts it, or else the driver has other things to do.
RECENT_SECONDS = 60


class Peers:
    def __init__(self, hadoop: list[str]) -> None:
        """Join them, for as long as this object lives. `hadoop` is the command with its own options."""
        site = repr([*hadoop, os.environ.get("HADOOP_CONF_DIR")])
        self._prefix = f"mradvisor-started-{hashlib.sha256(os.fsencode(site)).hexdigest()[:16]}"
        self._own = f"{int(time.time())}-{os.urandom(4).hex()}"
        self._socket = socket.socket(socket.AF_UNIX)
        with contextlib.suppress(OSError):
            self._socket.bind(f"\0{self._prefix}-{self._own}")

    def others(self) -> int:
        try:
            listed = SOCKETS.read_text(errors="replace")
        except OSError:
            return 0
        names = re.findall(rf" @{self._prefix}-((\d{{1,12}})-\w+)$", listed, re.MULTILINE)
        return sum(name != self._own and abs(time.time() - int(began)) < RECENT_SECONDS for name, began in names)

    def close(self) -> None:
        self._socket.close()
