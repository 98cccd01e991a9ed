"""Adds runs up, and prices them."""

from collections.abc import Sequence
from typing import Any

from mradvisor.model.bill import Prices, Totals
from mradvisor.model.scanned import Row
from mradvisor.model.usage import gb_hours


def hours(seconds: float) -> float:
    return round(seconds / 3600, 6)


class Tally:
    def __init__(self, rows: Sequence[Row] = ()) -> None:
        self.runs = self.failed_runs = 0
        self.seconds = self.mb_seconds = self.core_seconds = 0.0
        self.lost_seconds = self.wasted_mb_seconds = self.wasted_core_seconds = 0.0
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        self.runs += 1
        self.failed_runs += row.state != "SUCCEEDED"
        self.seconds += row.seconds
        self.mb_seconds += row.mb_seconds
        self.core_seconds += row.core_seconds
        self.lost_seconds += row.lost_seconds
        self.wasted_mb_seconds += row.wasted_mb_seconds
        self.wasted_core_seconds += row.wasted_core_seconds

    def fields(self, prices: Prices | None) -> dict[str, Any]:
        """Give those of Totals, but for its name."""
        return {
            "runs": self.runs,
            "failed_runs": self.failed_runs,
            "hours": hours(self.seconds),
            "gb_hours": gb_hours(self.mb_seconds),
            "core_hours": hours(self.core_seconds),
            "wasted_gb_hours": gb_hours(self.wasted_mb_seconds),
            "wasted_core_hours": hours(self.wasted_core_seconds),
            "lost_hours": hours(self.lost_seconds),
            "cost": cost(prices, self.mb_seconds, self.core_seconds),
            "wasted_cost": cost(prices, self.wasted_mb_seconds, self.wasted_core_seconds),
        }

    def totals(self, name: str, prices: Prices | None) -> Totals:
        return Totals(name=name, **self.fields(prices))


def cost(prices: Prices | None, mb_seconds: float, core_seconds: float) -> float | None:
    if not prices:
        return None
    return round(gb_hours(mb_seconds) * prices.gb_hour + hours(core_seconds) * prices.core_hour, 6)
