"""Shows a report as one HTML file that needs nothing else."""

from mradvisor import render
from mradvisor.model.report import Report
from mradvisor.model.units import duration
from mradvisor.report import charts, facts


def page(report: Report) -> str:
    return render.template("report.html.j2").render(report=report, facts=facts, charts=charts, duration=duration)
