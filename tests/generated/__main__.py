"""Tries generated programs against the proof: python -m tests.generated COUNT [SEED]"""

import argparse
import sys
from collections import Counter

from mradvisor.hadoop import embedded
from tests.generated.trials import CLAIMS, harmless_share, try_programs


def main():
    parser = argparse.ArgumentParser("python -m tests.generated")
    parser.add_argument("count", type=int)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument("--refusals", action="store_true", help="list what refuses harmless programs")
    asked = parser.parse_args()
    trials = try_programs(embedded.local_mode(), asked.count, asked.seed)

    wrong = [trial for trial in trials if trial.false_grants()]
    for trial in wrong:
        print(f"FALSE GRANT of {', '.join(map(' '.join, trial.false_grants()))} to {trial}\n")
    if asked.refusals:
        print_refusals([trial for trial in trials if not trial.program.miss])
    print(f"{'claim':14} {'noticed':>8} {'granted':>8} {'falsely':>8} {'of harmless':>12}")
    for claim in CLAIMS:
        noticed = sum(claim in trial.observation.noticed for trial in trials)
        granted = sum(not trial.in_the_way(claim) for trial in trials)
        falsely = sum(claim in trial.false_grants() for trial in wrong)
        print(f"{' '.join(claim):14} {noticed:8} {granted:8} {falsely:8} {harmless_share(trials, claim):12.0%}")
    return bool(wrong)


def print_refusals(harmless):
    """Print each fragment whose programs are mostly refused something, with its shortest program's first obstacle."""
    used = Counter(fragment for trial in harmless for fragment in set(trial.program.fragments))
    refused = [trial for trial in harmless if any(map(trial.in_the_way, CLAIMS))]
    refused.sort(key=lambda trial: len(trial.program.fragments))
    for fragment, count in sorted(used.items()):
        holding = [trial for trial in refused if fragment in trial.program.fragments]
        if count >= 5 and len(holding) > 0.9 * count:
            first = next(refusal for claim in CLAIMS for refusal in holding[0].in_the_way(claim))
            print(f"{fragment}: {len(holding)} of {count} refused; {holding[0].program.package}: {first.text}")


if __name__ == "__main__":
    sys.exit(main())
