"""`mradvisor jar`: this process becomes the real `hadoop jar`, and a forked one advises its driver.

So the pid, signals, stdin, stdout and exit code are Hadoop's own, and nothing that happens to the advisor can reach
the job. The advisor imports numpy and the rest while the JVM boots.
"""

import contextlib
import os
import signal
import time
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from mradvisor.model.errors import cause, say

if TYPE_CHECKING:
    from mradvisor.config import Config
    from mradvisor.hadoop.wire import Wire


def environment() -> dict[str, str]:
    """Give the caller's own. In the C locale Python sets LC_CTYPE (PEP 538), which changes how Java reads text."""
    given = dict(os.environ)
    if given.get("LC_CTYPE") == "C.UTF-8" and (original := Path("/proc/self/environ")).exists():
        del given["LC_CTYPE"]
        for entry in original.read_bytes().split(b"\0"):
            if entry.startswith(b"LC_CTYPE="):
                given["LC_CTYPE"] = os.fsdecode(entry.partition(b"=")[2])
    return given


def become(command: list[str], variables: dict[str, str]) -> NoReturn:
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(command[0], command, variables)


def jar(hadoop: list[str], arguments: list[str], options: dict[str, str | bool]) -> NoReturn:
    """Run a job. `hadoop` is the command with its own options; `arguments` begin with "jar"."""
    variables = environment()
    try:
        if len(arguments) > 1 and Path(arguments[1]).is_file():  # Or else Hadoop has a message of its own to give.
            variables = _start_advisor(hadoop, arguments, variables, options)
    except Exception as error:
        _fail_open("starting the advisor", error)
    become([*hadoop, *arguments], variables)


def _fail_open(where: str, error: BaseException) -> None:
    say(f"not tuned: {cause(error)}")
    with contextlib.suppress(Exception):  # The error may be that our own modules cannot be loaded.
        from mradvisor import error_log

        error_log.swallowed(where, error)


def _start_advisor(
    hadoop: list[str], arguments: list[str], variables: dict[str, str], options: dict[str, str | bool]
) -> dict[str, str]:
    from mradvisor import config, driver_jvm
    from mradvisor.hadoop import shim
    from mradvisor.hadoop.wire import Wire

    if (loaded := config.load()).is_off:
        return variables
    folder = shim.build(hadoop)
    wire = Wire()
    flags = driver_jvm.guarded(variables) if loaded.tunes_driver else {}
    hooked = shim.hooked(variables, folder, wire.agent_argument, optional=flags)
    jvm = os.getpid()
    if (child := os.fork()) == 0:
        try:
            os.setsid()  # Ctrl-C is for the job. The advisor ends when the driver's pipe does.
            if os.fork() == 0:  # A grandchild, so that the JVM has no child that it does not know of.
                _advise(hadoop, jvm, wire, folder, loaded, options, arguments)
        except BaseException as error:
            _fail_open("advising", error)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    for end in wire.jvm_ends:
        os.set_inheritable(end, True)
    return hooked


def _advise(
    hadoop: list[str],
    jvm: int,
    wire: Wire,
    shim: Path,
    config: Config,
    options: dict[str, str | bool],
    arguments: list[str],
) -> None:
    wire.close_jvm_ends()
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Nothing here multiplies matrices, and idle threads spin at start.
    import msgspec

    from mradvisor.hadoop.channel import Channel
    from mradvisor.hadoop.peers import Peers
    from mradvisor.hadoop.shim import LEFT_OUT
    from mradvisor.intake import Intake
    from mradvisor.model.policy import Options
    from mradvisor.session import Session

    if _starts_unhooked(jvm):
        say(f"not tuned: the driver started without the shim: {LEFT_OUT}")
        return
    driver = Channel(wire)
    intake = Intake(driver, shim, config, msgspec.convert(options, Options), arguments)
    Session(driver, intake, Peers(hadoop)).serve()


def _starts_unhooked(jvm: int) -> bool:
    """Apache's script ends by becoming the JVM, so its command line shows whether our options got through."""
    with contextlib.suppress(OSError):
        for _ in range(50):
            if b"org.apache.hadoop.util.RunJar" in (command := Path(f"/proc/{jvm}/cmdline").read_bytes()):
                return b"/shim.jar=" not in command
            time.sleep(0.01)
    return False
