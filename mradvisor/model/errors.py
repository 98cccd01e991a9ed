"""Our own errors, and how they become one line on stderr. Standard library only."""

import contextlib
import sys


class AdvisorError(Exception):
    """Its message is one line that names the cause and the fix."""

    exit_code = 1


class WrongSettingError(AdvisorError):
    """One of a job's settings cannot be read."""


class WrongOptionError(AdvisorError):
    exit_code = 2


class HadoopMissingError(AdvisorError):
    """Exits as a shell does for a command that it cannot find."""

    exit_code = 127


def printable(text: str) -> str:
    """The text on one line, without the control characters that a terminal would act on."""
    return "".join(char if char.isprintable() else " " for char in text)


def cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) if isinstance(error, AdvisorError) else f"{type(error).__name__}: {error}"


def say(line: str) -> None:
    with contextlib.suppress(OSError):  # A closed stderr is no reason to stop a job.
        print(f"mradvisor: {printable(line)}", file=sys.stderr, flush=True)
