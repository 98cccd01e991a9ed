"""The jobs that references are recorded from and benchmarks time: each one's data, and its command."""

import datetime
import random
import string
import subprocess
import tempfile
from pathlib import Path

from mradvisor.curate import corpus
from mradvisor.hadoop import embedded

NAMES = "wordcount", "terasort", "exim"


def build_jar(hadoop: Path, sources: Path, jar: Path) -> Path:
    class_path = subprocess.run([hadoop, "classpath"], capture_output=True, text=True, check=True).stdout.strip()
    with tempfile.TemporaryDirectory() as classes:
        options = ["-source", "8", "-target", "8", "-nowarn", "-proc:none", "-cp", class_path, "-d", classes]
        built = subprocess.run(["javac", *options, *sources.glob("*.java")], capture_output=True, text=True)
        if built.returncode:
            raise RuntimeError(built.stderr)
        subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
    return jar


def write_mainlog(file: Path, size_bytes: int, seed: int = 1) -> None:
    """Made-up mail in Exim's format: an arrival, its deliveries and a completion, with messages overlapping."""
    chance = random.Random(seed)
    letters = string.ascii_letters + string.digits
    now, pending = datetime.datetime(2026, 3, 1), []

    def party() -> tuple[str, str]:
        domain = f"d{int(chance.paretovariate(0.7)) % 5000}.example.org"
        return f"u{chance.randrange(100_000)}@{domain}", f"H=mx.{domain} [192.0.2.{chance.randrange(256)}]"

    with file.open("w") as out:
        while size_bytes > 0:
            name = "1r{}{}{}{}-00{}{}{}{}-{}{}".format(*chance.choices(letters, k=10))
            events = ["<= {} {} P=esmtp S={}".format(*party(), chance.randrange(500, 90_000))]
            events += [
                "=> {} R=dnslookup T=remote_smtp {}".format(*party()) for _ in range(chance.choice((1, 1, 2, 3)))
            ]
            pending.append([f"{name} {event}" for event in (*events, "Completed")])
            now += datetime.timedelta(seconds=chance.randrange(2))
            while len(pending) > 20:
                lines = pending[which := chance.randrange(len(pending))]
                size_bytes -= out.write(f"{now} {lines.pop(0)}\n")
                if not lines:
                    del pending[which]


def prepare(name: str, hadoop: Path, work: Path, size_mb: int, seed: int = 1) -> tuple[list[str], str]:
    """Puts the job's input on Hadoop's default file system. Returns its command up to the options, and that input."""
    examples, target = str(embedded.tool_jars()[0]), f"{work}/{name}-{size_mb}"

    def run(*words: str) -> None:
        subprocess.run([hadoop, *words], check=True, capture_output=True)

    if name == "terasort":
        run("jar", examples, "teragen", str(size_mb * 10_000), target)
        return [examples, "terasort"], target
    if name == "wordcount":
        corpus.write_text(work / "made", size_mb * 10**6, seed=seed)
        command = [examples, "wordcount"]
    else:
        write_mainlog(work / "made", size_mb * 10**6, seed)
        command = [str(build_jar(hadoop, Path(__file__).parent / "jobs", work / "jobs.jar")), "Exim"]
    run("fs", "-mkdir", "-p", str(work))
    run("fs", "-moveFromLocal", str(work / "made"), target)
    return command, target
