"""Shows a bill as one HTML file that needs nothing else. Its script lays out only the rows that are on show."""

import base64
import hashlib

from mradvisor import places, render
from mradvisor.model.bill import Bill, RecurringJob
from mradvisor.model.units import amount, duration, plural
from mradvisor.report import bill_words as words
from mradvisor.report import facts

MOST_BARS, MOST_ROWS = 8, 50


def page(bill: Bill) -> str:
    script = (places.shipped("templates") / "bill.js").read_text(encoding="utf-8")
    return render.template("bill.html.j2").render(
        bill=bill,
        jobs=[_job(bill, job) for job in bill.jobs],
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        words=words,
        amount=amount,
        plural=plural,
        most_bars=MOST_BARS,
        most_rows=MOST_ROWS,
    )


def _job(bill: Bill, job: RecurringJob) -> dict[str, object]:
    """Give each cell as its value for sorting, and its text."""
    cells: list[tuple[object, str]] = [
        (text, text) for text in (job.name or "unnamed job", job.user, job.queue, job.engine)
    ]
    cells += [
        (job.runs, f"{job.runs:,}"),
        (job.gb_hours, amount(job.gb_hours)),
        (job.wasted_gb_hours, amount(job.wasted_gb_hours)),
        (job.lost_hours, words.hours(job.lost_hours)),
    ]
    if job.wasted_cost is not None:
        cells.append((job.wasted_cost, words.money(bill, job.wasted_cost)))
    about = f"Last run {job.last_job_id}, which ended {job.last_finished_at[:16].replace('T', ' ')}."
    if job.failed_runs:
        about += f" {job.failed_runs:,} of {plural(job.runs, 'run')} failed."
    findings = [
        {
            "rule": finding.rule,
            "evidence": finding.evidence,
            "often": words.how_often(finding, job.runs),
            "advice": finding.advice,
            "paste": "\n".join(facts.to_paste(job.engine, finding)),
        }
        for finding in job.findings
    ]
    times = f"Its latest good runs, up to {duration(max(job.seconds))}" if job.seconds else ""
    return {"cells": cells, "about": about, "seconds": job.seconds, "times": times, "findings": findings}
