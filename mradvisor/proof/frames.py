"""Runs one method's bytecode on the graph's values. The instructions are chapter 6 of the JVM specification."""

from typing import TYPE_CHECKING, Any

from mradvisor.proof import arrays, classfile, flow
from mradvisor.proof.classfile import DamagedError, Method, signature
from mradvisor.proof.events import Place
from mradvisor.proof.flow import Block, Cycle, Instruction
from mradvisor.proof.graph import FALSE, NOTHING, NULL_VALUE, TRUE, Node, whole_number
from mradvisor.proof.objects import CLASS, MAYBE_NULL, STRING, THROWABLE
from mradvisor.proof.paths import RETURNED, THROWN, Exits, State

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

# A frame's variables and its stack are numbered slots, this far apart.
VARIABLES = 1 << 17
RELATIONS = "eq", "ne", "lt", "ge", "gt", "le"
WIDE_TYPES = "J", "D"
# opcode: its name, and the types of its operands and of its result
ARITHMETIC: dict[int, tuple[str, str, str]] = {
    **{
        96 + 4 * row + column: ("ilfd"[column] + name, kind if name == "neg" else kind * 2, kind)
        for row, name in enumerate(["add", "sub", "mul", "div", "rem", "neg"])
        for column, kind in enumerate("IJFD")
    },
    **{
        120 + 2 * row + column: ("il"[column] + name, kind + (kind if row > 2 else "I"), kind)
        for row, name in enumerate(["shl", "shr", "ushr", "and", "or", "xor"])
        for column, kind in enumerate("IJ")
    },
    **{
        opcode: (f"{pair[0]} to {pair[1]}", pair[0], pair[1])
        for opcode, pair in enumerate("IJ IF ID JI JF JD FI FJ FD DI DJ DF IB IC IS".split(), 133)  # noqa: SIM905
    },
    148: ("compare", "JJ", "I"),
    **{149: ("fcmpl", "FF", "I"), 150: ("fcmpg", "FF", "I"), 151: ("dcmpl", "DD", "I"), 152: ("dcmpg", "DD", "I")},
}
# pop to swap: how many words each takes, and which of them it puts back
SHUFFLES = {
    87: (1, []),
    88: (2, []),
    89: (1, [0, 0]),
    90: (2, [1, 0, 1]),
    91: (3, [2, 0, 1, 2]),
    92: (2, [0, 1, 0, 1]),
    93: (3, [1, 2, 0, 1, 2]),
    94: (4, [2, 3, 0, 1, 2, 3]),
    95: (2, [1, 0]),
}
# iconst_m1 to dconst_1
CONSTANTS: list[tuple[object, str]] = [
    *((number, "I") for number in range(-1, 6)),
    *[(0, "J"), (1, "J"), (0, "F"), (1.0, "F"), (2.0, "F"), (0, "D"), (1.0, "D")],
]


def constant(machine: Machine, file: classfile.ClassFile, index: int) -> tuple[Node, str]:
    """Give a constant of the pool, and a type of its width."""
    tag, value = file.constant(index)
    graph = machine.graph
    if tag in (classfile.INTEGER, classfile.LONG):
        return graph.constant(value), "I" if tag == classfile.INTEGER else "J"
    if tag in (classfile.FLOAT, classfile.DOUBLE):
        return graph.constant((tag, value)), "F" if tag == classfile.FLOAT else "D"
    if tag == classfile.STRING:
        return graph.constant(value, STRING), "L"
    if tag == classfile.CLASS:
        return graph.make("class", (), value, CLASS), "L"
    raise DamagedError("it loads a constant that is made as it runs")


class Frame:
    def __init__(self, machine: Machine, method: Method, depth: int) -> None:
        self._machine, self._graph, self._method = machine, machine.graph, method
        self._base = depth * 2 * VARIABLES
        self._used: set[int] = set()
        self._stack: list[Node] = []
        self._pending: Exits = {}
        self._caller_catches = machine.is_catching

    def run(self, parts: list[Block | Cycle], arguments: list[Node]) -> Exits:
        """Give the paths that return and those that throw."""
        kinds = list(signature(self._method.type)[0])
        kinds = kinds if self._method.access & classfile.STATIC else ["L", *kinds]
        for argument, kind in zip(arguments, kinds, strict=True):
            self._push(argument, kind)
        for number, word in enumerate(self._stack):
            self._store(number, word)
        self._pending = {0: self._machine.stop()}
        self._run_parts(parts)
        for state in self._pending.values():
            for slot in self._used:
                state.slots.pop(slot, None)
        return self._pending

    def _run_parts(self, parts: list[Block | Cycle]) -> None:
        for part in parts:
            if part.start in self._pending:
                self._machine.state = self._pending.pop(part.start)
                if isinstance(part, Block):
                    self._run_block(part)
                else:
                    self._run_cycle(part)

    def _run_cycle(self, cycle: Cycle) -> None:
        machine, outer = self._machine, self._pending

        def one_round() -> tuple[State, Exits]:
            self._pending = {cycle.start: machine.stop()}
            self._run_parts(cycle.parts)
            return self._pending.pop(cycle.start, State({}, FALSE)), self._pending

        machine.place, machine.sites_used = Place(self._method, cycle.start), 0
        _, exits = machine.loop(machine.site("loop"), one_round)
        self._pending = outer
        for target, state in exits.items():
            self._send(target, state)

    def _run_block(self, block: Block) -> None:
        machine = self._machine
        machine.spend(len(block.instructions))
        machine.is_catching = self._caller_catches or bool(block.handlers)
        self._stack = []
        while word := machine.state.slots.pop(self._base + VARIABLES + len(self._stack), None):
            self._stack.append(word)
        for instruction in block.instructions:
            machine.place, machine.sites_used = Place(self._method, instruction.at), 0
            self._step(instruction)
            if not machine.is_live:
                break
        self._jump(block.end, machine.stop())
        raised, machine.raised = machine.raised, None
        if raised:
            self._catch(block, raised)

    def _catch(self, block: Block, raised: State) -> None:
        machine = self._machine
        exception = raised.slots.pop(THROWN)
        machine.state = raised
        for handler in block.handlers:
            catches = handler.catches or THROWABLE
            caught = frozenset(
                obj for obj in exception.refs if not obj.is_exact or machine.classes.is_a(obj.cls, catches)
            )
            if caught:
                is_sure = caught == exception.refs and (not handler.catches or all(obj.is_exact for obj in caught))
                guard = TRUE if is_sure else self._graph.holds(self._graph.source("catches", [exception]))
                self._stack = [self._graph.retyped(exception, caught)]
                self._jump(handler.target, machine.fork(guard))
        machine.is_catching = self._caller_catches
        machine.throw(machine.stop(), exception)
        if machine.raised:
            self._send(THROWN, machine.raised)
            machine.raised = None

    def _jump(self, target: int, state: State) -> None:
        state.slots.update(enumerate(self._stack, self._base + VARIABLES))
        self._send(target, state)

    def _send(self, target: int, state: State) -> None:
        if state.guard is not FALSE:
            self._pending[target] = self._machine.joined(self._pending.get(target), state)

    def _push(self, value: Node, kind: str) -> None:
        if kind != "V":
            self._stack += [value, NOTHING] if kind in WIDE_TYPES else [value]

    def _pop(self, kind: str = "I") -> Node:
        if kind in WIDE_TYPES:
            self._stack.pop()
        return self._stack.pop()

    def _pop_all(self, kinds: tuple[str, ...] | str) -> list[Node]:
        return [self._pop(kind) for kind in reversed(kinds)][::-1]

    def _store(self, number: int, value: Node) -> None:
        self._used.add(self._base + number)
        self._machine.state.slots[self._base + number] = value

    def _step(self, instruction: Instruction) -> None:
        _, opcode, operands = instruction
        machine, graph = self._machine, self._graph
        if 21 <= opcode <= 25:
            self._push(
                graph.under(machine.state.guard, machine.state.slots[self._base + operands[0]]),
                "IJFDL"[opcode - flow.ILOAD],
            )
        elif 178 <= opcode <= 186:
            self._use_member(opcode, operands[0])
        elif 54 <= opcode <= 58:
            self._store(operands[0], self._pop("IJFDL"[opcode - flow.ISTORE]))
        elif opcode in SHUFFLES:
            taken, put_back = SHUFFLES[opcode]
            words = self._pop_all("I" * taken)
            self._stack += [words[index] for index in put_back]
        elif opcode <= 20:
            self._load_constant(opcode, operands)
        elif opcode in ARITHMETIC:
            self._compute(*ARITHMETIC[opcode])
        elif opcode == flow.IINC:
            value = machine.state.slots[self._base + operands[0]]
            self._store(operands[0], graph.make("iadd", (value, graph.constant(operands[1]))))
        elif opcode in flow.BRANCHES:
            self._jump(operands[0], machine.fork(self._condition(opcode)))
        elif opcode in flow.ENDS:
            self._end(opcode, operands)
        else:
            self._use_object(opcode, operands)

    def _load_constant(self, opcode: int, operands: tuple[Any, ...]) -> None:
        if opcode == 1:
            self._push(NULL_VALUE, "L")
        elif 2 <= opcode <= 15:
            value, kind = CONSTANTS[opcode - 2]
            self._push(self._graph.constant((kind, value) if isinstance(value, float) else value), kind)
        elif opcode in (16, 17):
            self._push(self._graph.constant(operands[0]), "I")
        elif opcode >= 18:
            self._push(*constant(self._machine, self._method.file, operands[0]))

    def _compute(self, name: str, takes: str, gives: str) -> None:
        values = self._pop_all(takes)
        if name in ("idiv", "ldiv", "irem", "lrem") and not whole_number(values[1]):
            self._machine.may_throw(values[1])
        if name == "J to I":
            self._push(self._as_int(values[0]), gives)
        elif name == "I to J" and whole_number(values[0]) is not None:
            self._push(values[0], gives)
        else:
            self._push(self._graph.make(name, values, "" if name == "compare" else None), gives)

    def _as_int(self, value: Node) -> Node:
        """Cut a long to an int. Cutting a sum is adding the cut terms, which is how `int += long` stays a sum."""
        if value.op == "I to J":
            return value.inputs[0]
        if value.op == "ladd" and value.inputs[0].op == "I to J":
            return self._graph.make("iadd", map(self._as_int, value.inputs))
        return self._graph.make("J to I", [value])

    def _condition(self, opcode: int) -> Node:
        graph = self._graph
        if opcode <= 158:
            return graph.test(RELATIONS[opcode - 153], self._pop(), graph.constant(0))
        if opcode <= 164:
            left, right = self._pop_all("II")
            return graph.test(RELATIONS[opcode - 159], left, right)
        if opcode <= 166:
            guard = graph.holds(graph.make("same", self._pop_all("LL")))
        else:
            guard = self._machine.is_null(self._pop())
        return guard if opcode in (165, 198) else graph.negated(guard)

    def _end(self, opcode: int, operands: tuple[Any, ...]) -> None:
        machine = self._machine
        if opcode == flow.ATHROW:
            exception = self._pop()
            machine.throw(machine.stop(), self._graph.retyped(exception, exception.refs - MAYBE_NULL))
        elif opcode >= 172:
            result = NOTHING if opcode == 177 else self._pop("IJFDL"[opcode - 172])
            machine.state.slots[RETURNED] = result
            self._send(RETURNED, machine.stop())
        else:
            subject = NOTHING if opcode == flow.GOTO else self._pop()
            for key, target in operands[1:]:
                self._jump(target, machine.fork(self._graph.test("eq", subject, self._graph.constant(key))))
            self._jump(operands[0], machine.stop())

    def _use_member(self, opcode: int, index: int) -> None:
        machine, file = self._machine, self._method.file
        if opcode == 186:
            member, details = file.call_site(index)
            kinds, returns = signature(member.type)
            self._push(machine.link(member, details, self._pop_all(kinds)), returns)
            return
        member = file.member(index)
        if opcode == 178:
            self._push(machine.get_static(member), member.type)
        elif opcode == 179:
            machine.put_static(member, self._pop(member.type))
        elif opcode == 180:
            self._push(machine.get_field(self._pop(), member), member.type)
        elif opcode == 181:
            reference, value = self._pop_all(("L", member.type))
            machine.put_field(reference, member, value)
        else:
            kinds, returns = signature(member.type)
            arguments = self._pop_all(kinds)
            receiver = None if opcode == 184 else self._pop()
            result = machine.call(member, receiver, arguments, is_virtual=opcode in (182, 185))
            if receiver and receiver.op == "blank":
                self._become(receiver, result)
            self._push(result, returns)

    def _become(self, blank: Node, value: Node) -> None:
        """Put a value that cannot change in the place of what `new` gave, now that its constructor has run."""
        self._stack = [value if word is blank else word for word in self._stack]
        slots = self._machine.state.slots
        slots.update({slot: value for slot in self._used if slots.get(slot) is blank})

    def _use_object(self, opcode: int, operands: tuple[Any, ...]) -> None:
        machine = self._machine
        named = self._method.file.class_name(operands[0]) if opcode in (187, 189, 192, 193, 197) else ""
        if 46 <= opcode <= 53:
            kind = "IJFDLBCS"[opcode - 46]
            self._push(arrays.load(machine, *self._pop_all("LI"), is_reference=kind == "L"), kind)
        elif 79 <= opcode <= 86:
            arrays.store(machine, *self._pop_all("LI" + "IJFDLBCS"[opcode - 79]))
        elif opcode == 187:
            self._push(machine.new(named), "L")
        elif opcode in (188, 189):
            kind = "[I" if opcode == 188 else f"[{named}" if named.startswith("[") else f"[L{named};"
            self._push(arrays.new(machine, kind, [self._pop()]), "L")
        elif opcode == 197:
            self._push(arrays.new(machine, named, self._pop_all("I" * operands[1])), "L")
        elif opcode == 190:
            self._push(arrays.length(machine, self._pop()), "I")
        elif opcode == 192:
            self._push(machine.cast(self._pop(), named), "L")
        elif opcode == 193:
            self._push(machine.is_instance(self._pop(), named), "I")
        elif opcode in (194, 195):  # A lock changes no value.
            self._pop()
        else:
            raise DamagedError("it has an instruction that is not known")
