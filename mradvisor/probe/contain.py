"""Starts a process that has no network and can write only to its scratch folder.

Landlock confines writes. Seccomp covers what Landlock leaves open: every kind of socket, and files' metadata.
Both need no privilege, and both pass to every child. The numbers are from the kernel's uapi headers.
"""

import contextlib
import ctypes
import errno
import os
import platform
import resource
import signal
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mradvisor.model.reasons import NoProbeError, Why

_libc = ctypes.CDLL(None, use_errno=True)

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, REFER, TRUNCATE, SCOPE_SIGNAL = 1 << 1, 1 << 13, 1 << 14, 1 << 1
REMOVE_AND_MAKE = 0x1FF0
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
MAX_FILE_BYTES = 2 << 30
# Waits for the end of its input, which comes when we close it or are killed, and then ends the process group.
GUARD = 'read _; kill -s KILL -- "-$0"'

# machine: (its AUDIT_ARCH, its column in the tables below)
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
REFUSED = {
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    "truncate": (76, 45),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    # No child may leave the process group, by which they are all ended.
    "setsid": (112, 157),
    "setpgid": (109, 154),
}
# These report success and do nothing. A filter cannot see paths, and tar or streaming's chmod must not fail.
IGNORED = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
}


def landlock_version() -> int:
    """Give 0 where this kernel cannot contain a process."""
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        return 0
    return max(0, int(_libc.syscall(CREATE_RULESET, None, 0, 1)))


def require(allow_uncontained: bool) -> None:
    if not landlock_version() and not allow_uncontained:
        raise NoProbeError(
            Why.NO_CONTAINMENT,
            "this kernel has no Landlock to contain the job's code; --allow-uncontained runs it all the same",
        )


@contextlib.contextmanager
def process(
    command: list[str], scratch: Path, environment: dict[str, str], *, memory_bytes: int | None = None, **popen: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Start the process. It and all its children end when the block does. Call `require` first."""
    ruleset = _ruleset(scratch) if landlock_version() else None
    program = ctypes.create_string_buffer(instructions := _filter()) if ruleset is not None else None
    header = struct.pack("HP", len(instructions) // 8, ctypes.addressof(program)) if program else b""

    limits = {resource.RLIMIT_FSIZE: MAX_FILE_BYTES, resource.RLIMIT_DATA: memory_bytes}

    def enter() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for limit, most in limits.items():
            with contextlib.suppress(ValueError):  # The hard limit is lower already.
                if most:
                    resource.setrlimit(limit, (most, most))
        if ruleset is not None:
            _check(_libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL.value, 0, 0, 0))
            _check(_libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
            _check(_libc.syscall(RESTRICT_SELF, ruleset, 0))
            _check(_libc.prctl(PR_SET_SECCOMP, 2, header, 0, 0))

    environment = environment | {"MRADVISOR_SCRATCH": str(scratch), "TMPDIR": str(scratch / "tmp")}
    try:
        child = subprocess.Popen(command, env=environment, start_new_session=True, preexec_fn=enter, **popen)
    finally:
        if ruleset is not None:
            os.close(ruleset)
    guard = ["/bin/sh", "-c", GUARD, str(child.pid)]
    try:
        with subprocess.Popen(guard, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True):
            yield child
    finally:
        child.kill()
        child.wait()


def temp_option(scratch: Path) -> str:
    """Give a contained JVM its temporary folder. Newer Javas read that only as they start, before any agent runs."""
    return f"-Djava.io.tmpdir={scratch / 'tmp'}"


def _check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _ruleset(scratch: Path) -> int:
    version = landlock_version()
    on_files = WRITE_FILE | (TRUNCATE if version >= 3 else 0)
    writes = on_files | REMOVE_AND_MAKE | (REFER if version >= 2 else 0)
    attributes = struct.pack("QQQ", writes, 0, SCOPE_SIGNAL if version >= 6 else 0)
    ruleset = _check(_libc.syscall(CREATE_RULESET, attributes, len(attributes), 0))
    for path, allowed in (scratch, writes), (os.devnull, on_files):
        handle = os.open(path, os.O_PATH)
        _check(_libc.syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, handle), 0))
        os.close(handle)
    return ruleset


def _filter() -> bytes:
    load, jump_if_equal, jump_if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    allow, fail = 0x7FFF0000, 0x00050000
    architecture, column = MACHINES[platform.machine()]
    # Calls through another ABI (32-bit, x32) have other numbers, so all of them are refused.
    program = [(load, 0, 0, 4), (jump_if_equal, 1, 0, architecture), (answer, 0, 0, fail | errno.EACCES)]
    program += [(load, 0, 0, 0), (jump_if_at_least, 0, 1, 0x40000000), (answer, 0, 0, fail | errno.EACCES)]
    for calls, result in (REFUSED, errno.EACCES), (IGNORED, 0):
        for numbers in calls.values():
            if (number := numbers[column]) is not None:
                program += [(jump_if_equal, 0, 1, number), (answer, 0, 0, fail | result)]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*program, (answer, 0, 0, allow)])
