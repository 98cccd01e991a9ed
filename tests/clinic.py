"""Runs a job with a fault on real Hadoop, gets our findings, and runs it again with what they advise."""

import json
import re
import secrets
import shlex

from tests.harness import findings

# Memory limits are checked often, and two jobs can run at once.
SITE = {
    "yarn.nodemanager.vmem-check-enabled": "true",
    "yarn.nodemanager.vmem-pmem-ratio": 12,
    "yarn.nodemanager.container-monitor.interval-ms": 500,
    "yarn.scheduler.capacity.maximum-am-resource-percent": 0.6,
}
QUICK = {
    "mapreduce.map.maxattempts": 1,
    "mapreduce.reduce.maxattempts": 1,
    "mapreduce.client.completion.pollinterval": 200,
    "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 200,
    "yarn.app.mapreduce.am.admin-command-opts": "-XX:TieredStopAtLevel=1",
    "mapreduce.admin.map.child.java.opts": "-XX:TieredStopAtLevel=1",
    "mapreduce.admin.reduce.child.java.opts": "-XX:TieredStopAtLevel=1",
}


def lines(count):
    return "".join(f"{number:04}\n" for number in range(count))


def flags(values):
    return [f"-D{name}={value}" for name, value in values.items()]


class Clinic:
    """With `is_watched` the job runs through mradvisor, which only observes. Otherwise its history is read."""

    def __init__(self, gateway, jar):
        self.gateway, self.program, self.is_watched = gateway, [jar, "Troubled"], gateway.local
        gateway.configure('mode = "observe"')
        gateway.env["COLUMNS"] = "60"

    def put(self, **contents):
        """Make an input folder of those files. In their names, _ stands for a dot."""
        folder = self.gateway.folder / secrets.token_hex(4)
        folder.mkdir()
        for name, content in contents.items():
            (folder / name.replace("_", ".")).write_bytes(content if isinstance(content, bytes) else content.encode())
        if self.gateway.local:
            return str(folder)
        self.gateway.plain("fs", "-put", folder, f"/{folder.name}")
        return f"/{folder.name}"

    def words(self, source, values, more=()):
        output = f"out{secrets.token_hex(4)}"
        return "jar", *self.program, *flags(QUICK | values), *more, source, output

    def run(self, source, values, more=(), **options):
        return self.examine(self.words(source, values, more), **options)

    def examine(self, words, **options):
        """Give the job's report. What `report` was asked for stays in `target`."""
        launcher = self.gateway.ours if self.is_watched else self.gateway.plain
        self.done = launcher(*words, check=False, **options)
        self.target = [] if self.is_watched else [re.search(r"job_\d+_\d+", self.done.stderr)[0]]
        return json.loads(self.gateway.ours("report", "--json", *self.target).stdout)["jobs"][0]

    def pasted(self, finding):
        """Take the finding's flags from the report on a narrow terminal, as a user would."""
        shown = self.gateway.ours("report", *self.target).stdout
        candidates = [shlex.split(line) for line in shown.splitlines() if line.strip().startswith(("-D", "'-D"))]
        assert not finding["values"] or flags(finding["values"]) in candidates, shown
        return flags(finding["values"])

    def cure(self, rule, source, values, by_hand=None):
        """Assert that the job has the finding, and that with its values and the change by hand it succeeds without."""
        before = self.run(source, values)
        assert rule in findings(before), (before["findings"], before["outcome"])
        finding = findings(before)[rule]
        after = self.run(
            source, values | (by_hand(finding) if callable(by_hand) else by_hand or {}), self.pasted(finding)
        )
        assert self.done.returncode == 0, (finding, after["findings"])
        assert rule not in findings(after), (finding, after["findings"])
        return finding, before["outcome"], after["outcome"]
