"""Compiles a batch of programs, and finds what each notices by running its twin on Hadoop's classes."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.generated import layout

HERE = Path(__file__).parent
# Lines of key, number and tag. Keys repeat, numbers tie, and some tags and numbers share a hash bucket.
INPUT = HERE / "input.csv"
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms256m"]


class Observation(NamedTuple):
    noticed: dict[tuple[str, str], str]
    """The first difference, by framework and aspect. The aspect "plain" is a failure with nothing varied."""
    unreached: list[str]


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stderr[-5000:]


def settings_of(program):
    return {name: value.replace("$input", str(INPUT)) for name, value in program.settings.items()}


def observe(programs, folder, class_path, *, java_8):
    """Leave the programs' classes in the folder's `classes`, and give an observation of each."""
    sources = list((HERE / "java").glob("*.java"))
    jobs, branches = [], []
    for program in programs:
        twin = layout.twin_of(program.source)
        package = f"twin{program.package}"
        twin_source = twin.source.replace(program.package, package)
        for name, source in (program.package, layout.laid_out(program.source)), (package, twin_source):
            (folder / name).mkdir()
            sources.append(folder / name / "App.java")
            sources[-1].write_text(source)
        settings = [f"{name}={value}" for name, value in settings_of(program).items()]
        jobs.append("\t".join([program.package, *settings]).replace(program.package, package))
        branches.append(twin.branches)

    classes, empty = folder / "classes", folder / "empty"
    classes.mkdir()
    empty.mkdir()
    (folder / "jobs").write_text("\n".join(jobs))
    release = ["-source", "8", "-target", "8"] if java_8 else []
    options = [*(f"-J{option}" for option in QUICK_JVM), *release, "-nowarn", "-proc:none"]
    run(["javac", *options, "-cp", class_path, "-d", classes, *sources], folder)
    # The oracle empties its working folder whenever it stands in for a new JVM.
    arguments = [classes, INPUT, folder / "jobs", folder / "answers"]
    run(["java", *QUICK_JVM, "-cp", f"{class_path}:{classes}", "oracle.Oracle", *arguments], empty)
    answers = (folder / "answers").read_text().splitlines()
    return [observation(answer, marks) for answer, marks in zip(answers, branches, strict=True)]


def observation(answer, branches):
    _, marks, *differences = answer.rstrip("\t").split("\t")
    reached = set(map(int, re.findall(r"\d+", marks)))
    noticed = {}
    for difference in differences:
        framework, aspect, what = difference.split(" ", 2)
        noticed.setdefault((framework, aspect), what)
    return Observation(noticed, [line for mark, line in branches.items() if mark not in reached])
