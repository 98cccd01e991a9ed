"""Measurements kept in a file of JSON lines, so that a long pass can resume; and tables of them."""

import json
import math
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path


class Results:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        self._file, self._known = file, dict(map(json.loads, file.read_text().splitlines()))

    def get(self, key: str, measure: Callable[[], object]):
        if key not in self._known:
            print(f"measuring {key}", file=sys.stderr, flush=True)
            line = json.dumps([key, measure()])
            self._known[key] = json.loads(line)[1]
            with self._file.open("a") as out:
                print(line, file=out)
        return self._known[key]


def median(rows: list[dict], contender: str, figure: str = "seconds") -> float:
    found = [row[figure] for row in rows if row["by"] == contender and figure in row]
    return statistics.median(found) if found else math.nan


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown."""
    print(f"\n{title}\n\n| {' | '.join(headers)} |\n{'|---' * len(headers)}|")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    return "-" if value is None or re.match(r"nan\b|nanx", str(value)) else str(value)
