"""Figures as people read them."""


def size(count: float) -> str:
    unit, scale = next((each for each in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)) if count >= each[1]), ("KB", 1e3))
    return f"{count / scale:,.1f} {unit}"


def duration(seconds: float) -> str:
    if abs(seconds) >= 7200:
        return f"{seconds / 3600:,.1f} h"
    return f"{seconds / 60:.0f} min" if abs(seconds) >= 300 else f"{seconds:.{int(abs(seconds) < 20)}f} s"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
