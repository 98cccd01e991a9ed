"""Cuts a method's bytecode into blocks, and orders them so that each comes after all that lead to it, loops apart."""

import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mradvisor.proof.classfile import DamagedError, Handler, Member, Method

ILOAD, ISTORE, IINC, GOTO, TABLESWITCH, LOOKUPSWITCH, ATHROW, WIDE, GOTO_W = 21, 54, 132, 167, 170, 171, 191, 196, 200
ALOAD, ASTORE, AASTORE, GETSTATIC, PUTSTATIC, INVOKEDYNAMIC = 25, 58, 83, 178, 179, 186
INVOKES = range(182, INVOKEDYNAMIC)
BRANCHES = {*range(153, 167), 198, 199}
RETURNS = range(172, 178)
ENDS = {GOTO, TABLESWITCH, LOOKUPSWITCH, *RETURNS, ATHROW}
# jsr, ret and jsr_w, which no compiler has written since Java 5.
SUBROUTINES = {168, 169, 201}
OPERANDS = {
    opcode: struct.Struct(layout)
    for layout, opcodes in {
        ">b": [16],
        ">B": [18, *range(21, 26), *range(54, 59), 188],
        ">h": [17, *BRANCHES, GOTO],
        ">H": [19, 20, *range(178, 185), 187, 189, 192, 193],
        ">Bb": [IINC],
        ">Hxx": [185, 186],
        ">HB": [197],
        ">i": [GOTO_W],
    }.items()
    for opcode in opcodes
}


class Instruction(NamedTuple):
    at: int
    opcode: int
    operands: tuple[Any, ...]
    """A jump has its target. A switch has its default target, and then a (key, target) for each case."""

    @property
    def targets(self) -> list[int]:
        if self.opcode in (TABLESWITCH, LOOKUPSWITCH):
            return [self.operands[0], *(target for _, target in self.operands[1:])]
        return [self.operands[0]] if self.opcode in BRANCHES or self.opcode == GOTO else []


@dataclass(eq=False)
class Block:
    start: int
    end: int
    handlers: list[Handler]
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def successors(self) -> list[int]:
        last = self.instructions[-1]
        following = [] if last.opcode in ENDS else [self.end]
        return [*following, *last.targets, *(handler.target for handler in self.handlers)]


@dataclass(eq=False)
class Cycle:
    start: int
    parts: list[Block | Cycle]

    @property
    def starts(self) -> set[int]:
        return {start for part in self.parts for start in (part.starts if isinstance(part, Cycle) else [part.start])}


def ordered(method: Method) -> list[Block | Cycle]:
    blocks = _blocks(method)
    successors = {start: block.successors for start, block in blocks.items()}
    if any(target not in blocks for targets in successors.values() for target in targets):
        raise DamagedError("a jump does not lead to an instruction")
    parts = _nest(blocks, successors, set(blocks), 0, is_cycle=False)
    doomed: set[int] = set()
    for part in reversed(parts):
        if (
            isinstance(part, Block)
            and part.instructions[-1].opcode not in RETURNS
            and doomed.issuperset(part.successors)
        ):
            doomed.add(part.start)
    for start in [part.start for part in parts if part.start in doomed]:
        if _adopt(parts, blocks[start], {other for other, targets in successors.items() if start in targets}):
            parts.remove(blocks[start])
    return parts


def _adopt(parts: list[Block | Cycle], block: Block, entries: set[int]) -> bool:
    """Move a block that can only throw into the loop that it is entered from. It is then no way out of that loop."""
    for part in parts:
        if isinstance(part, Cycle) and entries and entries <= part.starts:
            if not _adopt(part.parts, block, entries):
                part.parts.append(block)
            return True
    return False


def statics_used(method: Method, how: int) -> list[Member]:
    instructions = _decode(method.code.bytes) if method.body else []
    return [method.file.member(operands[0]) for _, opcode, operands in instructions if opcode == how]


def with_calls(method: Method) -> list[tuple[Instruction, Member | None]]:
    """Give each of the method's instructions, with what it calls."""

    def called(instruction: Instruction) -> Member | None:
        if instruction.opcode == INVOKEDYNAMIC:
            return method.file.call_site(instruction.operands[0])[0]
        return method.file.member(instruction.operands[0]) if instruction.opcode in INVOKES else None

    instructions = _decode(method.code.bytes) if method.body else []
    return [(instruction, called(instruction)) for instruction in instructions]


def _decode(code: bytes) -> list[Instruction]:
    instructions, at = [], 0
    while at < len(code):
        opcode, size = code[at], 1
        operands: tuple[Any, ...] = ()
        if opcode > GOTO_W or opcode in SUBROUTINES:
            raise DamagedError("it has an instruction that is not known")
        if opcode == WIDE:
            layout = struct.Struct(">BHh" if code[at + 1 : at + 2] == bytes([IINC]) else ">BH")
            opcode, *rest = layout.unpack_from(code, at + 1)
            if opcode not in (IINC, *range(21, 26), *range(54, 59)):
                raise DamagedError("it widens an instruction that cannot be")
            operands, size = tuple(rest), 1 + layout.size
        elif opcode in (TABLESWITCH, LOOKUPSWITCH):
            operands, size = _switch(code, at)
        elif opcode in OPERANDS:
            operands, size = OPERANDS[opcode].unpack_from(code, at + 1), 1 + OPERANDS[opcode].size
            if opcode in BRANCHES or opcode in (GOTO, GOTO_W):
                opcode, operands = GOTO if opcode == GOTO_W else opcode, (at + operands[0],)
        elif 26 <= opcode <= 45:  # iload_0 to aload_3
            opcode, operands = ILOAD + (opcode - 26) // 4, ((opcode - 26) % 4,)
        elif 59 <= opcode <= 78:  # istore_0 to astore_3
            opcode, operands = ISTORE + (opcode - 59) // 4, ((opcode - 59) % 4,)
        instructions.append(Instruction(at, opcode, operands))
        at += size
    return instructions


def _switch(code: bytes, at: int) -> tuple[tuple[Any, ...], int]:
    table = (at + 4) & ~3
    if code[at] == TABLESWITCH:
        default, low, high = struct.unpack_from(">3i", code, table)
        cases = list(enumerate(struct.unpack_from(f">{high - low + 1}i", code, table + 12), low))
        end = table + 12 + 4 * len(cases)
    else:
        default, count = struct.unpack_from(">2i", code, table)
        numbers = struct.unpack_from(f">{2 * count}i", code, table + 8)
        cases = list(zip(numbers[::2], numbers[1::2], strict=True))
        end = table + 8 + 8 * count
    return (at + default, *((key, at + offset) for key, offset in cases)), end - at


def _blocks(method: Method) -> dict[int, Block]:
    code = method.code
    try:
        instructions = _decode(code.bytes)
    except struct.error:
        raise DamagedError("an instruction is cut short") from None
    starts = {0, *(edge for handler in code.handlers for edge in handler[:3])}
    starts.update(target for instruction in instructions for target in instruction.targets)
    blocks: list[Block] = []
    ended = True
    for instruction in instructions:
        at = instruction.at
        if ended or at in starts:
            if blocks:
                blocks[-1].end = at
            covering = [handler for handler in code.handlers if handler.start <= at < handler.end]
            blocks.append(Block(at, len(code.bytes), covering))
        blocks[-1].instructions.append(instruction)
        ended = instruction.opcode in ENDS or instruction.opcode in BRANCHES
    return {block.start: block for block in blocks}


def _nest(
    blocks: dict[int, Block], successors: dict[int, list[int]], members: set[int], entry: int, *, is_cycle: bool
) -> list[Block | Cycle]:
    """Order the members by Tarjan's strongly connected components. Inside a cycle, jumps to its entry are left out."""
    inside = {
        start: [target for target in successors[start] if target in members and not (is_cycle and target == entry)]
        for start in members
    }
    low: dict[int, int] = {}
    open_blocks: list[int] = []
    parts: list[Block | Cycle] = []

    def visit(start: int) -> None:
        position = low[start] = len(open_blocks)
        open_blocks.append(start)
        for target in sorted(inside[start], reverse=True):
            if target not in low:
                visit(target)
            low[start] = min(low[start], low[target])
        if low[start] < position:
            return
        component = set(open_blocks[position:])
        del open_blocks[position:]
        low.update(dict.fromkeys(component, len(blocks)))
        if len(component) == 1 and start not in inside[start]:
            parts.append(blocks[start])
        elif any(target in component - {start} for other in members - component for target in inside[other]):
            raise DamagedError("a loop has two ways in, which no Java compiler writes")
        else:
            parts.append(Cycle(start, _nest(blocks, successors, component, start, is_cycle=True)))

    visit(entry)
    return parts[::-1]
