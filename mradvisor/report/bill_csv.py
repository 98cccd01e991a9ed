"""Writes a bill's jobs or totals for a spreadsheet, which must take no user's text for a formula."""

import csv
import io
import re

from mradvisor.model.bill import Bill, Grouping, JobFinding, RecurringJob, Totals
from mradvisor.model.errors import printable
from mradvisor.report import facts

FIGURES = Totals.__struct_fields__[1:]
# Some spreadsheets skip spaces first, take the full-width signs too, or begin a new cell at a semicolon.
FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@\uff1d\uff0b\uff0d\uff20])")


def text(bill: Bill, by: Grouping | None) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    if by:
        writer.writerow([by, *FIGURES])
        writer.writerows([_cell(line.name), *_figures(line)] for line in bill.by[by])
    else:
        writer.writerow(["name", "user", "queue", "engine", *FIGURES, "last_job_id", "findings", "advice"])
        writer.writerows(map(_row, bill.jobs))
    return out.getvalue()


def _row(job: RecurringJob) -> list[str]:
    names = job.name, job.user, job.queue, job.engine
    rules = " ".join(dict.fromkeys(finding.rule for finding in job.findings))
    advice = " | ".join(_advice(job, finding) for finding in job.findings)
    return [*map(_cell, names), *_figures(job), *map(_cell, (job.last_job_id, rules, advice))]


def _advice(job: RecurringJob, finding: JobFinding) -> str:
    return " ".join([f"{finding.evidence}: {finding.advice}", *facts.to_paste(job.engine, finding)])


def _figures(line: Totals) -> list[str]:
    """A spreadsheet shows a number with an exponent in that form too."""
    values = (getattr(line, field) for field in FIGURES)
    return ["" if value is None else f"{value:f}".rstrip("0").rstrip(".") for value in values]


def _cell(users_text: str) -> str:
    return FORMULA.sub(r"\1'", printable(users_text))
