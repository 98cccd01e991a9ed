"""What one row of the table of settings says, and how a value is held against it."""

import math
import re
from enum import StrEnum
from typing import NamedTuple

from mradvisor.model.risk import Risk

# 256M, 2 gb
SIZE = re.compile(r"(\d+) ?([kmg])b?")
WHOLE_NUMBER = re.compile(r"[-+]?\d+")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e-?\d+)?")


class Unit(StrEnum):
    MB = "MB"
    BYTES = "bytes"
    MILLISECONDS = "ms"
    COUNT = "count"
    SHARE = "share"
    FLAG = "flag"
    TEXT = "text"


class Fault(NamedTuple):
    wanted: str
    nearest: object


class Setting(NamedTuple):
    name: str
    unit: Unit
    default: float | None = None
    """Hadoop's. None for text, and where Hadoop works it out as the job runs."""
    least: float = -math.inf
    most: float = math.inf
    risk: Risk | None = None
    """None for a setting that mradvisor never changes."""
    old_names: tuple[str, ...] = ()
    usual: float | None = None
    """What to advise in place of a wrong value, where the default only stands for "not set"."""
    kept_since: int | None = None
    """The edition of the table from which on its value is stored and shown. It must be unable to hold a secret."""

    @property
    def is_number(self) -> bool:
        return self.unit not in (Unit.FLAG, Unit.TEXT)

    def fault(self, value: str) -> Fault | None:
        """Say what is wrong with a value that Hadoop cannot read, or that fails a task."""
        value = value.strip().lower()
        if self.unit is Unit.FLAG and value not in ("true", "false", ""):
            return Fault("true or false", str(value in ("yes", "on", "1")).lower())
        if not self.is_number or not value or "${" in value:
            return None
        if size := SIZE.fullmatch(value):
            count = int(size[1]) * 1024 ** " kmg".index(size[2])
            number = count >> 20 if self.unit is Unit.MB else count
            is_legal = self.least <= number <= self.most and self.unit in (Unit.MB, Unit.BYTES)
            return Fault("a plain number, with no unit", number if is_legal else self._advised)
        if self.unit is Unit.SHARE and not NUMBER.fullmatch(value):
            return Fault("a number", self._advised)
        if self.unit is not Unit.SHARE and not WHOLE_NUMBER.fullmatch(value):
            return Fault("a whole number", self._advised)
        return self._out_of_range(float(value))

    def _out_of_range(self, number: float) -> Fault | None:
        if self.least <= number <= self.most:
            return None
        wanted = f"at least {self.least:g}" if self.most == math.inf else f"from {self.least:g} to {self.most:g}"
        is_percentage = self.unit is Unit.SHARE and 1 < number <= 100 and self.most == 1
        return Fault(wanted, number / 100 if is_percentage else self._advised)

    @property
    def _advised(self) -> float | None:
        return self.default if self.usual is None else self.usual
