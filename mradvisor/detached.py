"""Starts one of our modules in a process that outlives this one, for work that no job should wait for."""

import subprocess
import sys


def start(module: str, *arguments: str) -> None:
    command = [sys.executable, "-P", "-m", module, *arguments]
    nowhere = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
