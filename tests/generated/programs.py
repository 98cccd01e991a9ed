"""Composes programs: a fold, and a few steps in the mapper or the reducer. Every other program has one near miss."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from tests.generated import cells
from tests.generated.fragments import FRAGMENTS, MISSES, Miss
from tests.generated.skeleton import Skeleton

# The input has records, and keys, on both sides of each of these.
RARE = ["n % 7 == 0", "n > 20", 'tag.endsWith("?")', "n == 21"]
# So many programs hold every near miss once.
ROUND = 2 * len(MISSES)


class Program(NamedTuple):
    package: str
    source: str
    """Of the class App, not yet laid out."""
    settings: dict[str, str]
    fragments: tuple[str, ...]
    miss: str
    """Empty in a harmless program."""


def generate(number, seed):
    miss = MISSES[number // 2 % len(MISSES)] if number % 2 else None
    bare = bool(miss) and number // ROUND % 3 == 0
    return Composer(random.Random(f"{seed} {number}"), miss, bare).compose(f"job{number}")


class Composer:
    """A bare program holds little but its near miss, so that one obstacle is all that keeps it from a grant."""

    def __init__(self, chance, miss, bare):
        self.chance, self.miss, self.bare = chance, miss, bare
        self.wanted = {miss.fragment.kind: miss.fragment} if miss else {}
        self.api = (miss and miss.fragment.texts.get("api")) or chance.choice(["new", "new", "old"])
        self.texts = defaultdict(str)
        self.used = []

    def compose(self, package):
        step = self.wanted.get("steps")
        needs_reducer = bool(step and step.mentions("reducer.", "partition"))

        def fits(fold):
            return (has_plain_reducer(fold) or not needs_reducer) and ("simple" in fold.texts or not self.bare)

        fold = self.pick("folds", fits)
        self.texts.update(self.write(fold, self.miss))
        self.has_plain_reducer = has_plain_reducer(fold)
        if self.miss and self.miss.fragment.kind != "folds":
            self.add_step(self.miss)
        for _ in range(0 if self.bare else self.chance.choice([0, 1, 1, 2] if self.miss else [1, 1, 2, 3])):
            self.add_step(None)

        reducers = self.chance.choice([1, 2])
        if any(self.texts[name] for name in ("reducer.each", "partition")):
            reducers = 2
        elif not self.miss and not fold.mentions("classes") and self.chance.random() < 0.08:
            reducers = 0 if all(not name.startswith("reducer.") for name in self.texts if self.texts[name]) else 1
        skeleton = Skeleton(self.texts, self.api, reducers, self.chance)
        source = re.sub(r"\$rare\b", lambda _: self.chance.choice(RARE), skeleton.source())
        settings = {name: value.replace("$package", package) for name, value in skeleton.settings().items()}
        fragments = tuple(map(str, self.used))
        return Program(package, source.replace("$package", package), settings, fragments, str(self.miss or ""))

    def pick(self, kind, fits=lambda fragment: True):
        """Take the near miss's fragment if it is of this kind and still to be placed, or else any that fits."""
        if kind in self.wanted:
            return self.wanted.pop(kind)
        return self.chance.choice([found for found in FRAGMENTS[kind] if found.suits(self.api) and fits(found)])

    def write(self, fragment, miss):
        self.used.append(fragment)
        return fragment.written(self.chance, miss)

    def add_step(self, miss):
        kind = miss.fragment.kind if miss else self.chance.choice(["cells", "steps"])
        if kind == "steps":
            texts = self.write(self.pick("steps", self.has_room_for), miss)
        else:
            cell, place, use = self.pick("cells"), self.pick("places"), self.pick("uses")
            # State that outlives a record may as well outlive its task.
            shared = miss and not self.bare and self.chance.random() < 0.4
            placed = self.write(place, Miss(place, 0, 1) if shared else miss)
            texts = cells.step(self.write(cell, miss), placed, self.write(use, miss), self.chance)
        # What a reducer keeps from key to key is harmless, unless tasks share it.
        either = self.has_plain_reducer and (not miss or kind == "places") and "mapper.each" not in texts
        host = self.chance.choice(["mapper", "mapper", "reducer"]) if either else "mapper"
        number = str(len(self.used))
        for name, text in texts.items():
            name, text = name.replace("task.", f"{host}.", 1).replace("#", number), text.replace("#", number)
            if name.endswith((".setup", ".each", ".cleanup")):
                text = f"{{ {text} }}"
            self.texts[name] = f"{self.texts[name]} {text}".strip()

    def has_room_for(self, step):
        if step.mentions("reducer.", "partition") and not self.has_plain_reducer:
            return False
        return step.texts.get("alone", "") not in self.texts["alone"].split()


def has_plain_reducer(fold):
    """Say whether the reducer is the job's own code and never the combiner, so that steps can go into it."""
    return "reduce" in fold.texts and "same" not in fold.texts.get("combine", "")
