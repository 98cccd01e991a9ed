"""The views of a dry run's advice, and its settings for those who do not wrap their jobs."""

import shlex
from html.parser import HTMLParser

from tests.harness import changed, findings, our_lines, tree

NAME = '<script>alert(1)</script> [bold]"&\x1b[31m'


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_every_view_has_the_same_facts_and_exported_settings_work_without_us(gateway, jar, text):
    head, tail = [jar, "Driver"], [f"-Ddriver.name={NAME}", "InHouse", "Sum", "Sum", text]
    shown = gateway.ours("advise", "--html", "a.html", "--conf", "a.xml", *head, *tail, "out").stdout
    job, page = gateway.advise(*head, *tail, "out"), Page(gateway.folder / "a.html")
    assert "\x1b" not in shown
    assert shown.splitlines()[3].startswith("Predicted")
    for change in job["settings"]:
        assert all(fact in view for fact in (change["name"], change["reason"]) for view in (shown, page.text))
    assert NAME in page.text
    assert not any(tag == "script" or {"src", "href"} & attributes.keys() for tag, attributes in page.tags)
    assert {"phases-1", "cpu-1", "vote-1", "spills-1"} <= {attributes.get("id") for _, attributes in page.tags}

    flags = shlex.split(gateway.ours("advise", "--flags", *head, *tail, "out").stdout)
    assert flags == [f"-D{name}={value}" for name, value in changed(job).items()]
    del tail[0]  # Hadoop itself cannot run a job of that name.
    gateway.plain("jar", *head, *tail, "plain")
    for name, options in ("by-flags", flags), ("by-conf", ["-conf", "a.xml"]):
        assert f"number of splits:{job['maps']}\n" in gateway.plain("jar", *head, *options, *tail, name).stderr
        assert tree(gateway.folder / name) == tree(gateway.folder / "plain")


def test_a_driver_that_ignores_options_is_named(gateway, jar, text):
    done = gateway.ours("advise", "--flags", "--probe", "never", jar, "OldApi", text, "out")
    assert "ignores -D" in our_lines(done)[-1]
    job = gateway.advise("--probe", "never", jar, "OldApi", text, "out", "-Dmapreduce.job.reduces=4")
    assert "ToolRunner" in findings(job)["options-ignored"]["advice"]


def test_a_dry_run_finds_fault_with_the_jobs_own_settings(gateway, jar, text):
    options = ["-Dmapred.job.reuse.jvm.num.tasks=-1", "-Dio.sort.factor=20", "-Dmapreduce.job.ubertask.enable=yes"]
    late = "-Dmapreduce.task.io.sort.mb=50"
    job = gateway.advise("--probe", "never", jar, "Driver", *options, "Plain", "Sum", "Sum", text, "out", late)
    found = findings(job)
    assert found.keys() == {"settings-dead", "settings-out-of-range", "options-ignored"}
    assert found["settings-out-of-range"]["values"] == {"mapreduce.job.ubertask.enable": "true"}
    assert found["options-ignored"]["evidence"].endswith("gave for mapreduce.task.io.sort.mb")
