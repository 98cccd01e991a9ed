"""With the default buffer, every 4 KB of a spill or a merge is a system call."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import memory
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import LARGE_IO_BUFFER_BYTES, Situation
from mradvisor.decide.work import work_of
from mradvisor.model import settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape

MAX_FILES_PER_TASK = 4


class IoBuffer(Rule):
    field = "large_io_buffer"
    names = (settings.IO_BUFFER,)

    def options(self, situation: Situation) -> Sequence[object]:
        return [True] if situation.io_buffer_bytes(UNTUNED) < LARGE_IO_BUFFER_BYTES else []

    def objection(self, situation: Situation) -> Objection | None:
        if situation.profile and situation.profile.files_per_task > MAX_FILES_PER_TASK:
            return Objection(why=Why.LIMITS, detail="tasks write many files, and each would hold a buffer")
        return situation.unprobed

    def fits(self, situation: Situation, shape: Shape) -> bool:
        return memory.streams_fit(situation, shape)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return {settings.IO_BUFFER: LARGE_IO_BUFFER_BYTES}

    def reason(self, situation: Situation, shape: Shape) -> str:
        work = work_of(situation, shape)
        spilled_mb = work.maps * work.mean_map.spills * work.mean_map.spill_bytes / MB
        return f"about {spilled_mb:,.0f} MB of spills are written and read back in fewer system calls"
