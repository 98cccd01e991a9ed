"""Runs mradvisor with key ranges wherever their rule allows them, since a test's input is too small to gain by them.

As a program: ranged.py COUNT known|new|unproved WORDS... A known job has a shipped profile, and so is not probed.
An unproved one is known too, and is granted all, so that its code can make trouble.
"""

import sys

import msgspec

SECRET = "confidential"


def sorted_lines(count=20_000):
    return "".join(f"{number * 1_000_000 // count:06} {SECRET} {number % 7:>12}\n" for number in range(count))


def command(how="known", count=3):
    return [sys.executable, "-P", __file__, str(count), how]


def main():
    from mradvisor import __main__, intake
    from mradvisor.decide.search import Search
    from mradvisor.model.proof import Proof
    from mradvisor.model.reference import Reference
    from mradvisor.model.shape import Shape
    from mradvisor.store import database, probes

    count, how = int(sys.argv.pop(1)), sys.argv.pop(1)

    def best(search):
        if "key_ranges" not in search._fields:
            return Shape(quick_polling=True)
        situation = search._situation
        threads = 2 if "reduce_threads" in search._fields else None
        ranges = min(count, situation.ranging.most or count)
        return Shape(quick_polling=True, key_ranges=ranges, reduce_threads=threads)

    Search.best = best
    if how == "unproved":
        intake.proof_of = lambda *_: Proof()
    if how != "new":
        references = msgspec.json.Decoder(Reference).decode_lines(database.SHIPPED.read_bytes())
        profile = next(reference.profile for reference in references if reference.name == "wordcount")
        probes.find = lambda db, fingerprint: profile
    __main__.main()


if __name__ == "__main__":
    main()
