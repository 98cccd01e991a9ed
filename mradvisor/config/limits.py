"""Refuses config that would be slow or impossible to work with. Its limits are far above what a site needs.

tomllib recurses into nested values, takes quadratic time over the parts of a key, and is slow over many small values.
So those are counted before it sees the text.
"""

import re

from mradvisor.config.file import File

MAX_BYTES = 1 << 20
# For a file that is a pipe. It holds up every job.
MAX_SECONDS = 0.5
MAX_DEPTH = 16
MAX_KEY_PARTS = 16
MAX_WORD_LENGTH = 200
MAX_ITEMS = 50_000
# Every pattern is compiled for each command, and a set of characters costs the most.
MAX_PATTERN_CHARACTERS = 100_000
MAX_PATTERN_SETS = 1000

# A comment, or one of TOML's four kinds of string. One that is never closed matches too, so no text is read twice.
FREE_TEXT = (
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
)
# An item is a comment, a string, a bare word, or a mark that is not white space.
ITEM = re.compile(rf"{FREE_TEXT}|(?P<word>[\w-]++)|(?P<mark>\S)", re.DOTALL)


def check_text(text: str) -> None:
    """Raise ValueError, with the line, where the text passes a limit."""
    depth = 0
    key_parts = 1
    for count, item in enumerate(ITEM.finditer(text), start=1):
        mark = item["mark"]
        if mark in ("[", "{"):
            depth += 1
        elif mark in ("]", "}"):
            depth -= 1
        if mark == ".":
            key_parts += 1
        elif mark:
            key_parts = 1
        if problem := _excess(count, depth, key_parts, len(item["word"] or "")):
            line = text.count("\n", 0, item.start()) + 1
            raise ValueError(f"{problem} (at line {line})")


def _excess(items: int, depth: int, key_parts: int, word_length: int) -> str | None:
    if items > MAX_ITEMS:
        return f"it has more than {MAX_ITEMS:,} keys, values, comments and punctuation marks"
    if depth > MAX_DEPTH:
        return f"it is nested more than {MAX_DEPTH} deep"
    if key_parts > MAX_KEY_PARTS:
        return f"a key has more than {MAX_KEY_PARTS} parts"
    if word_length > MAX_WORD_LENGTH:
        return f"a key or a number has more than {MAX_WORD_LENGTH} characters"
    return None


def check_patterns(file: File) -> None:
    """Raise ValueError if the file's shell patterns, taken together, pass a limit."""
    of_rules = [pattern for rule in file.rule for pattern in (rule.user, rule.queue, rule.job)]
    joined = "".join({*file.no_sample, *of_rules})
    if len(joined) > MAX_PATTERN_CHARACTERS:
        raise ValueError(f"its patterns have more than {MAX_PATTERN_CHARACTERS:,} characters in all")
    if joined.count("[") > MAX_PATTERN_SETS:
        raise ValueError(f"its patterns have more than {MAX_PATTERN_SETS:,} sets in brackets in all")
