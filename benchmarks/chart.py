"""Draws a bar chart of the seconds that each job takes under the expert, in a first run and as a known job."""

import math
from collections.abc import Sequence

from benchmarks.cases import Case
from benchmarks.figures import Figures

SERIES = {"the fastest expert": "#8b949e", "mradvisor, first run": "#7db8ea", "mradvisor, known job": "#0b69b7"}
LEFT, WIDTH, BAR, ROW = 120, 380, 11, 42


def bars(figures: Figures, chosen: Sequence[Case]) -> dict[str, tuple[float, ...]]:
    """Give the three times of each job that has them."""
    found = {}
    for case in chosen:
        times = tuple(figures.seconds(case, name) for name in (figures.fastest(case) or "stock", "first", "known"))
        if not any(map(math.isnan, times)):
            found[case.name] = times
    return found


def svg(jobs: dict[str, tuple[float, ...]]) -> str:
    """Draw each job on its own scale, on which the expert's bar has the same length."""
    parts = [
        f'<rect x="{LEFT + 170 * n}" y="10" width="11" height="11" fill="{colour}"/>'
        f'<text x="{LEFT + 170 * n + 16}" y="20">{label}</text>'
        for n, (label, colour) in enumerate(SERIES.items())
    ]
    for row, (name, times) in enumerate(jobs.items()):
        top = 36 + ROW * row
        parts.append(f'<text x="{LEFT - 8}" y="{top + 21}" text-anchor="end" font-size="13">{name}</text>')
        for n, (seconds, colour) in enumerate(zip(times, SERIES.values(), strict=True)):
            width, gain = WIDTH * seconds / times[0], f", {times[0] / seconds:.1f}x" if n else ""
            parts.append(
                f'<rect x="{LEFT}" y="{top + BAR * n}" width="{width:.0f}" height="{BAR - 1}" fill="{colour}"/>'
                f'<text x="{LEFT + width + 5:.0f}" y="{top + BAR * n + 9}">{seconds:.0f} s{gain}</text>'
            )
    size = f'width="660" height="{40 + ROW * len(jobs)}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11" fill="#1b1f24">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
