"""The client asks how the job is doing only every 1 or 5 seconds, and so learns of its end late."""

from collections.abc import Mapping, Sequence

from mradvisor.decide import cost
from mradvisor.decide.rule import Rule
from mradvisor.decide.rules import heartbeat
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.reasons import Objection
from mradvisor.model.shape import Shape


class Polling(Rule):
    field = "quick_polling"
    names = (settings.PROGRESS_POLL, settings.COMPLETION_POLL)
    can_fail = False

    def options(self, situation: Situation) -> Sequence[object]:
        return [True]

    def objection(self, situation: Situation) -> Objection | None:
        return heartbeat.overload(situation, cost.QUICK_POLL_MS)  # Until its master runs, a job is asked about there.

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        return dict.fromkeys(self.names, cost.QUICK_POLL_MS)

    def reason(self, situation: Situation, shape: Shape) -> str:
        return f"the client sees the job's end within {cost.QUICK_POLL_MS} ms"
