"""The text of `blkparse` in, its write requests as states of the chain out, a piece at a time.

A request is interfered if it does not start at the sector where the device's last one ended. The process id would not
do: the kernel's own threads write the page cache back.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO

from mradvisor.model.errors import AdvisorError
from mradvisor.spill import markov

MAX_BYTES, PIECE_BYTES, SECTOR_BYTES = 64 << 30, 4 << 20, 512
# A request has a line for each step. Only one step is counted, the first of these that the trace has: issued to the
# device (less what was requeued), completed, inserted, queued.
STEPS = b"D|R", b"C", b"I", b"Q"


def _pattern(step: bytes) -> re.Pattern[bytes]:
    #   8,0    1       17     0.004213900  2931  D  WS 223490 + 256 [java]
    line = rb"(?m)^ *(\d+,\d+) +\d+ +\d+ +[\d.,]+ +\d+ +(%b) +F?W[A-Z]* +(\d+) +\+ +([1-9]\d{0,8})\b" % step
    return re.compile(line.replace(b" ", rb"[ \t]"))


def read(file: BinaryIO, name: str) -> Iterator[markov.States]:
    pattern: re.Pattern[bytes] | None = None
    ends: dict[bytes, int] = {}
    requeued: set[tuple[bytes, bytes]] = set()
    while piece := (file.read(PIECE_BYTES) + file.readline(PIECE_BYTES)).removeprefix(b"\xef\xbb\xbf"):
        if b"\0" in piece:
            raise AdvisorError(f"{name} is binary; give the UTF-8 text that `blkparse -i` prints from blktrace's files")
        pattern = pattern or next((each for each in map(_pattern, STEPS) if each.search(piece)), None)
        sizes, breaks = [], []
        for device, step, sector, count in pattern.findall(piece) if pattern else ():
            if step == b"R":  # It will be issued a second time.
                requeued.add((device, sector))
            elif requeued and (device, sector) in requeued:
                requeued.remove((device, sector))
            else:
                start = int(sector)
                breaks.append(start != ends.get(device, start))
                sizes.append(int(count) * SECTOR_BYTES)
                ends[device] = start + int(count)
        if sizes:
            yield markov.encode(sizes, breaks)
