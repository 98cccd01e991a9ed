"""A class file's bytes in, what each method touches out. The format is chapters 4 and 6 of the JVM specification."""

import struct
from dataclasses import dataclass

GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD = 0xB2, 0xB3, 0xB4, 0xB5
INVOKEVIRTUAL, INVOKEINTERFACE = 0xB6, 0xB9
INVOKES, INVOKEDYNAMIC, NEW = range(0xB6, 0xBA), 0xBA, 0xBB
LDC, LDC_W, IINC, TABLESWITCH, LOOKUPSWITCH, WIDE = 0x12, 0x13, 0x84, 0xAA, 0xAB, 0xC4
CHECKCAST = 0xC0
JUMPS = {*range(0x99, 0xA9), 0xC6, 0xC7}
FLOAT_ADDS, DUP2, AALOAD = {0x62, 0x63}, 0x5C, 0x32
ARRAY_READS, LOCAL_STORES, ARRAY_STORES = {*range(0x2E, 0x36), 0xBE}, range(0x36, 0x4F), range(0x4F, 0x57)
BARE = {*FLOAT_ADDS, DUP2, *ARRAY_READS, *LOCAL_STORES, *ARRAY_STORES}
OPERAND_BYTES = {
    **dict.fromkeys([0x10, LDC, *range(0x15, 0x1A), *range(0x36, 0x3B), 0xA9, 0xBC], 1),
    **dict.fromkeys([0x11, LDC_W, 0x14, IINC, *JUMPS, *range(0xB2, 0xB9), NEW, 0xBD, CHECKCAST, 0xC1], 2),
    **dict.fromkeys([0xB9, INVOKEDYNAMIC, 0xC8, 0xC9], 4),
    0xC5: 3,
}
UTF8, LONG, DOUBLE, CLASS, STRING, MEMBERS = 1, 5, 6, 7, 8, (9, 10, 11)
# Every other constant is four bytes long.
CONSTANT_BYTES = {LONG: 8, DOUBLE: 8, CLASS: 2, STRING: 2, 15: 3, 16: 2, 19: 2, 20: 2}


@dataclass(frozen=True)
class Step:
    """An instruction that names something, jumps, adds floating-point numbers, uses an array, or sets a variable."""

    at: int
    opcode: int
    owner: str = ""
    name: str = ""
    """A member's name, or a string constant."""
    type: str = ""
    target: int = 0


@dataclass(frozen=True)
class Method:
    owner: str
    name: str
    type: str
    is_static: bool
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class ClassFile:
    name: str
    parent: str
    methods: tuple[Method, ...]


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 8
        self.pool: dict[int, tuple[int, bytes]] = {}
        index, count = 1, self.number(2)
        while index < count:
            tag = self.number(1)
            self.pool[index] = tag, self.take(self.number(2) if tag == UTF8 else CONSTANT_BYTES.get(tag, 4))
            index += 2 if tag in (LONG, DOUBLE) else 1

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def text(self, index: int) -> str:
        tag, body = self.pool[index]
        return body.decode(errors="replace") if tag == UTF8 else self.text(int.from_bytes(body))

    def members(self, owner: str) -> list[Method]:
        members = []
        for _ in range(self.number(2)):
            access, name, kind = self.number(2), self.text(self.number(2)), self.text(self.number(2))
            attributes = {self.text(self.number(2)): self.take(self.number(4)) for _ in range(self.number(2))}
            body = attributes.get("Code", bytes(8))
            code = body[8 : 8 + int.from_bytes(body[4:8])]
            members.append(Method(owner, name, kind, bool(access & 8), tuple(self.steps(code))))
        return members

    def steps(self, code: bytes) -> list[Step]:
        steps, at = [], 0
        while at < len(code):
            opcode = code[at]
            operand = code[at + 1 : at + (2 if opcode == LDC else 3)]
            size = 1 + OPERAND_BYTES.get(opcode, 0)
            if opcode in JUMPS:
                steps.append(Step(at, opcode, target=at + int.from_bytes(operand, signed=True)))
            elif opcode in (TABLESWITCH, LOOKUPSWITCH):
                table = (at + 4) & ~3
                default, first, last = struct.unpack_from(">3i", code + bytes(4), table)
                size = table - at + (12 + 4 * (last - first + 1) if opcode == TABLESWITCH else 8 + 8 * first)
                steps.append(Step(at, opcode, target=at + default))
            elif opcode == WIDE:
                size = 6 if code[at + 1] == IINC else 4
            elif opcode in BARE:
                steps.append(Step(at, opcode))
            elif opcode in (LDC, LDC_W, CHECKCAST) or GETSTATIC <= opcode <= NEW:
                steps.append(self.named(at, opcode, int.from_bytes(operand)))
            at += size
        return steps

    def named(self, at: int, opcode: int, index: int) -> Step:
        tag, body = self.pool[index]
        if tag in MEMBERS:
            owner, signature = struct.unpack(">HH", body)
            name, kind = struct.unpack(">HH", self.pool[signature][1])
            return Step(at, opcode, self.text(owner), self.text(name), self.text(kind))
        if tag == CLASS:
            return Step(at, opcode, owner=self.text(index))
        return Step(at, opcode, name=self.text(index) if tag == STRING else "")


def parse(data: bytes) -> ClassFile:
    reader = _Reader(data)
    reader.take(2)
    name, parent = reader.text(reader.number(2)), reader.number(2)
    reader.take(2 * reader.number(2))
    reader.members(name)
    return ClassFile(name, reader.text(parent) if parent else "", tuple(reader.members(name)))
