"""The jobs that references are recorded from and benchmarks time: each one's data, and its command."""

import datetime
import gzip
import random
import shutil
import string
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mradvisor.curate import corpus
from mradvisor.hadoop import embedded

JOBS = Path(__file__).parent / "jobs"
# Each job's input at the full size, in MB.
SIZES_MB = {
    **dict.fromkeys(("wordcount", "terasort", "exim", "index", "join"), 1000),
    **dict.fromkeys(("grep", "kmeans", "streaming", "gzip"), 100),
    "small-files": 25,
}


def build_jar(hadoop: Path, jar: Path, *more_sources: Path) -> Path:
    class_path = subprocess.run([hadoop, "classpath"], capture_output=True, text=True, check=True).stdout.strip()
    sources = [source for folder in (JOBS, *more_sources) for source in folder.glob("*.java")]
    with tempfile.TemporaryDirectory() as classes:
        options = ["-source", "8", "-target", "8", "-nowarn", "-proc:none", "-cp", class_path, "-d", classes]
        built = subprocess.run(["javac", *options, *sources], capture_output=True, text=True)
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


def write_orders(folder: Path, size_bytes: int, seed: int = 1) -> None:
    """Customers, and a hundred bytes for each order. Some customers order far more than others."""
    chance = random.Random(seed)
    customers = max(10, size_bytes // 2000)
    with (folder / "customers").open("w") as out:
        out.writelines(f"{n},name-{chance.getrandbits(40):x},city-{n % 977}\n" for n in range(customers))
    with (folder / "orders").open("w") as out:
        for n in range(size_bytes // 100):
            out.write(
                f"{int(customers * chance.random() ** 3)},{n:010},"
                f"{chance.randrange(10**6):06},{chance.getrandbits(296):074x}\n"
            )


class Workload(NamedTuple):
    head: list[str]
    """Up to where -D options go."""
    tail: list[str]
    """With "OUT" for the output folder."""

    def command(self, output: str, options: Sequence[str] = ()) -> list[str]:
        return [*self.head, *options, *(output if word == "OUT" else word for word in self.tail)]


def prepare(name: str, hadoop: Path, work: Path, size_mb: int, seed: int = 1) -> Workload:
    """Puts the job's input on Hadoop's default file system, under the same path as `work`."""
    examples, streaming = map(str, embedded.tool_jars())
    source = f"{work}/{name}-{size_mb}"
    if name == "terasort":
        subprocess.run(
            [hadoop, "jar", examples, "teragen", str(size_mb * 10_000), source], check=True, capture_output=True
        )
        return Workload([examples, "terasort"], [source, "OUT"])
    (made := work / "made").mkdir()
    _write_input(name, made, size_mb * 10**6, seed)
    for words in ["-mkdir", "-p", work], ["-put", made, source]:
        subprocess.run([hadoop, "fs", *words], check=True, capture_output=True)
    shutil.rmtree(made)
    if main := {"exim": "Exim", "index": "InvertedIndex", "join": "Join", "kmeans": "KMeans"}.get(name):
        return Workload([str(build_jar(hadoop, work / "jobs.jar")), main], [source, "OUT"])
    if name == "streaming":
        scripts = ["-mapper", f"{sys.executable} first_words.py", "-reducer", f"{sys.executable} count.py"]
        files = ["-files", f"{JOBS / 'first_words.py'},{JOBS / 'count.py'}"]
        return Workload([streaming], [*files, *scripts, "-input", source, "-output", "OUT"])
    if name == "grep":
        return Workload([examples, "grep"], [source, "OUT", "a[a-z]b"])
    return Workload([examples, "wordcount"], [source, "OUT"])


def _write_input(name: str, folder: Path, size_bytes: int, seed: int) -> None:
    if name == "exim":
        write_mainlog(folder / "mainlog", size_bytes, seed)
    elif name == "join":
        write_orders(folder, size_bytes, seed)
    else:
        files = {"small-files": max(2, size_bytes // 250_000), "gzip": 4}.get(name, 1)
        for number in range(files):
            corpus.write_text(file := folder / f"text-{number}", size_bytes // files, seed=seed + number)
            if name == "gzip":
                file.with_suffix(".gz").write_bytes(gzip.compress(file.read_bytes(), 1))
                file.unlink()
