"""Writes made-up input of a given size for the jobs. The seed also varies the nature of the data."""

import datetime
import gzip
import random
import string
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from mradvisor.curate import corpus

ROWS = 5_000


def _fill(file: Path, size_bytes: int, pieces: Iterable[str]) -> None:
    with file.open("w") as out:
        for piece in pieces:
            if (size_bytes := size_bytes - out.write(piece)) <= 0:
                return


def text(folder: Path, size_bytes: int, seed: int, files: int = 1) -> None:
    vocabulary = (60_000, 200_000, 400_000, 100_000, 30_000)[seed % 5]
    for number in range(files):
        corpus.write_text(folder / f"text-{number}", size_bytes // files, seed=seed + number, vocabulary=vocabulary)


def small_files(folder: Path, size_bytes: int, seed: int) -> None:
    text(folder, size_bytes, seed, files=max(2, size_bytes // 250_000))


def _pieces(folder: Path, size_bytes: int, seed: int, piece_bytes: int) -> None:
    """Cut one text into files, at the ends of lines."""
    text(folder, size_bytes, seed)
    whole, count = folder / "text-0", max(2, size_bytes // piece_bytes)
    with whole.open("rb") as source:
        for number in range(count):
            left_bytes = size_bytes * (number + 1) // count - source.tell()
            (folder / f"piece-{number:05}").write_bytes(b"".join(source.readlines(left_bytes)))
    whole.unlink()


def files_of_8_mb(folder: Path, size_bytes: int, seed: int) -> None:
    _pieces(folder, size_bytes, seed, 8_000_000)


def files_of_100_kb(folder: Path, size_bytes: int, seed: int) -> None:
    _pieces(folder, size_bytes, seed, 100_000)


def gzipped(folder: Path, size_bytes: int, seed: int) -> None:
    text(folder, size_bytes, seed, files=4)
    for file in list(folder.iterdir()):
        file.with_suffix(".gz").write_bytes(gzip.compress(file.read_bytes(), 1))
        file.unlink()


def mainlog(folder: Path, size_bytes: int, seed: int) -> None:
    """Write an Exim log. Each message has an arrival, deliveries and a completion, and messages overlap."""
    chance = random.Random(seed)
    letters = string.ascii_letters + string.digits
    parties = [
        f"u{chance.randrange(100_000)}@{domain}|H=mx.{domain} [192.0.2.{chance.randrange(256)}]".split("|")
        for domain in (f"d{int(chance.paretovariate(0.7)) % 5000}.example.org" for _ in range(50_000))
    ]

    def messages() -> Iterator[str]:
        now = datetime.datetime(2026, 3, 1)
        while now := now + datetime.timedelta(seconds=10):
            waiting = []
            for _ in range(20):
                name = "{} 1r{}{}{}{}-00{}{}{}{}-{}{}".format(now, *chance.choices(letters, k=10))
                sender, *receivers = chance.choices(parties, k=1 + chance.choice((1, 1, 2, 2 + seed % 5)))
                lines = [f"{name} <= {sender[0]} {sender[1]} P=esmtp S={chance.randrange(500, 90_000)}\n"]
                lines += [f"{name} => {to} R=dnslookup T=remote_smtp {host}\n" for to, host in receivers]
                waiting.append([*lines, f"{name} Completed\n"])
            yield "".join(lines[step] for step in range(8) for lines in waiting if step < len(lines))

    _fill(folder / "mainlog", size_bytes, messages())


def rows(folder: Path, size_bytes: int, seed: int) -> int:
    """Write orders of about 100 bytes, and return the number of customers. Some order far more than others."""
    chance, customers, digits = random.Random(seed), max(10, size_bytes // 2000), 64 + 10 * (seed % 5)
    lines = (
        f"{int(customers * chance.random() ** 3)},{n:010},{chance.getrandbits(19):06},"
        f"{chance.getrandbits(4 * digits):0{digits}x}\n"
        for n in range(size_bytes)
    )
    _fill(folder / "orders", size_bytes, lines)
    return customers


def orders(folder: Path, size_bytes: int, seed: int) -> None:
    chance, customers = random.Random(seed), range(rows(folder, size_bytes, seed))
    (folder / "customers").write_text(
        "".join(f"{n},name-{chance.getrandbits(40):x},city-{n % 977}\n" for n in customers)
    )


def _numbers(file: Path, size_bytes: int, tables: Iterable[np.ndarray]) -> None:
    _fill(
        file, size_bytes, ((" ".join(["%d"] * t.shape[1]) + "\n") * len(t) % tuple(t.ravel().tolist()) for t in tables)
    )


def points(folder: Path, size_bytes: int, seed: int) -> None:
    chance, dimensions = np.random.default_rng(seed), 8 + 2 * (seed % 5)
    centres = chance.integers(10_000, 90_000, (12, dimensions))
    clouds = (chance.normal(chance.choice(centres, ROWS), 3000) for _ in range(size_bytes))
    _numbers(folder / "points", size_bytes, clouds)


def pairs(folder: Path, size_bytes: int, seed: int) -> None:
    chance, limits = np.random.default_rng(seed), (1000 * (1 + seed % 5), 1_000_000)
    _numbers(folder / "pairs", size_bytes, (chance.integers(0, limits, (ROWS, 2)) for _ in range(size_bytes)))


def graph(folder: Path, size_bytes: int, seed: int) -> None:
    """Write lines of "page rank link,link", with links drawn to a few popular pages."""
    chance, pages, most = random.Random(seed), size_bytes // 70, 10 + 3 * (seed % 5)
    lines = (
        f"{page} 1000000 {','.join(str(int(pages ** chance.random())) for _ in range(chance.randint(1, most)))}\n"
        for page in range(size_bytes)
    )
    _fill(folder / "graph", size_bytes, lines)
