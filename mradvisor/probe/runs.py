"""The probe JVM's reply to one run, read as the figures that the other modules need."""

import hashlib
from collections import Counter

from mradvisor.hadoop import describe
from mradvisor.hadoop.channel import Message
from mradvisor.model.profile import WriteTrace


class Result:
    def __init__(self, reply: Message) -> None:
        self.reply = reply
        self.counters = Counter(describe.counters(reply))
        self.window = (reply.number("began"), reply.number("ended"))
        self.maps = len(reply.all("map.nanos"))

    def total(self, key: str) -> int:
        return sum(self.reply.numbers(key))

    def seconds(self, key: str) -> float:
        return self.total(key) / 1e9

    @property
    def elapsed_seconds(self) -> float:
        return (self.window[1] - self.window[0]) / 1e9

    @property
    def file_bytes(self) -> int:
        """What the sample took up in the input files. A reader that reports no progress gives the records' size."""
        return max(0, self.total("sample.file_bytes")) or self.total("sample.record_bytes") or 1

    @property
    def writes_side_files(self) -> bool:
        return "false" in self.reply.all("file.inside")

    @property
    def trace(self) -> WriteTrace:
        return WriteTrace(tasks=tuple(self.reply.numbers("write.task")), sizes=tuple(self.reply.numbers("write.bytes")))

    @property
    def digest(self) -> str:
        """Of the files written and of the job's own counters, which a driver may print or act on."""
        files = sorted(self.reply.rows("file.name", "file.digest"))
        return hashlib.sha256(repr((files, self._own_counters("map", "reduce"))).encode()).hexdigest()[:16]

    @property
    def emitted(self) -> object:
        """What the maps of a trial emitted and counted in all, in a form that neither order nor cuts change."""
        return self.counters["MAP_OUTPUT_RECORDS"], self.total("tap.sum") % (1 << 64), self._own_counters("map")

    def _own_counters(self, *phases: str) -> list[tuple[tuple[str, str], int]]:
        own: Counter[tuple[str, str]] = Counter()
        for phase, group, name, count in self.reply.rows("phase", "group", "counter", "count"):
            if phase in phases and not describe.is_hadoop_counter(group):
                own[group, name] += int(count)
        return sorted(own.items())
