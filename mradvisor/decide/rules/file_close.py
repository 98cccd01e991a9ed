"""Closing a file races with its DataNode's report to the NameNode, and HDFS's client sleeps 400 ms when it wins."""

import math
from collections.abc import Mapping, Sequence

from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.shape import Shape

# From the default, that is at most four more calls to the NameNode for each file.
QUICK_MS = 25


def _own_ms(situation: Situation) -> float:
    return situation.job.number(settings.CLOSE_DELAY)


class FileClose(Rule):
    field = "quick_close"
    names = (settings.CLOSE_DELAY, settings.CLOSE_RETRIES)
    can_fail = False
    needs_measures = False

    def options(self, situation: Situation) -> Sequence[object]:
        on_hdfs = situation.job.text("fs.defaultFS").startswith(("hdfs:", "viewfs:"))
        return super().options(situation) if on_hdfs and _own_ms(situation) > QUICK_MS else []

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        """Each sleep is twice the last (DFSOutputStream.completeFile), so these retries wait as long in all."""
        more = math.ceil(math.log2(_own_ms(situation) / QUICK_MS))
        retries = int(situation.job.number(settings.CLOSE_RETRIES)) + more
        return {settings.CLOSE_DELAY: QUICK_MS, settings.CLOSE_RETRIES: retries}

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"a file that is closed too soon is tried again after {QUICK_MS} ms, not {_own_ms(situation):.0f}"
