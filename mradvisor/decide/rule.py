"""What every rule provides. A rule owns one field of the Shape, and the Hadoop settings that carry it out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from mradvisor.decide.situation import Shape, Situation
from mradvisor.model.advice import Reach
from mradvisor.model.reasons import Objection


class Rule(ABC):
    field: ClassVar[str]
    reach: ClassVar[Reach]
    names: ClassVar[tuple[str, ...]]
    """The rule stands down if the user or the site has fixed any of these. The first stands for it in reports."""

    def options(self, situation: Situation) -> Sequence[object]:
        """Other values for the field; none where the rule has no meaning."""
        return [] if situation.cluster.is_local else [True]

    def objection(self, situation: Situation) -> Objection | None:
        return None

    def fits(self, situation: Situation, shape: Shape) -> bool:
        """Whether the field's value is within limits beside the rest of the shape."""
        return True

    @abstractmethod
    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]: ...

    @abstractmethod
    def reason(self, situation: Situation, shape: Shape) -> str: ...
