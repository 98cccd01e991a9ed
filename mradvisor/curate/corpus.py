"""Writes a file of word-like text, as input for the demo and the benchmarks."""

from pathlib import Path

import numpy as np

WORDS_PER_LINE = 12
LINES_PER_CHUNK = 20_000


def write_text(file: Path, size_bytes: int, *, seed: int = 1, vocabulary: int = 200_000) -> None:
    """Write words whose frequencies follow Zipf's law. Commoner words are shorter, as in a natural language."""
    random = np.random.default_rng(seed)
    ranks = np.arange(1, vocabulary + 1)
    lengths = np.clip(np.log(ranks + 1) * 0.6 + random.uniform(1, 4, vocabulary), 1, 15).astype(int)
    # One row a word, padded with zeros; the last column is its separator.
    letters = random.integers(ord("a"), ord("z") + 1, (vocabulary, 16), dtype=np.uint8)
    letters[np.arange(16) >= lengths[:, None]] = 0
    letters[:, -1] = ord(" ")
    with file.open("wb") as out:
        while (room := size_bytes - out.tell()) > 0:
            # A rank that is uniform in its logarithm has a probability close to 1 / rank.
            drawn_ranks = (vocabulary ** random.random(LINES_PER_CHUNK * WORDS_PER_LINE)).astype(int)
            words = letters[drawn_ranks - 1]
            words[WORDS_PER_LINE - 1 :: WORDS_PER_LINE, -1] = ord("\n")
            text = words[words != 0].tobytes()
            out.write(text if len(text) <= room else text[: room - 1] + b"\n")
