"""A run in, one HTML file that needs nothing else out."""

from mradvisor import render
from mradvisor.model.advice import Run
from mradvisor.model.units import duration
from mradvisor.report import charts, facts


def page(run: Run) -> str:
    return render.template("report.html.j2").render(run=run, facts=facts, charts=charts, duration=duration)
