"""Lists in, aligned lines out. Not rich's tables, which take a second for a thousand rows, and wrap in a pipe."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from mradvisor.model.errors import printable
from mradvisor.model.listing import Listed, Trend
from mradvisor.model.reference import Head, ScaledSettings
from mradvisor.model.units import duration, plural, size
from mradvisor.report import facts

BLOCKS = "▁▂▃▄▅▆▇█"
SPARK_POINTS, MAX_CELL_LENGTH = 12, 100


def columns(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[printable(str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [min(MAX_CELL_LENGTH, max(map(cell_len, column))) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in cells
    )


def spark(values: Sequence[float], top: float) -> str:
    points = min(SPARK_POINTS, len(values))
    return "".join(BLOCKS[min(7, int(8 * values[n * len(values) // points] / (top or 1)))] for n in range(points))


def scaled(settings: ScaledSettings) -> str:
    parts = [f"{settings.records_per_spill:,} records a spill"] if settings.records_per_spill else []
    parts += [f"{plural(settings.waves, 'wave')} of maps"] if settings.waves else []
    return ", ".join(parts) or "none"


def origin(reference: Head) -> str:
    whose = "shipped" if reference.shipped else "the team's" if reference.shared else "yours"
    return f"{whose}, retired" if reference.retired else whose


def references(found: Iterable[Head]) -> str:
    rows = ((each.name, origin(each), each.recorded_at[:10], scaled(each.settings), each.note) for each in found)
    return columns(["name", "from", "recorded", "best settings", "note"], rows)


def runs(found: Iterable[Listed]) -> str:
    rows = (
        (
            each.run,
            each.state.lower(),
            size(each.input_bytes),
            "" if each.seconds is None else duration(each.seconds),
            "" if each.saved_seconds is None else facts.saving(each.saved_seconds, each.saving),
            each.name,
        )
        for each in found
    )
    return columns(["run", "state", "input", "time", "against untuned", "job"], rows)


def trends(found: Iterable[Trend]) -> str:
    rows = (
        (
            f"{each.runs:,}",
            f"{spark(each.seconds, max(each.seconds))} {duration(each.seconds[0])} → {duration(each.seconds[-1])}"
            if each.seconds
            else "",
            duration(each.saved_seconds_measured),
            duration(each.saved_seconds_predicted),
            f"{each.rescues:,}" if each.rescues else "",
            each.pinned_by or "",
            each.name,
        )
        for each in found
    )
    return columns(["runs", "latest times", "saved, measured", "saved, predicted", "rescues", "pinned by", "job"], rows)
