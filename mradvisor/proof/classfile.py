"""Reads a class file. The format is chapters 4 and 6 of the Java Virtual Machine Specification."""

import bisect
import functools
import re
import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

PRIVATE, STATIC, FINAL, BRIDGE, NATIVE, INTERFACE, ABSTRACT = 0x2, 0x8, 0x10, 0x40, 0x100, 0x200, 0x400
UTF8, INTEGER, FLOAT, LONG, DOUBLE, CLASS, STRING, FIELD, METHOD, INTERFACE_METHOD, NAME_AND_TYPE = 1, *range(3, 13)
HANDLE, METHOD_TYPE, DYNAMIC, INVOKE_DYNAMIC, MODULE, PACKAGE = range(15, 21)
U2, U2_U2 = struct.Struct(">H"), struct.Struct(">HH")
LAYOUTS = {
    **dict.fromkeys((CLASS, STRING, METHOD_TYPE, MODULE, PACKAGE), U2),
    **dict.fromkeys((FIELD, METHOD, INTERFACE_METHOD, NAME_AND_TYPE, DYNAMIC, INVOKE_DYNAMIC), U2_U2),
    INTEGER: struct.Struct(">i"),
    LONG: struct.Struct(">q"),
    # As bits, so that 0.0 and -0.0 stay apart.
    FLOAT: struct.Struct(">I"),
    DOUBLE: struct.Struct(">Q"),
    HANDLE: struct.Struct(">BH"),
}
TYPE = re.compile(r"\[*(?:[BCDFIJSZ]|L[^;.\[]+;)")
SIGNATURE = re.compile(rf"\(((?:{TYPE.pattern})*)\)({TYPE.pattern}|V)")


class DamagedError(Exception):
    """The bytes are not a class file."""


class ClassName(str):
    """A constant that is a class, among others that may be strings."""

    __slots__ = ()


class Member(NamedTuple):
    owner: str
    name: str
    type: str


class Handler(NamedTuple):
    start: int
    end: int
    target: int
    catches: str
    """Empty for `finally`."""


class Code(NamedTuple):
    bytes: bytes
    handlers: tuple[Handler, ...]
    lines: list[tuple[int, int]]


@dataclass(eq=False)
class Field:
    owner: str
    name: str
    type: str
    access: int
    constant: int | None
    """The index in the pool of a static field's first value."""


@dataclass(eq=False)
class Method:
    file: ClassFile = field(repr=False)
    name: str
    type: str
    access: int
    body: bytes | None = field(repr=False)

    @property
    def owner(self) -> str:
        return self.file.name

    @functools.cached_property
    def code(self) -> Code:
        reader = Reader(self.body or b"", at=4)
        code = reader.take(reader.number(4))
        handlers = []
        for _ in range(reader.number(2)):
            start, end, target, catches = struct.unpack(">4H", reader.take(8))
            handlers.append(Handler(start, end, target, self.file.class_name(catches) if catches else ""))
        table = self.file.attributes(reader).get("LineNumberTable", bytes(2))
        reader.finish()
        if not code or len(table) % 4 != 2:
            raise DamagedError("a method's code is cut short")
        return Code(code, tuple(handlers), sorted(U2_U2.iter_unpack(table[2:])))

    def line(self, at: int) -> int | None:
        before = bisect.bisect_right(self.code.lines, at, key=lambda entry: entry[0])
        return self.code.lines[before - 1][1] if before else None


class Reader:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise DamagedError("it is cut short")
        return self.data[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def finish(self) -> None:
        if self.at != len(self.data):
            raise DamagedError("it has bytes past its end")


class ClassFile:
    def __init__(self, data: bytes) -> None:
        reader = Reader(data)
        if reader.take(8)[:4] != b"\xca\xfe\xba\xbe":
            raise DamagedError("it does not begin as a class file does")
        self._pool = _pool(reader)
        self.access = reader.number(2)
        self.name = self.class_name(reader.number(2))
        parent = reader.number(2)
        self.parent = self.class_name(parent) if parent else ""
        self.interfaces = [self.class_name(reader.number(2)) for _ in range(reader.number(2))]
        self.fields: dict[str, Field] = {}
        for access, name, kind, attributes in self._members(reader):
            constant = attributes.get("ConstantValue")
            self.fields[name] = Field(self.name, name, kind, access, int.from_bytes(constant) if constant else None)
        self.methods: dict[tuple[str, str], Method] = {}
        for access, name, kind, attributes in self._members(reader):
            if ("Code" in attributes) == bool(access & (NATIVE | ABSTRACT)):
                raise DamagedError("a method's code does not fit its flags")
            self.methods[name, kind] = Method(self, name, kind, access, attributes.get("Code"))
        self._attributes = self.attributes(reader)
        reader.finish()

    def _members(self, reader: Reader) -> list[tuple[int, str, str, dict[str, bytes]]]:
        members = []
        for _ in range(reader.number(2)):
            access, name, kind = struct.unpack(">3H", reader.take(6))
            members.append((access, self.text(name), self.text(kind), self.attributes(reader)))
        return members

    def attributes(self, reader: Reader) -> dict[str, bytes]:
        return {self.text(reader.number(2)): reader.take(reader.number(4)) for _ in range(reader.number(2))}

    def _entry(self, index: int, *tags: int) -> tuple[int, Any]:
        entry = self._pool.get(index)
        if entry is None or entry[0] not in tags:
            raise DamagedError("it refers to a constant of the wrong kind")
        return entry

    def text(self, index: int) -> str:
        body: bytes = self._entry(index, UTF8)[1]
        try:
            return body.replace(b"\xc0\x80", b"\0").decode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise DamagedError("it holds text that is not UTF-8") from None

    def class_name(self, index: int) -> str:
        return self.text(*self._entry(index, CLASS)[1])

    def member(self, index: int) -> Member:
        owner, signature = self._entry(index, FIELD, METHOD, INTERFACE_METHOD)[1]
        return Member(self.class_name(owner), *map(self.text, self._entry(signature, NAME_AND_TYPE)[1]))

    def named_classes(self) -> list[str]:
        return [self.class_name(index) for index, (tag, _) in self._pool.items() if tag == CLASS]

    def refers_to(self, member: Member) -> bool:
        return any(tag in (FIELD, METHOD) and self.member(index) == member for index, (tag, _) in self._pool.items())

    @property
    def nest(self) -> list[str]:
        """Give the class that it is nested in, or those nested in it, where they can use its private members."""
        indexes = self._attributes.get("NestHost") or self._attributes.get("NestMembers", b"")[2:]
        return [self.class_name(index) for (index,) in U2.iter_unpack(indexes)]

    def constant(self, index: int) -> tuple[int, Any]:
        """Give a constant's tag and value. A method handle's value is its kind and its member."""
        tag, body = self._entry(index, INTEGER, FLOAT, LONG, DOUBLE, CLASS, STRING, HANDLE, METHOD_TYPE, DYNAMIC)
        if tag in (CLASS, STRING, METHOD_TYPE):
            return tag, self.text(*body)
        return tag, (body[0], self.member(body[1])) if tag == HANDLE else body[0]

    def call_site(self, index: int) -> tuple[Member, list[Any]]:
        """Give an `invokedynamic` as a member of its bootstrap class, and that class's arguments."""
        number, signature = self._entry(index, INVOKE_DYNAMIC)[1]
        reader = Reader(self._attributes.get("BootstrapMethods", b""), at=2)
        for _ in range(number + 1):
            handle = reader.number(2)
            arguments = [reader.number(2) for _ in range(reader.number(2))]
        factory = self.member(self._entry(handle, HANDLE)[1][1]).owner
        name, kind = map(self.text, self._entry(signature, NAME_AND_TYPE)[1])
        constants = map(self.constant, arguments)
        return Member(factory, name, kind), [ClassName(value) if tag == CLASS else value for tag, value in constants]


def _pool(reader: Reader) -> dict[int, tuple[int, Any]]:
    pool: dict[int, tuple[int, Any]] = {}
    count = reader.number(2)
    index, data, at = 1, reader.data, reader.at
    try:
        while index < count:
            tag = data[at]
            if tag == UTF8:
                end = at + 3 + (data[at + 1] << 8 | data[at + 2])
                pool[index], at = (tag, data[at + 3 : end]), end
            else:
                pool[index] = tag, LAYOUTS[tag].unpack_from(data, at + 1)
                at += 1 + LAYOUTS[tag].size
            index += 2 if tag in (LONG, DOUBLE) else 1
    except IndexError, KeyError, struct.error:
        raise DamagedError("its constants cannot be read") from None
    reader.at = at
    return pool


@functools.cache
def signature(descriptor: str) -> tuple[tuple[str, ...], str]:
    """Give the types of a method's parameters and of its result."""
    found = SIGNATURE.fullmatch(descriptor)
    if not found:
        raise DamagedError("a method's type cannot be read")
    return tuple(TYPE.findall(found[1])), found[2]


def class_of(kind: str) -> str:
    """Give the class that a type names: "a/B" for "La/B;", an array's type as it is, and "" for a primitive."""
    if kind.startswith("L"):
        return kind[1:-1]
    return kind if kind.startswith("[") else ""
