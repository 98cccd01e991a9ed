"""Times one full run of a job whose driver waits in a dry run, with the plan that a given situation leads to."""

import dataclasses
import secrets
import shutil
import time
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from msgspec.structs import replace

from mradvisor import render
from mradvisor.decide.plan import decide
from mradvisor.decide.situation import Situation
from mradvisor.dry_run import Halted
from mradvisor.hadoop import describe, ending, executions, files, host, shim
from mradvisor.hadoop.apply import application
from mradvisor.hadoop.channel import Message
from mradvisor.model.errors import AdvisorError
from mradvisor.model.record import MB
from mradvisor.probe import scratch

CACHE = "mapreduce.job.cache.files"
# A driver's own file in the cache is small: a partition list, or centroids. A larger one is taken to be really there.
MAX_COPIED_BYTES = 64 * MB


def seconds(hadoop: list[str], halted: Halted, situation: Situation, deadline: float) -> float:
    """Raises TimeoutError at the deadline, and the run is then killed."""
    with scratch.folder() as folder, host.start(hadoop, shim.build(hadoop), runs_jobs=True) as trusted:
        values = _values(halted, folder)
        request = {"name": list(values), "value": list(values.values()), "code": halted.job.code_urls}
        message = trusted.ask(Message.of("trial", request | {"folder": f".mradvisor-trial-{secrets.token_hex(8)}"}))
        began, outcome = time.monotonic(), None
        while message.op not in ("reply", "failed"):
            answer = Message.of("pass")
            if message.op == "job":
                # The splits are listed anew, perhaps in another order.
                job = replace(halted.job, splits=describe.job(message).splits)
                plan = decide(dataclasses.replace(situation, job=job))
                answer = application(plan, render.site_xml(plan.settings, "trial"), "trial")
                began = time.monotonic()
            elif message.op == "ended":
                outcome = executions.outcome_of(ending.from_shim(message, time.monotonic() - began))
            message = trusted.ask(answer, deadline)
    if not outcome or outcome.state != "SUCCEEDED":
        said = "".join(message.all("class")[-1:]).rpartition(".")[2] or (outcome and outcome.job_id)
        raise AdvisorError(
            f"a timed run failed ({said}); a job that reads files which its driver makes cannot be tuned"
        )
    return (outcome.seconds or 0) - outcome.waited_seconds


def _values(halted: Halted, folder: Path) -> dict[str, str]:
    """What the driver chose. Files that it put in the cache exist only in its own view, so they are copied out."""
    job, kept, copies = halted.job, [], []
    for number, item in enumerate(job.items(CACHE)):
        uri, _, link = item.partition("#")
        name = unquote(urlsplit(uri).path).rpartition("/")[2]
        try:
            source = files.opened(halted.driver, unquote(uri), MAX_COPIED_BYTES)
        except AdvisorError:
            kept.append(item)
            continue
        (copy := folder / str(number) / name).parent.mkdir()
        with copy.open("wb") as target:
            shutil.copyfileobj(source, target, MB)
        copies.append(f"{copy.as_uri()}#{link or quote(name)}")
    lists = {CACHE: kept, "tmpfiles": job.items("tmpfiles") + copies}
    values = {name: job.values[name] for name in job.chosen - lists.keys() if "end-notification" not in name}
    return values | {name: ",".join(items) for name, items in lists.items() if items}
