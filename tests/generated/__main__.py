"""Tries generated programs against the proof: python -m tests.generated COUNT [SEED]"""

import argparse
import sys
from collections import Counter

from mradvisor.hadoop import embedded
from tests.generated.verdicts import CLAIMS, harmless_share, judge_programs


def main():
    parser = argparse.ArgumentParser("python -m tests.generated")
    parser.add_argument("count", type=int)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument("--refusals", action="store_true", help="list what refuses harmless programs")
    asked = parser.parse_args()
    verdicts = judge_programs(embedded.local_mode(), asked.count, asked.seed)

    wrong = [verdict for verdict in verdicts if verdict.false_grants()]
    for verdict in wrong:
        print(f"FALSE GRANT of {', '.join(map(' '.join, verdict.false_grants()))} to {verdict}\n")
    if asked.refusals:
        print_refusals([verdict for verdict in verdicts if not verdict.program.miss])
    print(f"{'claim':14} {'noticed':>8} {'granted':>8} {'falsely':>8} {'of harmless':>12}")
    for claim in CLAIMS:
        noticed = sum(claim in verdict.observation.noticed for verdict in verdicts)
        granted = sum(not verdict.in_the_way(claim) for verdict in verdicts)
        falsely = sum(claim in verdict.false_grants() for verdict in wrong)
        print(f"{' '.join(claim):14} {noticed:8} {granted:8} {falsely:8} {harmless_share(verdicts, claim):12.0%}")
    return bool(wrong)


def print_refusals(harmless):
    """Print each fragment whose programs are mostly refused something, with its shortest program's first obstacle."""
    used = Counter(fragment for verdict in harmless for fragment in set(verdict.program.fragments))
    refused = [verdict for verdict in harmless if any(map(verdict.in_the_way, CLAIMS))]
    refused.sort(key=lambda verdict: len(verdict.program.fragments))
    for fragment, count in sorted(used.items()):
        holding = [verdict for verdict in refused if fragment in verdict.program.fragments]
        if count >= 5 and len(holding) > 0.9 * count:
            first = next(refusal for claim in CLAIMS for refusal in holding[0].in_the_way(claim))
            print(f"{fragment}: {len(holding)} of {count} refused; {holding[0].program.package}: {first.text}")


if __name__ == "__main__":
    sys.exit(main())
