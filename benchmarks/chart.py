"""Draws a bar chart of the seconds that each job takes under the expert, and through mradvisor."""

import math
from collections.abc import Sequence

from benchmarks.cases import Case
from benchmarks.figures import Figures

EXPERT = "the tuned site file"
OURS = {"first": "mradvisor, first run", "known": "known job", "word": "with its owner's words"}
COLOURS = {EXPERT: "#8b949e", OURS["first"]: "#7db8ea", OURS["known"]: "#0b69b7", OURS["word"]: "#2da44e"}
LEFT, WIDTH, RIGHT, TOP, BAR, GAP, LEGEND = 120, 480, 90, 36, 13, 10, 140
Times = dict[str, float]


def bars(figures: Figures, chosen: Sequence[Case]) -> dict[str, Times]:
    """Give the times of each job that has run under the site file and through us, by their labels."""
    found = {}
    for case in chosen:
        times = {label: figures.seconds(case, name) for name, label in ({"site": EXPERT} | OURS).items()}
        times = {label: seconds for label, seconds in times.items() if not math.isnan(seconds)}
        if EXPERT in times and len(times) > 1:
            found[case.name] = times
    return found


def svg(jobs: dict[str, Times]) -> str:
    """Draw each job on its own scale, on which its longest bar fills the width."""
    labels = [label for label in COLOURS if any(label in times for times in jobs.values())]
    parts = [
        f'<rect x="{LEFT + LEGEND * place}" y="10" width="11" height="11" fill="{COLOURS[label]}"/>'
        f'<text x="{LEFT + LEGEND * place + 16}" y="20">{label}</text>'
        for place, label in enumerate(labels)
    ]
    top = TOP
    for name, times in jobs.items():
        middle = top + BAR * len(times) // 2 + 4
        parts.append(f'<text x="{LEFT - 8}" y="{middle}" text-anchor="end" font-size="13">{name}</text>')
        for label, seconds in times.items():
            width = WIDTH * seconds / max(times.values())
            gain = "" if label == EXPERT else f", {times[EXPERT] / seconds:.2f}x"
            parts.append(
                f'<rect x="{LEFT}" y="{top}" width="{width:.0f}" height="{BAR - 1}" fill="{COLOURS[label]}"/>'
                f'<text x="{LEFT + width + 5:.0f}" y="{top + BAR - 3}">{seconds:.0f} s{gain}</text>'
            )
            top += BAR
        top += GAP
    size = f'width="{LEFT + WIDTH + RIGHT}" height="{top}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11" fill="#1b1f24">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
