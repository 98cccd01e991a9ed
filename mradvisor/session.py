"""Our side of the conversation with one driver: advises each job that it submits, and records what comes of it."""

import contextlib
import ctypes
import datetime
import functools
import gc
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import pipeline, places, render
from mradvisor.config import Config
from mradvisor.hadoop import describe, ending, files, setup
from mradvisor.hadoop.apply import application
from mradvisor.hadoop.channel import Channel, ClosedError, Message
from mradvisor.model import settings
from mradvisor.model.advice import Advice, Plan
from mradvisor.model.errors import AdvisorError, cause, say
from mradvisor.model.job import Job
from mradvisor.model.outcome import Outcome
from mradvisor.model.policy import Mode, Policy, Probing
from mradvisor.model.profile import Profile
from mradvisor.model.reasons import NoProbeError, Why
from mradvisor.model.record import Record
from mradvisor.probe import contain, scratch
from mradvisor.probe.fingerprint import fingerprint
from mradvisor.probe.jvm import cache_files
from mradvisor.proof.stored import proof_of
from mradvisor.report import lines
from mradvisor.store import database, runs

# A command, chains included, is held up for no longer than this; its probes must end some seconds sooner.
HOLD_SECONDS, PROBES_SECONDS, MIN_PROBE_SECONDS = 29, 25, 6
# Finding each one's size is a call to the NameNode.
MAX_CACHE_FILES = 30


class Options(Record, frozen=True):
    probing: Probing = Probing.AUTO
    allow_layout: bool = False
    allow_reorder: bool = False
    allow_uncontained: bool = False


@dataclass
class Followed:
    row: int
    advice: Advice
    began: float


def _give_memory_back() -> None:
    """We only wait from here on, and glibc would keep what the probe used."""
    gc.collect()
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


class Session:
    def __init__(self, driver: Channel, shim: Path, config: Config, options: Options, arguments: list[str]) -> None:
        self._driver, self._shim, self._config, self._options = driver, shim, config, options
        self._arguments = arguments
        now = datetime.datetime.now().astimezone()
        self.run_id, self.started_at = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", now.isoformat(timespec="seconds")
        self._followed: dict[str, Followed] = {}
        self._seen: set[str] = set()
        self._held_seconds = 0.0
        self._jobs = 0

    @functools.cached_property
    def db(self) -> Database:
        return database.connect()

    def serve(self) -> None:
        """Until the driver ends. Whatever goes wrong here, the driver gets an answer and its job runs."""
        with contextlib.suppress(OSError, AdvisorError):
            scratch.sweep()
        render.template()
        with contextlib.suppress(ClosedError):
            while True:
                message = self._driver.receive()
                answer = Message.of("pass")
                try:
                    if message.op == "job":
                        with self._holding():
                            answer = self._tune(message) or answer
                    elif followed := self._followed.get(message.text("id")):
                        (self._submitted if message.op == "submitted" else self._ended)(followed, message)
                except ClosedError:
                    raise
                except Exception as error:
                    if message.op == "job":
                        known = database.unusable(error) if isinstance(error, sqlite3.Error) else error
                        say(f"not tuned: {cause(known)}")
                self._driver.send(answer)
                if message.op == "submitted":
                    _give_memory_back()

    @contextlib.contextmanager
    def _holding(self) -> Iterator[None]:
        """If anything hangs, this process ends: the driver then goes on without it, and says so."""
        began = time.monotonic()
        watchdog = threading.Timer(max(2.0, HOLD_SECONDS - self._held_seconds), os._exit, [1])
        watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()
            self._held_seconds += time.monotonic() - began

    def policy(self, job: Job) -> Policy:
        options = self._options
        return self._config.policy(
            job,
            allow_layout=options.allow_layout,
            allow_reorder=options.allow_reorder,
            allow_uncontained=options.allow_uncontained,
        )

    def advise(self, job: Job, policy: Policy, facts: Message, probe_seconds: float) -> tuple[Advice, Plan]:
        deadline = time.monotonic() + probe_seconds

        def probe() -> Profile:
            from mradvisor.probe import measure
            from mradvisor.report.progress import bar

            contain.require(policy.allow_uncontained)
            out_of_time = NoProbeError(
                Why.NO_SLOT, "this command has used up its time for probes; the next run goes on"
            )
            if probe_seconds < MIN_PROBE_SECONDS:
                raise out_of_time
            try:
                with bar("probing") as progress:
                    return measure.probe(job, self._driver, self._shim, deadline, progress)
            except NoProbeError as failed:
                # A job late in a chain is not to be remembered as too slow for the little time that was left.
                cut_short = failed.objection.why is Why.DEADLINE and probe_seconds < PROBES_SECONDS - MIN_PROBE_SECONDS
                raise out_of_time if cut_short else failed from None

        identity, probing = fingerprint(job, functools.partial(files.read, self._driver)), self._options.probing
        if probing is Probing.ALWAYS and identity in self._seen:
            probing = Probing.AUTO  # The iterations of a loop share one probe, even a forced one.
        self._seen.add(identity)
        proof = proof_of(job, functools.partial(files.classes, self._driver))
        cluster = describe.cluster(facts, policy)
        cache_bytes = sum(files.length(self._driver, file.uri) or 0 for file in cache_files(job)[:MAX_CACHE_FILES])
        advice, plan = pipeline.advise(self.db, job, identity, cluster, policy, probing, probe, proof, cache_bytes)
        return replace(advice, setup=setup.of(job, self._arguments, cache_bytes)), plan

    def _tune(self, message: Message) -> Message | None:
        job = describe.job(message)
        policy = self.policy(job)
        if policy.mode is Mode.OFF:
            return None
        advice, plan = self.advise(job, policy, message, PROBES_SECONDS - self._held_seconds)
        self._jobs += 1
        kept = places.run_folder(self.run_id) / str(self._jobs) / "mapred-site.xml"
        kept.parent.mkdir(parents=True)
        xml = render.site_xml(plan.settings, self.run_id)
        kept.write_text(xml, encoding="utf-8")
        advice = replace(advice, rendered_file=str(kept), outcome=Outcome(job_id=message.text("id")))
        row = runs.save(self.db, self.run_id, self.started_at, advice)
        self._followed[message.text("id")] = Followed(row, advice, time.monotonic())
        for line in lines.before_launch(advice, self.run_id):
            say(line)
        return application(plan, xml, self.run_id)

    def _submitted(self, followed: Followed, report: Message) -> None:
        """Checks the submitted job's own configuration and map count against the plan."""
        advice, maps = followed.advice, report.number("maps")
        written = dict(zip(report.all("name"), report.all("value"), strict=True))
        not_taken = [change.name for change in advice.settings if written.get(change.name) != change.after]
        if maps != advice.maps and settings.MIN_SPLIT not in not_taken:
            not_taken.append(settings.MIN_SPLIT)
        if not_taken:
            say(f"the submitted job lacks {', '.join(not_taken)}")
        self._record(
            followed, Outcome(state="SUBMITTED", job_id=report.text("id"), maps=maps, not_taken=tuple(not_taken))
        )

    def _ended(self, followed: Followed, report: Message) -> None:
        submitted = followed.advice.outcome or Outcome()
        outcome = ending.from_shim(report, time.monotonic() - followed.began)
        outcome = replace(outcome, maps=submitted.maps, not_taken=submitted.not_taken)
        self._record(followed, pipeline.with_saving(self.db, followed.advice, outcome))
        del self._followed[report.text("id")]
        pipeline.learn(self.db, followed.advice)

    def _record(self, followed: Followed, outcome: Outcome) -> None:
        followed.advice = replace(followed.advice, outcome=outcome)
        runs.save(self.db, self.run_id, self.started_at, followed.advice, followed.row)
