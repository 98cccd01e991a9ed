"""Times `mradvisor scan` on made-up histories of 50 tasks: a first scan, a second, and each view.

python -m benchmarks.scan FOLDER [--histories 10000]

The baseline is the least that any reader does: fastavro and ElementTree decoding both files, in one process.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import fastavro

from benchmarks import histories

# Beyond these, the files are links: the same bytes under the name of another job, to spare the disk.
DISTINCT, RUNS_OF_A_JOB, BASELINE_FILES = 10_000, 7, 200


def make(folder: Path, count: int) -> None:
    now, distinct = time.time(), min(count, DISTINCT)
    for number in range(distinct):
        run = histories.mixed(number, distinct // RUNS_OF_A_JOB, now - 7 * 86_400 * (1 - number / distinct))
        file = histories.write(folder, run)
        for copy in range(1, count // distinct):
            job_id = f"job_1700000000000_{number + copy * distinct:06}"
            copies = file.parent.with_name(f"{(number + copy * distinct) // 1000:06}")
            copies.mkdir(exist_ok=True)
            (copies / file.name.replace(run.job_id, job_id)).hardlink_to(file)
            (copies / f"{job_id}_conf.xml").hardlink_to(file.with_name(f"{run.job_id}_conf.xml"))


def _resident_mb(pid: int) -> float:
    """Add up the process and all below it, with shared pages divided among them."""
    try:
        own = next(line for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines() if line[:4] == "Pss:")
        children = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError, StopIteration:
        return 0.0
    return int(own.split()[1]) / 1024 + sum(_resident_mb(int(child)) for child in " ".join(children).split())


def timed(words: list[str], home: str) -> tuple[float, float]:
    """Give the seconds, and the peak of memory in megabytes."""
    began, peak_mb = time.monotonic(), 0.0
    command = [sys.executable, "-m", "mradvisor", "scan", *words]
    with subprocess.Popen(command, env=os.environ | {"XDG_DATA_HOME": home}, stdout=subprocess.DEVNULL) as scan:
        while scan.poll() is None:
            peak_mb = max(peak_mb, _resident_mb(scan.pid))
            time.sleep(0.05)
    if scan.returncode:
        raise SystemExit(f"the scan exited with {scan.returncode}")
    return time.monotonic() - began, peak_mb


def baseline_seconds(folder: Path, count: int) -> float:
    files = sorted(folder.rglob("*.jhist"))[:BASELINE_FILES]
    began = time.monotonic()
    for file in files:
        with file.open("rb") as content:
            content.readline()
            schema = fastavro.parse_schema(json.loads(content.readline()))
            while content.peek(1):
                fastavro.schemaless_reader(content, schema)
        ElementTree.parse(file.with_name(f"{file.name.partition('-')[0]}_conf.xml"))
    return (time.monotonic() - began) / len(files) * count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="It is filled, unless it exists.")
    parser.add_argument("--histories", type=int, default=10_000)
    options = parser.parse_args()
    if not options.folder.exists():
        make(options.folder, options.histories)
    with tempfile.TemporaryDirectory() as home:
        first_seconds, peak_mb = timed([str(options.folder)], home)
        ratio = baseline_seconds(options.folder, options.histories) / first_seconds
        print(f"first scan: {first_seconds:.1f} s, {peak_mb:.0f} MB; {ratio:.1f}x as fast as only decoding the files")
        for view in [], ["--json"], ["--csv"], ["--html", f"{home}/page"], ["--prometheus", f"{home}/metrics"]:
            seconds, peak_mb = timed([str(options.folder), *view], home)
            print(f"second scan {' '.join(view[:1])}: {seconds:.1f} s, {peak_mb:.0f} MB")
        print(f"database: {Path(home, 'mradvisor/scan.db').stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
