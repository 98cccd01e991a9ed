"""Ends the advisor if it hangs. The driver then goes on without it, and the shim rescues by itself."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

from mradvisor import error_log


@contextlib.contextmanager
def limit(seconds: float, where: str) -> Iterator[None]:
    timer = threading.Timer(seconds, _end, [where, threading.get_ident()])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _end(where: str, hung_thread: int) -> None:
    try:
        error_log.hung(where, sys._current_frames()[hung_thread])
    finally:
        os._exit(1)
