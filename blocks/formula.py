"""Arithmetic written as text. It is parsed and walked here, and never handed to Python to run."""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from pydantic_core import core_schema

from ..common.budget import spend
from ..common.suggest import suggestion
from .formula_terms import CONSTANTS, FUNCTIONS, OPERATORS, TIMERS, FormulaError, UndefinedName, is_matrix, joined
from .ports import Signal

MOST_CHARACTERS = 10_000
MOST_DEPTH = 200


_SPACED_NUMBERS = re.compile(r"(^|\[) ?[-+]?[\d.]+( [-+]?[\d.]+)+ ?($|[];])")
"""A vector as MATLAB has it, where [1 -2] would quietly be [-1]."""

_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.List, ast.Tuple, ast.Subscript, ast.Slice)


_DOTTED = re.compile(r"[^\W\d]\w*(\.\w+)+")


def _spelling(node: ast.expr, source: bytes) -> str:
    """A name as it was written. Python has turned the micro sign into mu, and the like."""
    return source[node.col_offset : node.end_col_offset].decode()


@dataclass
class _Names(ast.NodeTransformer):
    """Makes one name of an entry such as `motor.R`, so that no attribute is ever looked up."""

    source: bytes

    def visit_Name(self, node: ast.expr) -> ast.Name:
        return ast.Name(_spelling(node, self.source), ast.Load())

    visit_Attribute = visit_Name


@lru_cache(maxsize=4096)
def parse(text: str) -> tuple[ast.expr, tuple[str, ...]]:
    """A formula's tree, checked to hold only arithmetic, and the names that it uses."""
    if len(text) > MOST_CHARACTERS:
        raise FormulaError(f"an expression may have at most {MOST_CHARACTERS:,} characters")
    spend(len(text) / 4)
    # Engineers write ^ for a power, and Python would bind it more loosely than +.
    text = " ".join(text.replace("^", "**").replace("\N{MINUS SIGN}", "-").split())
    if _SPACED_NUMBERS.search(text):
        raise FormulaError("numbers stand side by side. Write a vector as [1, -2], and a difference as 1 - 2")
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        if re.search(r"\blambda\b", text):
            raise FormulaError("'lambda' is a reserved word. Rename that parameter") from None
        raise FormulaError("it is not a number or a well-formed expression") from None
    if isinstance(tree, ast.Tuple) and tree.elts and tree.elts[0].col_offset == 0:
        raise FormulaError("the comma is ambiguous. Write decimals with a point, as 0.5, and a vector as [0, 5]")
    names: dict[str, None] = {}
    source = text.encode()
    pending: list[tuple[ast.AST, int]] = [(tree, 1)]
    while pending:
        node, depth = pending.pop()
        children = list(ast.iter_child_nodes(node))
        if depth > MOST_DEPTH:
            raise FormulaError(f"an expression may be nested at most {MOST_DEPTH} deep")
        match node:
            case ast.Name():
                names[_spelling(node, source)] = None
            case ast.Attribute() if _DOTTED.fullmatch(name := _spelling(node, source)):
                names[name], children = None, []
            case ast.Call(ast.Name() as function, arguments, []):
                name = _spelling(function, source)
                if name not in FUNCTIONS and name not in TIMERS:
                    raise FormulaError(f"there is no function '{name}'. {suggestion(name, FUNCTIONS)}")
                children = arguments
            case ast.Constant(int() | float()) | ast.Load():
                pass
            case _ if not isinstance(node, _SYNTAX) and type(node) not in OPERATORS:
                raise FormulaError("an expression may hold only numbers, names, arithmetic and maths functions")
        pending += [(child, depth + 1) for child in reversed(children)]
    return _Names(source).visit(tree), tuple(names)


def _index(node: ast.expr | None, values: Mapping[str, Signal]) -> Any:
    match node:
        case None:
            return None
        case ast.Slice(lower, upper, step):
            return slice(*(_index(part, values) for part in (lower, upper, step)))
        case ast.Tuple(parts):
            return tuple(_index(part, values) for part in parts)
    position = float(_compute(node, values))
    if not position.is_integer():
        raise FormulaError(f"the index {position:g} is not a whole number")
    return int(position)


def _check_term(node: ast.expr, value: Signal, other: Signal) -> None:
    """In A - B @ K with B and K as flat lists, their dot product would be taken from every element of A."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult) and np.ndim(value) == 0 and is_matrix(other):
        fix = "Write outer(B, K) for a column times a row, or dot(a, b) if that number is meant"
        raise FormulaError(f"'{ast.unparse(node)}' is one number, since @ joins two flat lists, beside a matrix. {fix}")


def _compute(node: ast.expr, values: Mapping[str, Signal]) -> Signal:
    match node:
        case ast.Constant(int() | float() as number):
            if np.isinf(float(number)):
                raise OverflowError
            return np.float64(number)
        case ast.Name(name):
            return values[name] if name in values else CONSTANTS[name]
        case ast.BinOp(left, op, right):
            first, second = _compute(left, values), _compute(right, values)
            if isinstance(op, ast.Add | ast.Sub):
                _check_term(left, first, second)
                _check_term(right, second, first)
            return OPERATORS[type(op)](first, second)
        case ast.UnaryOp(op, operand):
            return OPERATORS[type(op)](_compute(operand, values))
        case ast.BoolOp(op, operands):
            join = values.get(f"{type(op).__name__.lower()}()", OPERATORS[type(op)])
            return reduce(join, [_compute(operand, values) for operand in operands])
        case ast.Compare(first, ops, others):
            sides = [_compute(side, values) for side in (first, *others)]
            tests = [OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)]
            return reduce(OPERATORS[ast.And], tests)
        case ast.IfExp(test, body, orelse):
            with np.errstate(all="ignore"):  # the side that is not chosen may well divide by zero
                return FUNCTIONS["where"](*[_compute(part, values) for part in (test, body, orelse)])
        case ast.List(parts) | ast.Tuple(parts):
            return joined([_compute(part, values) for part in parts])
        case ast.Subscript(vector, index):
            return _compute(vector, values)[_index(index, values)]
        case ast.Call(ast.Name(name), arguments):
            computed = [_compute(argument, values) for argument in arguments]
            if (function := values.get(f"{name}()", FUNCTIONS.get(name))) is None:
                raise FormulaError(f"{name}() can be used only in a condition of a StateMachine")
            try:
                return function(*computed)
            except (TypeError, IndexError):
                raise FormulaError(f"{name}() does not take these {len(computed)} arguments") from None
    raise FormulaError("a slice belongs inside square brackets")


@dataclass(frozen=True)
class Formula:
    """A parameter type: an expression over the diagram's parameters and whatever the block passes to it."""

    text: str
    parameters: Mapping[str, Signal] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return parse(self.text)[1]

    def count_calls(self, function: str) -> int:
        calls = (node.func for node in ast.walk(parse(self.text)[0]) if isinstance(node, ast.Call))
        return sum(isinstance(each, ast.Name) and each.id == function for each in calls)

    def with_functions(self, functions: Mapping[str, Callable[..., Signal]]) -> "Formula":
        """The same formula with a block's own meaning for some functions, or for `and` and `or`."""
        # The brackets keep a function apart from a parameter of the same name.
        return Formula(self.text, {**self.parameters, **{f"{name}()": each for name, each in functions.items()}})

    def check_names(self, given: Collection[str]) -> None:
        """Refuse a name that is neither given, nor a parameter, nor a constant."""
        for name in self.names:
            if name not in given and name not in self.parameters and name not in CONSTANTS:
                known = [*given, *self.parameters, *CONSTANTS]
                raise UndefinedName(name, suggestion(name, known))

    def __call__(self, /, **given: Signal) -> Signal:
        spend(2 * len(self.text))
        try:
            return _compute(parse(self.text)[0], {**self.parameters, **given} if self.parameters else given)
        except (IndexError, TypeError):
            raise FormulaError(f"an index in '{self.text}' lies outside its vector") from None

    @classmethod
    def _validate(cls, value: Any) -> "Formula":
        formula = value if isinstance(value, cls) else cls(str(value).replace("'", ""))
        parse(formula.text)
        return formula

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, _handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(cls._validate)

    @classmethod
    def __get_pydantic_json_schema__(cls, _schema: Any, _handler: Any) -> dict[str, Any]:
        return {"type": ["string", "number", "array"]}
