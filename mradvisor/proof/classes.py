"""Reads a job's classes as they are needed, and finds a member among them as the JVM does."""

import hashlib
from collections.abc import Callable, Sequence

from mradvisor.proof.classfile import ABSTRACT, BRIDGE, ClassFile, DamagedError, Field, Member, Method
from mradvisor.proof.events import short
from mradvisor.proof.objects import OBJECT

ReadClasses = Callable[[Sequence[str]], list[bytes]]
"""Gives the file of each class that is named as in "a/b/C", and no bytes for one that is not there."""

MAX_CLASSES = 1000


class UnreadableError(Exception):
    """Its message says which class, and why."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


class Classes:
    def __init__(self, read: ReadClasses) -> None:
        self._read = read
        self._files: dict[str, ClassFile] = {}
        self._ancestries: dict[str, list[str]] = {}
        self.digests: dict[str, str] = {}
        """Of every class that was asked for, so that a stored proof can be checked against them."""

    def exists(self, name: str) -> bool:
        return name in self._files or bool(self._bytes(name))

    def _bytes(self, name: str) -> bytes:
        [data] = self._read([name])
        self.digests[name] = digest(data)
        return data

    def __getitem__(self, name: str) -> ClassFile:
        if name not in self._files:
            if len(self._files) >= MAX_CLASSES:
                raise UnreadableError(f"more than {MAX_CLASSES:,} classes")
            if not (data := self._bytes(name)):
                raise UnreadableError(f"the class {short(name)}, which is not on the driver's class path")
            try:
                self._files[name] = file = ClassFile(data)
                if file.name != name or (name != OBJECT and not file.parent):
                    raise DamagedError("it holds another class")
            except DamagedError as damage:
                self._files.pop(name, None)
                raise UnreadableError(f"the class {short(name)}, which is damaged: {damage}") from None
        return self._files[name]

    def parents(self, name: str) -> list[str]:
        """Give the class, and those that it extends."""
        if name.startswith("["):
            return [name, OBJECT]
        line = [name]
        while parent := self[line[-1]].parent:
            if parent in line:
                raise UnreadableError(f"the class {short(name)}, which extends itself")
            line.append(parent)
        return line

    def ancestry(self, name: str) -> list[str]:
        """Give the class, those that it extends, and then its interfaces. Object comes last."""
        if name not in self._ancestries:
            found = self.parents(name)[:-1]
            if not name.startswith("["):
                for ancestor in found:  # The list grows as it is read.
                    found.extend(interface for interface in self[ancestor].interfaces if interface not in found)
            self._ancestries[name] = [*found, OBJECT]
        return self._ancestries[name]

    def is_a(self, name: str, other: str) -> bool:
        if name == other or other == OBJECT:
            return True
        if name.startswith("["):
            # The types of arrays are not told apart.
            return other.startswith("[") or other in ("java/lang/Cloneable", "java/io/Serializable")
        return not other.startswith("[") and self[other].name in self.ancestry(name)

    def check_bridges(self, name: str) -> None:
        """Refuse a bridge method that overrides nothing. With one, a mapper would seem to do nothing."""
        bridges = {key for key, method in self[name].methods.items() if method.access & BRIDGE}
        if bridges.difference(*(self[ancestor].methods for ancestor in self.ancestry(name)[1:] if bridges)):
            raise UnreadableError(f"the class {short(name)}, which is damaged: a bridge method leads from nowhere")

    def field(self, member: Member) -> Field:
        for ancestor in self.ancestry(member.owner):
            found = self[ancestor].fields.get(member.name)
            if found and found.type == member.type:
                return found
        raise UnreadableError(f"the field {short(member.owner)}.{member.name}, which does not exist")

    def method(self, cls: str, name: str, descriptor: str) -> Method | None:
        """Find the code that an object of the class runs: a class's own first, and then an interface's default."""
        for owner in self.parents(cls):
            found = self[owner].methods.get((name, descriptor))
            if found and not found.access & ABSTRACT:
                return found
        defaults = [self[owner].methods.get((name, descriptor)) for owner in self.ancestry(cls)]
        concrete = [method for method in defaults if method and not method.access & ABSTRACT]
        return max(concrete, key=lambda method: len(self.ancestry(method.owner)), default=None)
