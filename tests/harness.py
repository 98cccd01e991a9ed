"""Runs a job under plain Hadoop and under mradvisor, in a folder and a home of the test's own."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

JOBS = Path(__file__).parent / "jobs"
SAVED = Path(__file__).parent / "databases"
MRADVISOR = [sys.executable, "-P", "-m", "mradvisor"]
BLOCK_BYTES = 256 << 10
MIN_SPLIT = "mapreduce.input.fileinputformat.split.minsize"
SORT_MB = "mapreduce.task.io.sort.mb"
THREADS = "mapreduce.local.map.tasks.maximum"
UBER = "mapreduce.job.ubertask.enable"


def slow(*values):
    """Leave one case of a parametrized test to the slow matrix."""
    return pytest.param(*values, marks=pytest.mark.matrix)


def site_xml(values, final=(), extra=""):
    properties = "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value>"
        f"<final>{str(name in final).lower()}</final></property>"
        for name, value in values.items()
    )
    return f'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{properties}{extra}</configuration>'


def restore(folder, name):
    """Make the database of that folder from a saved one."""
    folder.mkdir(parents=True, exist_ok=True)
    with sqlite3.connect(folder / "mradvisor.db") as db:
        db.executescript((SAVED / f"{name}.sql").read_text())


def tree(folder):
    """Every file's digest by its name. Checksum files are left out: they follow from the others."""
    files = (file for file in Path(folder).rglob("*") if file.is_file() and file.suffix != ".crc")
    return {str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def changed(job):
    return {change["name"]: change["after"] for change in job["settings"]}


def left_alone(job):
    return {each["name"]: each["objection"]["why"] for each in job["left_alone"]}


def keeps_splits(job):
    """Say whether each of the job's own splits still has a run of the mapper to itself."""
    if changed(job).get("mradvisor.combine") == "mradvisor.task.Turns":
        return MIN_SPLIT not in changed(job)
    return job["maps"] == job["maps_before"]


def against_new_splits(job):
    return {refusal["objection"]["why"] for refusal in job["proof"]["refusals"].get("splits", ())}


def held_back(job):
    """Why the job lost any tuning, apart from its own settings and the layout, which is never changed unasked."""
    return {why for why in left_alone(job).values() if why not in ("user-set", "layout")}


def findings(job):
    return {each["rule"]: each for each in job["findings"]}


def our_lines(done):
    return [line for line in done.stderr.splitlines() if line.startswith("mradvisor:")]


class Gateway:
    """In local mode its blocks are small, so that two megabytes make eight maps and there is something to tune."""

    def __init__(self, hadoop, folder, cache, *, local=True):
        self.hadoop, self.folder, self.local = str(hadoop), folder, local
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("HADOOP_", "MRADVISOR_"))}
        self.env |= {
            "MRADVISOR_HADOOP": self.hadoop,
            "XDG_DATA_HOME": str(folder / "data"),
            "XDG_CONFIG_HOME": str(folder / "config"),
            "XDG_CACHE_HOME": str(cache),
            "HADOOP_CLIENT_OPTS": "-XX:TieredStopAtLevel=1",
            "COLUMNS": "200",
        }
        self.data, self.scratch = folder / "data/mradvisor", cache / "mradvisor/scratch"
        self._outputs = 0
        if local:
            self.conf = Path(shutil.copytree(Path(hadoop).parents[1] / "etc/hadoop", folder / "conf"))
            self.env["HADOOP_CONF_DIR"] = str(self.conf)
            core = {"fs.local.block.size": BLOCK_BYTES, "hadoop.tmp.dir": folder / "hadoop-tmp"}
            (self.conf / "core-site.xml").write_text(site_xml(core))
        else:
            # A class-data archive is made in the background, and would change the plans in the middle of a test.
            (folder / "no-archive.toml").write_text('forbid = ["yarn.app.mapreduce.am.admin-command-opts"]')
            self.env["MRADVISOR_SITE_CONFIG"] = str(folder / "no-archive.toml")

    def run(self, *command, check=True, **options):
        options = {"env": self.env, "input": "", "timeout": 600, **options}
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, text=True, **options)
        assert not check or done.returncode == 0, done.stderr[-3000:]
        return done

    def plain(self, *words, **options):
        return self.run(self.hadoop, *words, **options)

    def ours(self, *words, **options):
        return self.run(*MRADVISOR, *words, **options)

    def json(self, *words):
        return json.loads(self.ours(*words, "--json").stdout)

    def report(self, *words):
        return self.json("report", *words)["jobs"]

    def names(self):
        return [each["name"] for each in self.json("db", "list")]

    def refusal(self, *words):
        """The one line of an error of ours."""
        done = self.ours(*words, check=False)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
        return done.stderr

    def advise(self, *words):
        return json.loads(self.ours("advise", "--json", *words).stdout)["jobs"][0]

    def configure(self, text):
        (self.folder / "config/mradvisor").mkdir(parents=True, exist_ok=True)
        (self.folder / "config/mradvisor/config.toml").write_text(text)

    def outcome(self, launcher, words, **options):
        """Exit code, stdout and output files of one run. "OUT" among the words stands for a new folder."""
        self._outputs += 1
        name = f"{self.folder.name}-out{self._outputs}"
        self.last = self.run(
            *launcher, "jar", *(name if word == "OUT" else word for word in words), check=False, **options
        )
        if not self.local:
            self.plain("fs", "-get", name, name, check=False)
        return self.last.returncode, self.last.stdout, tree(self.folder / name)

    def compare(self, *words, probe="always", careless=(), stdout=True, **options):
        """Asserts that mradvisor gives plain Hadoop's result and the careless settings do not. Returns the report."""
        expected = self.outcome([self.hadoop], words, **options)
        assert expected[2], self.last.stderr[-3000:]
        if careless:
            harmed = self.outcome([self.hadoop], [*words[:2], *(f"-D{each}" for each in careless), *words[2:]])
            assert harmed != expected, "the careless settings did no harm, so this job shows nothing"
        tuned = self.outcome([*MRADVISOR, "--probe", probe], words, **options)
        if not stdout:
            expected, tuned = expected[::2], tuned[::2]
        assert tuned == expected, self.last.stderr[-3000:]
        jobs = self.report()
        assert {(job["outcome"]["state"], *job["outcome"]["not_taken"]) for job in jobs} == {("SUCCEEDED",)}
        return jobs
