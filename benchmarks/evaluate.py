"""Evaluates the two papers' methods on real runs: `python -m benchmarks.evaluate [matching] [transfer] [spills]`.

What this commit's results file has already is not recorded again. Run nothing else meanwhile.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import commits, matching, spills, transfer
from benchmarks.results import Results
from mradvisor.hadoop import embedded

PARTS = {"matching": matching, "transfer": transfer, "spills": spills}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--results", type=Path, default=Path(f"build/evaluation-{commits.current()}.jsonl"))
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"unknown: {', '.join(unknown)}")
    results = Results(given.results.absolute())
    embedded.local_mode()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = folder
        for part in given.parts or PARTS:
            (work := Path(folder, part)).mkdir()
            PARTS[part].report(results, work)
