"""Runs one case as one contender, and notes its time, its output, its containers' memory, its plan and its timeline."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import baselines, cases, commits, contenders, input_cache, outputs, runs, workloads
from benchmarks.baselines import Given
from benchmarks.cases import Case
from benchmarks.cluster import bed, home
from benchmarks.homes import Homes
from benchmarks.runs import Run
from benchmarks.venues import Venue
from benchmarks.workloads import Workload
from mradvisor import locks
from mradvisor.hadoop import embedded
from mradvisor.model import settings

OURS = [sys.executable, "-P", "-m", "mradvisor"]
# The slowest baseline takes about a quarter of this.
LONGEST_RUN_SECONDS = 1800
Variables = dict[str, str]


def with_driver_flags(command: list, flags: str) -> list:
    return ["env", f"{settings.DRIVER_OPTIONS}={flags}", *command]


def agreeing(name: str, found: list[Run]) -> list[dict]:
    """Give the runs' times, or stop if their records differ."""
    if any(run.failed for run in found) or len({run.output.records for run in found}) > 1:
        raise SystemExit(f"a run of {name} failed, or the outputs differ")
    return [{"by": run.by, "seconds": run.seconds} for run in found]


class Bench:
    def __init__(self, venue: Venue, results: Path, commit: str, work: Path, *, keeps_homes: bool) -> None:
        self.venue, self.hadoop, self.work, self._commit = venue, venue.hadoop, work, commit
        self._installed, self._logs = results / commit / "cache", runs.folder_of(results, commit)
        self._logs.mkdir(parents=True, exist_ok=True)
        kept = results / commit / "homes" / venue.where.label if keeps_homes else work / "homes"
        self.homes = Homes(kept, self._installed, work)
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("HADOOP_", "MRADVISOR_"))
        }
        self._env = inherited | {"MRADVISOR_HADOOP": str(self.hadoop), "PYTHONPATH": str(commits.code(results, commit))}

    def run(self, *command: object, variables: Variables | None = None) -> str:
        """Run a command that must succeed, and give its output."""
        words, env = [*self.venue.on, *map(str, command)], self._env | (variables or {})
        done = subprocess.run(words, env=env, cwd=self.work, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr[-3000:])
        return done.stdout

    def warm_up(self) -> None:
        """New daemons add seconds to their first job, and a new installation to its first. Neither is timed."""
        pi, mark = ("jar", embedded.tool_jars()[0], "pi"), self._installed / f"warm-on-{self.venue.identity}"
        where = self.venue.where
        with self.venue.unlimited():
            if not where.is_local and not self.venue.web.applications():
                self.run(self.hadoop, *pi, max(1, where.workers), 1)
            if not mark.exists():
                self.run(*OURS, *pi, 1, 1, variables=self.homes.empty())
                if not where.is_local:
                    self._spread_class_archive()
                self._installed.mkdir(exist_ok=True)
                mark.touch()

    def _spread_class_archive(self) -> None:
        """Wait for the archive that the first job has asked for, and send it to every worker."""
        with locks.held(self._installed / "mradvisor/class-archives/lock"):
            variables = self.homes.empty()
        workload, output = self.workload("small-files", input_cache.whole("small-files", 1)), self.venue.outputs
        # Two of these do not fit one worker.
        spread = f"-D{settings.REDUCERS}={max(1, self.venue.where.workers)}", f"-D{settings.REDUCE_MB}=2560"
        self.run(*OURS, "--probe", "always", "jar", *workload.command(f"{output}/warm", spread), variables=variables)
        self.venue.take_output(output)

    def workload(self, job: str, source: Path) -> Workload:
        return workloads.reading(self.venue.put(source), workloads.KINDS[job][1], input_cache.jar)

    def time(self, case: Case, contender: str, given: Given | None = None) -> Run:
        """Time a contender by its name, or plain Hadoop with what is given."""
        is_ours, where = contender in contenders.OURS, self.venue.where
        if contender in baselines.NAMES:
            given = baselines.given(contender, case, where)
        wholes = {job: input_cache.whole(job, case.size_mb) for job in case.jobs}
        is_sampled = case.name == cases.SAMPLED and not where.is_local
        sources, sampled_times = wholes, 1
        if is_sampled and not is_ours:
            sample = input_cache.sample(wholes[case.name], cases.SAMPLED_TIMES)
            sources, sampled_times = {case.name: sample}, _count(wholes[case.name]) / _count(sample)
        run_id = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{case.name}-{contender}"
        output, log = f"{self.venue.outputs}/{run_id.replace('+', '-')}", self._logs / f"{run_id}.log"
        launcher, variables = self._launcher(case, contender, given)
        options = _options(case, contender, given)
        commands = [
            [*launcher, "jar", *self.workload(job, source).command(f"{output}/{job}", options)]
            for job, source in sources.items()
        ]
        with self._setting(case, contender) as site:
            self.venue.wait_until_idle()
            os.sync()  # What earlier runs wrote would otherwise be flushed during this one.
            began = time.time()
            seconds, failed = self._at_once(commands, variables | site, log)
            found = self.venue.take_output(output)
            self.venue.wait_until_idle()
        text = log.read_text(errors="replace")
        run = Run(
            id=run_id,
            commit=self._commit,
            where=where.label,
            case=case.label,
            by=contender,
            seconds=round(seconds, 2),
            failed=failed,
            given=given,
            sampled_times=sampled_times,
            mb_seconds=self.venue.mb_seconds(began),
            output=found,
            timelines=self.venue.timelines(began, text),
            said=[line for line in text.splitlines() if line.startswith("mradvisor:")],
        )
        if is_ours:
            run.jobs = self._reports(run, variables)
            if is_sampled:
                run.expected = outputs.of(outputs.on_disk(input_cache.plain_output(case.name, case.size_mb)))
            if not failed:
                self._finish_learning(run, commands, variables)
                self.homes.keep(case, contender)
        return run

    def advised(self, case: Case, contender: str) -> dict[str, str]:
        """Give the settings of a dry run, which probes the job if it is new."""
        launcher, variables = self._launcher(case, contender, None)
        workload = self.workload(case.name, input_cache.whole(case.name, case.size_mb))
        command = workload.command("dry", _options(case, contender, None))
        [job] = json.loads(self.run(*launcher, "advise", "--json", *command, variables=variables))["jobs"]
        self.homes.keep(case, contender)
        return {change["name"]: change["after"] for change in job["settings"]}

    def _launcher(self, case: Case, contender: str, given: Given | None) -> tuple[list, Variables]:
        if given:
            return [self.hadoop], {settings.DRIVER_OPTIONS: given.driver_flags}
        kind, launcher, config = contenders.kind(contender), OURS, ""
        left_out = contenders.WITHOUT.get(kind)
        if isinstance(left_out, str):
            launcher = [sys.executable, "-c", f"{left_out}; from mradvisor.__main__ import main; main()"]
        elif left_out:
            config = f"forbid = {left_out}"
        elif kind == "layout":
            config = "allow_layout = true"
        return launcher, self.homes.lay_out(case, contender, config)

    @contextlib.contextmanager
    def _setting(self, case: Case, contender: str) -> Iterator[Variables]:
        """Set the cluster up for a run, and give the variable that selects the case's site files."""
        with contextlib.ExitStack() as stack:
            stack.enter_context(self.venue.native(bed.native_libraries() if contenders.is_native(contender) else None))
            if len(case.jobs) > 1:
                stack.enter_context(self.venue.shared())
            if not case.site:
                yield {}
                return
            conf = shutil.copytree(self.hadoop.parents[1] / "etc/hadoop", self.work / "conf", dirs_exist_ok=True)
            home.put_settings(conf / "mapred-site.xml", case.site)
            yield {"HADOOP_CONF_DIR": str(conf)}

    def _at_once(self, commands: Sequence[list], variables: Variables, log: Path) -> tuple[float, bool]:
        """Give the seconds until the last command has ended, and whether any failed."""
        started = []
        with log.open("a") as out:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": out}
            began = time.monotonic()
            try:
                for command in commands:
                    words = [*self.venue.on, *map(str, command)]
                    started.append(subprocess.Popen(words, env=self._env | variables, cwd=self.work, **streams))
                failed = any([process.wait(LONGEST_RUN_SECONDS) for process in started])  # noqa: C419 (wait for all)
            except subprocess.TimeoutExpired:
                failed = True
            finally:
                for process in started:
                    process.kill()
                    process.wait()
        return time.monotonic() - began, failed

    def _reports(self, run: Run, variables: Variables) -> list[dict]:
        """Read the run's jobs from our database. A job that mradvisor never saw has no report."""

        def ask(*words: object) -> object:
            return json.loads(self.run(*OURS, *words, "--json", variables=variables))

        job_ids = {timeline.job_id for timeline in run.timelines}
        listed = reversed(ask("runs", "--limit", 100))
        run_ids = dict.fromkeys(row["run"] for row in listed if row["job_id"] in job_ids)
        return [job for run_id in run_ids for job in ask("report", run_id)["jobs"]]

    def _finish_learning(self, run: Run, commands: Sequence[list], variables: Variables) -> None:
        """A small job, or one of many, is probed only in a later run. One untimed run, or dry run, stands for that."""
        if contenders.kind(run.by) not in ("first", "word-first") or (run.probe_seconds and len(commands) == 1):
            return
        for words in (command[len(OURS) :] for command in commands):
            if self.venue.where.is_local:
                self.run(*OURS, "--probe", "always", *words, variables=variables)
                shutil.rmtree(self.venue.outputs)
            else:
                with self.venue.unlimited():
                    self.run(*OURS, "advise", *words[1:], variables=variables)


def _options(case: Case, contender: str, given: Given | None) -> list[str]:
    values = case.options | (given.values if given else {})
    if contenders.has_word(contender):
        values |= contenders.WORDS
    return [f"-D{name}={value}" for name, value in values.items()]


def _count(folder: Path) -> int:
    return len(list(folder.iterdir()))
