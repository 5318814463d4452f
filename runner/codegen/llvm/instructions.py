"""LLVM instructions for arithmetic nodes, on one number or on a vector of lanes.

Nothing that a user wrote reaches this text except as the bits of a float.
"""

import struct
from dataclasses import dataclass, field

from ...ir.elementary import ELEMENTARY, LARGEST_ANGLE
from ...ir.nodes import Node, Value, ancestors, symbol
from ...ir.operations import C_LIBRARY, GOLDEN_GAMMA, ONE_BITS, OPERATIONS, SPLITMIX_ROUNDS, TRUTHS
from ...ir.tracing import Traced

_BINARY = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_COMPARISONS = {"lt": "fcmp olt", "le": "fcmp ole", "eq": "fcmp oeq", "ne": "fcmp une"}
_INTRINSICS = {
    "abs": "fabs",
    **{name: name for name in ("fma", "sqrt", "floor", "ceil", "rint", "trunc", "copysign")},
}
_TWO_52_BITS = 0x433 << 52
_OF_ANGLES = ("sin", "cos", "atan2")
"""An angle seldom changes its octant from one call to the next, so that in one lane a branch beats a select."""
_MOST_INLINED = 3
"""Arctangents, as of one attitude. A call makes a feedback loop wait for spills, but copies are slow to compile."""
_PREDICTABLE = '!0 = !{!"branch_weights", i32 1, i32 2000}'


@dataclass
class Module:
    """The declarations and functions of one LLVM module, by name."""

    optimise: bool
    python: dict[tuple[str, str], int]
    """The number of each call to Python."""
    parts: dict[str, str] = field(default_factory=dict)
    inlined: int = 0

    def text(self) -> str:
        return "\n".join([*self.parts.values(), _PREDICTABLE])

    def declared(self, name: str, result: str, arguments: list[str]) -> str:
        if name not in self.parts:
            self.parts[name] = f"declare {result} @{name}({', '.join(arguments)}) nounwind memory(none)"
        return name

    def wrapped(self, intrinsic: str, real: str, count: int) -> str:
        """The name of a function that only calls an intrinsic."""
        name = intrinsic.removeprefix("llvm.")
        if name not in self.parts:
            code, arguments = Code(self, 1), ", ".join(f"{real} %a{index}" for index in range(count))
            code.lines.append(f"ret {real} {code.emit(f'call {real} @{intrinsic}({arguments})')}")
            self.parts[name] = code.function(f"internal {real} @{name}({arguments})")
        return name

    def elementary(self, op: str, lanes: int) -> str:
        """The name of the function that computes sin, exp or the like."""
        name = f"{op}.{lanes}"
        if name not in self.parts:
            code = Code(self, lanes)
            inputs = [f"%a{index}" for index in range(OPERATIONS[op].arity or 0)]
            result = code.written_out(op, inputs)
            if op in ("sin", "cos"):
                code.return_exactly_if_large(op, result)
            code.lines.append(f"ret {code.real} {result}")
            arguments = ", ".join(f"{code.real} {each}" for each in inputs)
            self.parts[name] = code.function(f"internal fastcc {code.real} @{name}({arguments}) memory(none)")
        return name


class Code:
    """The body of one function, as it is written."""

    def __init__(self, module: Module, lanes: int) -> None:
        self.module, self.lanes = module, lanes
        self.real, self.truth, self.word = (self.vector(kind) for kind in ("double", "i1", "i64"))
        self.lines: list[str] = []
        self._select_hint = ""
        self._callees: dict[str, str] = {}
        self.numbers: dict[Value, str] = {}
        self.truths: dict[Value, str] = {}

    def vector(self, kind: str) -> str:
        return kind if self.lanes == 1 else f"<{self.lanes} x {kind}>"

    def function(self, header: str) -> str:
        # Vectors that spill to a stack of chance alignment straddle cache lines, and cost up to 30% of the speed.
        aligned = f" alignstack({32 if self.lanes <= 4 else 64})" * (self.lanes > 1)
        # Tuning for one processor adds a second scheduling pass, which doubles the compile time and gains nothing.
        start = f'define {header} nounwind{aligned} "tune-cpu"="generic" {{\nentry:\n{"".join(self._callees.values())}'
        return "\n".join([start + "br label %body\nbody:", *self.lines, "}"])

    def emit(self, instruction: str) -> str:
        name = f"%{len(self.lines)}"  # LLVM reads numbers faster than names
        self.lines.append(f"{name} = {instruction}")
        return name

    def constant(self, value: float | int) -> str:
        kind, text = ("i64", str(value)) if type(value) is int else ("double", "0x" + struct.pack(">d", value).hex())
        return text if self.lanes == 1 else f"splat ({kind} {text})"

    def fetch(self, node: Node) -> str:
        """The number of a node that has no name here yet."""
        raise KeyError(node.op)

    def number(self, value: Value) -> str:
        if type(value) is not Node:
            return self.constant(value)
        name = self.numbers.get(value)
        if name is None:
            if value in self.truths:
                name = self.choose(self.truths[value], self.constant(1.0), self.constant(0.0))
            else:
                name = self.fetch(value)
            self.numbers[value] = name
        return name

    def flag(self, value: Value) -> str:
        if type(value) is not Node:
            return str(bool(value)).lower() if self.lanes == 1 else f"splat (i1 {str(bool(value)).lower()})"
        if value not in self.truths:
            self.truths[value] = self.emit(f"fcmp une {self.real} {self.number(value)}, {self.constant(0.0)}")
        return self.truths[value]

    def choose(self, flag: str, if_true: str, if_false: str) -> str:
        return self.emit(
            f"select {self.truth} {flag}, {self.real} {if_true}, {self.real} {if_false}{self._select_hint}"
        )

    def in_any_lane(self, flag: str) -> str:
        if self.lanes == 1:
            return flag
        return self.emit(f"icmp ne i{self.lanes} {self.emit(f'bitcast {self.truth} {flag} to i{self.lanes}')}, 0")

    def begin_if(self, condition: str) -> str:
        """Open a branch, and give the label for `end_if`."""
        label = f"b{len(self.lines)}"
        self.lines.append(f"br i1 {condition}, label %{label}, label %{label}.end\n{label}:")
        return label

    def end_if(self, label: str, leave: str = "") -> None:
        self.lines.append(f"{leave or f'br label %{label}.end'}\n{label}.end:")

    def lane(self, name: str, lane: int, kind: str = "double") -> str:
        return name if self.lanes == 1 else self.emit(f"extractelement {self.vector(kind)} {name}, i32 {lane}")

    def from_lanes(self, names: list[str]) -> str:
        """From a number for each lane, or one for all."""
        result = names[0] if self.lanes == 1 else "poison"
        for lane, name in enumerate(names if self.lanes > 1 else ()):
            result = self.emit(f"insertelement {self.real} {result}, double {name}, i32 {lane}")
        if len(names) == self.lanes:
            return result
        return self.emit(
            f"shufflevector {self.real} {result}, {self.real} poison, {self.vector('i32')} zeroinitializer"
        )

    def callee(self, name: str) -> str:
        """LLVM's quick code generator takes calls through a register, and hands any other to the slow one."""
        if self.module.optimise:
            return f"@{name}"
        self._callees[name] = f"%{name} = freeze ptr @{name}\n"
        return f"%{name}"

    def intrinsic(self, name: str, operands: list[str]) -> str:
        suffix = "f64" if self.lanes == 1 else f"v{self.lanes}f64"
        function = self.module.declared(f"llvm.{name}.{suffix}", self.real, [self.real] * len(operands))
        if not self.module.optimise:
            function = self.module.wrapped(function, self.real, len(operands))
        return self.emit(
            f"call {self.real} {self.callee(function)}({', '.join([f'{self.real} {each}' for each in operands])})"
        )

    def written_out(self, op: str, operands: list[str]) -> str:
        """sin, exp or the like, as the arithmetic that it consists of."""
        inputs = [symbol() for _ in operands]
        self.numbers |= dict(zip(inputs, operands, strict=True))
        (result,) = ELEMENTARY[op](*[Traced([node], ()) for node in inputs]).items
        self._select_hint = ", !prof !0" if self.lanes == 1 and op in _OF_ANGLES else ""
        for node in ancestors([result])[len(inputs) :]:
            self.arithmetic(node)
        self._select_hint = ""
        return self.number(result)

    def elementary(self, op: str, operands: list[str]) -> str:
        if op == "atan2" and self.module.optimise and self.module.inlined < _MOST_INLINED:
            self.module.inlined += 1
            return self.written_out(op, operands)
        arguments = ", ".join(f"{self.real} {each}" for each in operands)
        return self.emit(f"call fastcc {self.real} {self.callee(self.module.elementary(op, self.lanes))}({arguments})")

    def c_library(self, name: str, operands: list[str]) -> str:
        self.module.declared(name, "double", ["double"] * len(operands))
        calls = [", ".join(f"double {self.lane(each, lane)}" for each in operands) for lane in range(self.lanes)]
        return self.from_lanes([self.emit(f"call double @{name}({arguments}) nobuiltin") for arguments in calls])

    def return_exactly_if_large(self, op: str, result: str) -> None:
        large = self.emit(f"fcmp ogt {self.real} {self.intrinsic('fabs', ['%a0'])}, {self.constant(LARGEST_ANGLE)}")
        label = self.begin_if(self.in_any_lane(large))
        self.end_if(label, f"ret {self.real} {self.choose(large, self.c_library(op, ['%a0']), result)}")

    def arithmetic(self, node: Node) -> None:
        op, args = node.op, node.args
        if op in TRUTHS:
            self.truths[node] = self._truth(op, args)
        elif op == "select":
            self.numbers[node] = self.choose(self.flag(args[0]), self.number(args[1]), self.number(args[2]))
        else:
            self.numbers[node] = self._number(node, [self.number(arg) for arg in args])

    def _truth(self, op: str, args: tuple[Value, ...]) -> str:
        if op in _COMPARISONS:
            return self.emit(f"{_COMPARISONS[op]} {self.real} {self.number(args[0])}, {self.number(args[1])}")
        if op == "not":
            return self.emit(f"icmp eq {self.truth} {self.flag(args[0])}, zeroinitializer")
        return self.emit(f"{op} {self.truth} {self.flag(args[0])}, {self.flag(args[1])}")

    def _number(self, node: Node, operands: list[str]) -> str:
        op = node.op
        if op in _BINARY:
            return self.emit(f"{_BINARY[op]} {self.real} {operands[0]}, {operands[1]}")
        if op in _INTRINSICS:
            return self.intrinsic(_INTRINSICS[op], operands)
        if op == "neg":
            return self.emit(f"fneg {self.real} {operands[0]}")
        if op == "copy":
            return operands[0]
        if op in ("min", "max"):
            return self._extreme(node, operands)
        if op in ELEMENTARY:
            return self.elementary(op, operands)
        if op in C_LIBRARY:
            return self.c_library(op, operands)
        return self._bitwise(node, operands)

    def _extreme(self, node: Node, operands: list[str]) -> str:
        """A minimum or maximum through which NaN passes, as in NumPy."""
        (signal, _), (other, bound) = sorted(zip(operands, node.args, strict=True), key=lambda p: type(p[1]) is float)
        beyond = self.emit(f"fcmp {'olt' if node.op == 'min' else 'ogt'} {self.real} {other}, {signal}")
        result = self.choose(beyond, other, signal)
        if type(bound) is float and bound == bound:
            return result
        return self.choose(self.emit(f"fcmp uno {self.real} {other}, {other}"), other, result)

    def _bitwise(self, node: Node, operands: list[str]) -> str:
        """Operations on a float's bits. Random words travel between them disguised as floats."""

        def combine(instruction: str, word: str, other: str | int) -> str:
            return self.emit(
                f"{instruction} {self.word} {word}, {self.constant(other) if type(other) is int else other}"
            )

        def bits(name: str) -> str:
            return self.emit(f"bitcast {self.real} {name} to {self.word}")

        def whole(name: str, offset: float = 0.0) -> str:
            # Adding 2^52 leaves a whole number in the low bits, without the conversion that AVX2 lacks.
            return bits(self.emit(f"fadd {self.real} {name}, {self.constant(2.0**52 + offset)}"))

        match node.op:
            case "weyl":
                word = combine("mul", whole(operands[0]), GOLDEN_GAMMA)
            case "mix":
                word = combine("add", bits(operands[0]), bits(operands[1]))
                for shift, factor in SPLITMIX_ROUNDS:
                    word = combine("mul", combine("xor", word, combine("lshr", word, shift)), factor)
                word = combine("xor", word, combine("lshr", word, 31))
            case "bits":  # as the leading bits of a fraction between 1 and 2
                start, count = map(int, node.args[1:])
                chosen = combine("lshr", combine("shl", bits(operands[0]), start), 64 - count)
                word = combine("or", combine("shl", chosen, 52 - count), ONE_BITS)
            case "power_of_two":
                word = combine("shl", whole(operands[0], 1023), 52)
            case "mantissa":
                word = combine("or", combine("and", bits(operands[0]), 2**52 - 1), ONE_BITS)
            case "exponent":
                word = combine("or", combine("lshr", bits(operands[0]), 52), _TWO_52_BITS)
            case _:
                raise NotImplementedError(node.op)
        result = self.emit(f"bitcast {self.word} {word} to {self.real}")
        return self.emit(f"fsub {self.real} {result}, {self.constant(2.0**52)}") if node.op == "exponent" else result
