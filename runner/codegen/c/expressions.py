"""C expressions for arithmetic nodes, and the helper functions and tables that they use."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...ir.elementary import ELEMENTARY, LARGEST_ANGLE
from ...ir.nodes import Node, Value, ancestors, symbol
from ...ir.operations import GOLDEN_GAMMA, ONE_BITS, OPERATIONS, SPLITMIX_ROUNDS
from ...ir.tracing import Traced
from .precision import BOOL, DOUBLE, FLOAT, literal
from .text import listed

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!="}
_LONGEST_INLINED = 60
_ROUNDS = "".join(f"w = (w ^ w >> {shift}) * UINT64_C({factor:#x});\n    " for shift, factor in SPLITMIX_ROUNDS)
_ON_BITS = {
    "weyl": f"return from_bits(to_bits(a + 0x1p52) * UINT64_C({GOLDEN_GAMMA:#x}));",
    "mix": f"uint64_t w = to_bits(a) + to_bits(b);\n    {_ROUNDS}return from_bits(w ^ w >> 31);",
    "bits": f"return from_bits(to_bits(a) << (int)b >> (64 - (int)c) << (52 - (int)c) | UINT64_C({ONE_BITS:#x}));",
    "power_of_two": "return from_bits(to_bits(a + (0x1p52 + 1023)) << 52);",
    "mantissa": f"return from_bits((to_bits(a) & UINT64_C({2**52 - 1:#x})) | UINT64_C({ONE_BITS:#x}));",
    "exponent": "return (double)(int)(to_bits(a) >> 52);",
}
_REINTERPRETING = """\
static inline uint64_t to_bits(double a) { uint64_t w; memcpy(&w, &a, sizeof w); return w; }
static inline double from_bits(uint64_t w) { double a; memcpy(&a, &w, sizeof a); return a; }"""
_EXTREMES = {"min": "return b < a || isnan(b) ? b : a;", "max": "return b > a || isnan(b) ? b : a;"}
"""NaN passes through these, as it does not through fmin and fmax."""
_MATMUL = """\
static void matmul(int rows, int inner, int columns, const {0} *restrict a, const {0} *restrict b, {0} *restrict c)
{{
    for (int i = 0; i < rows * columns; i++) c[i] = 0;
    for (int i = 0; i < rows; i++)
        for (int k = 0; k < inner; k++)
            for (int j = 0; j < columns; j++)
                c[i * columns + j] = {1}(a[i * inner + k], b[k * columns + j], c[i * columns + j]);
}}"""


class Expression(NamedTuple):
    text: str
    kind: str
    is_atom: bool = True
    """Whether it can stand beside any operator without parentheses."""

    @property
    def enclosed(self) -> str:
        return self.text if self.is_atom else f"({self.text})"

    def converted(self, kind: str) -> "Expression":
        if kind == self.kind:
            return self
        if kind == BOOL:
            return Expression(f"{self.enclosed} != 0", BOOL, False)
        return Expression(f"({kind}){self.enclosed}", kind)


class Library:
    """The static functions and tables of one source file, each after those that it uses."""

    def __init__(self) -> None:
        self.functions: dict[str, str] = {}
        self.tables: dict[tuple[bytes, str], str] = {}

    def text(self) -> str:
        tables = [
            f"static const {kind} {name}[] = {listed(literal(each, kind) for each in np.frombuffer(content))};"
            for (content, kind), name in self.tables.items()
        ]
        return "\n\n".join([*self.functions.values(), *tables])

    def table(self, content: bytes, kind: str) -> str:
        return self.tables.setdefault((content, kind), f"table{len(self.tables) + 1}")

    def matmul(self, kind: str) -> str:
        self.functions.setdefault("matmul", _MATMUL.format(kind, self.function("fma", kind)))
        return "matmul"

    def function(self, op: str, kind: str) -> str:
        """The name of the function for an operation: that of math.h, or one that is added here."""
        suffix = "f" * (kind == FLOAT)
        if op not in _ON_BITS and op not in _EXTREMES and (op not in ELEMENTARY or kind == FLOAT):
            return ("fabs" if op == "abs" else op) + suffix
        name = f"op_{op}{suffix}"
        if name not in self.functions:
            if op in _ON_BITS:
                self.functions.setdefault("to_bits", _REINTERPRETING)
            body = _ON_BITS.get(op) or _EXTREMES.get(op) or self._polynomial(op)
            arguments = ", ".join(f"{kind} {each}" for each in "abc"[: OPERATIONS[op].arity])
            inline = "" if op in ELEMENTARY else "inline "
            self.functions[name] = f"static {inline}{kind} {name}({arguments})\n{{\n    {body}\n}}"
        return name

    def _polynomial(self, op: str) -> str:
        """The simulator's own, so that the numbers do not depend on the C library."""
        inputs = [symbol() for _ in range(OPERATIONS[op].arity or 0)]
        (result,) = ELEMENTARY[op](*[Traced([node], ()) for node in inputs]).items
        code, nodes = Code(self, lambda _: DOUBLE), ancestors([result])[len(inputs) :]
        code.values = {node: Expression(name, DOUBLE) for node, name in zip(inputs, "ab", strict=False)}
        uses = Counter(arg for node in nodes for arg in node.args)
        if op in ("sin", "cos"):
            code.line(f"if (fabs(a) > {LARGEST_ANGLE}) return {op}(a);")
        for node in nodes:
            code.define(node, code.arithmetic(node), may_inline=uses[node] <= 1)
        code.line(f"return {code.operand(result, DOUBLE).text};")
        return "\n".join(code.lines).strip()


class Code:
    """The body of one function, as it is written."""

    def __init__(self, library: Library, working: Callable[[Node], str]) -> None:
        self.library, self.working = library, working
        self.lines: list[str] = []
        self.indent = "    "
        self.values: dict[Node, Expression] = {}
        self._waiting: dict[Node, Expression] = {}
        """Those that have one use, and are written there if nothing comes in between."""
        self._count = 0

    def line(self, text: str) -> None:
        self.lines.append(self.indent + text)

    def fresh_name(self, stem: str = "v") -> str:
        self._count += 1
        return f"{stem}{self._count}"

    def define(self, node: Node, expression: Expression, may_inline: bool = False, name: str = "") -> None:
        if may_inline and len(expression.text) <= _LONGEST_INLINED:
            self._waiting[node] = expression
        else:
            self.values[node] = Expression(name or self.fresh_name(), expression.kind)
            self.line(f"const {expression.kind} {self.values[node].text} = {expression.text};")

    def define_waiting(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for node, expression in waiting.items():
            self.define(node, expression)

    def fetch(self, node: Node) -> Expression:
        """A node that has no name here."""
        raise KeyError(node.op)

    def operand(self, value: Value, kind: str) -> Expression:
        if type(value) is not Node:
            text = literal(value, kind)
            return Expression(text, kind, not text.startswith("-"))
        return (self._waiting.pop(value, None) or self.values.get(value) or self.fetch(value)).converted(kind)

    def arithmetic(self, node: Node) -> Expression:
        op, kind = node.op, self.working(node)
        if op in ("and", "or", "not"):
            tests = [self.operand(arg, BOOL).enclosed for arg in node.args]
            text = f"!{tests[0]}" if op == "not" else (" && " if op == "and" else " || ").join(tests)
            return Expression(text, BOOL, False)
        if op == "select":
            test, yes, no = (self.operand(*each).enclosed for each in zip(node.args, (BOOL, kind, kind), strict=True))
            return Expression(f"{test} ? {yes} : {no}", kind, False)
        args = sorted(node.args, key=lambda arg: type(arg) is not Node) if op in _EXTREMES else node.args
        operands = [self.operand(arg, kind) for arg in args]
        if op == "ne" and args[0] is args[1]:
            return Expression(f"(bool)isnan({operands[0].text})", BOOL)
        if sign := _SIGNS.get(op) or _COMPARISONS.get(op):
            text = f"{operands[0].enclosed} {sign} {operands[1].enclosed}"
            return Expression(text, kind if op in _SIGNS else BOOL, False)
        if op == "neg":
            return Expression(f"-{operands[0].enclosed}", kind, False)
        if op == "copy":
            return operands[0]
        return Expression(f"{self.library.function(op, kind)}({', '.join(each.text for each in operands)})", kind)
