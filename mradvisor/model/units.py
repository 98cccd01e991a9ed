"""Figures as people read them."""


def size(count: float) -> str:
    for unit, scale in ("TB", 1e12), ("GB", 1e9), ("MB", 1e6):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count / 1e3:,.1f} KB" if count >= 100 or not count else f"{count:.0f} bytes"


def duration(seconds: float) -> str:
    if abs(seconds) >= 7200:
        return f"{seconds / 3600:,.1f} h"
    if abs(seconds) >= 300:
        return f"{seconds / 60:.0f} min"
    return f"{seconds:.0f} s" if abs(seconds) >= 20 else f"{seconds:.1f} s"


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def amount(count: float) -> str:
    """Show about three digits."""
    decimals = next((decimals for least, decimals in ((100, 0), (10, 1), (0.1, 2)) if abs(count) >= least), 3)
    return f"{count:,.{decimals}f}" if count else "0"
