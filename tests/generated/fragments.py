"""Reads the pieces of Java that programs are made of, and lists their near misses.

A fragment is a table of texts in `pieces/*.toml`. In any of them:

    «right¦wrong¦wrong»   is harmless as its first option; each other option is one near miss
    ⟦one‖another⟧         is harmless either way, and is chosen at random
    #                     is a number that keeps this fragment's names apart from another's
    /* never */           begins a block that the input need not reach
    /* fixed */           begins a condition that a setting decides
"""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

SLOT = re.compile(r"«(.*?)»", re.DOTALL)
CHOICE = re.compile(r"⟦(.*?)⟧", re.DOTALL)


class Fragment(NamedTuple):
    kind: str
    name: str
    texts: dict[str, str]
    """By dotted name, such as "mapper.setup"."""

    def __str__(self):
        return f"{self.kind}/{self.name}"

    def suits(self, api):
        return self.texts.get("api", api) == api

    def mentions(self, *prefixes):
        return any(name.startswith(prefixes) for name in self.texts)

    def written(self, chance, miss=None):
        """Give the texts with every choice made, harmless unless the near miss is this fragment's."""
        slots = iter(range(1000))

        def option(slot):
            chosen = miss is not None and (miss.fragment, miss.slot) == (self, next(slots))
            return slot[1].split("¦")[miss.option if chosen else 0]

        def any_option(choice):
            return chance.choice(choice[1].split("‖"))

        return {name: CHOICE.sub(any_option, SLOT.sub(option, text)) for name, text in self.texts.items()}


class Miss(NamedTuple):
    fragment: Fragment
    slot: int
    option: int

    def __str__(self):
        return f"{self.fragment}:{self.slot}.{self.option}"


def flat(table, prefix=""):
    for name, entry in table.items():
        if isinstance(entry, dict):
            yield from flat(entry, f"{prefix}{name}.")
        else:
            yield prefix + name, str(entry)


def read(kind):
    tables = tomllib.loads((Path(__file__).parent / "pieces" / f"{kind}.toml").read_text(encoding="utf-8"))
    return [Fragment(kind, name, dict(flat(table))) for name, table in tables.items()]


FRAGMENTS = {kind: read(kind) for kind in ("cells", "places", "uses", "steps", "folds")}
MISSES = [
    Miss(fragment, slot, option)
    for fragments in FRAGMENTS.values()
    for fragment in fragments
    for slot, options in enumerate(SLOT.findall("".join(fragment.texts.values())))
    for option in range(1, options.count("¦") + 1)
]
