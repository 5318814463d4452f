"""A formula over recorded signals, computed for many samples at once."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ...blocks import Formula
from ...blocks.formula import parse
from ...blocks.formula_terms import FormulaError
from ..errors import UsageError

__all__ = ["DerivedSignal"]

_REFERENCE = re.compile(r'"([^"]+)"|(?<![\w.])([^\W\d][\w.]*(?:\[[-\d:, ]+\])*)(?![\w.(])')
_REDUCTIONS: Mapping[str, Callable[..., np.ndarray]] = {
    "norm": np.linalg.norm,
    **{name: getattr(np, name) for name in ("sum", "mean", "min", "max")},
}
_NOT_BY_ELEMENT = ("dot", "cross", "diag", "transpose", "inv", "solve", "outer", "eye")
_SAMPLES_AT_ONCE = 100_000


class DerivedSignal:
    """It acts on each element alone, but for `norm`, `sum`, `mean`, `min` and `max` of one vector."""

    def __init__(self, text: str, is_signal: Callable[[str], bool]) -> None:
        self.signals: dict[str, str] = {}
        """By the name that stands for each in the formula."""

        def stand_in(found: re.Match) -> str:
            if not is_signal(name := found[1] or found[2]):
                if not name.isidentifier():
                    raise UsageError(f"There is no signal '{name}'.")
                return name
            self.signals[key := f"_{len(self.signals)}"] = name
            return key

        try:
            self._tree = parse(_REFERENCE.sub(stand_in, text))[0]
            Formula(ast.unparse(self._tree)).check_names(self.signals)
        except FormulaError as error:
            raise UsageError(f"In '{text}', {error}") from None
        for node in ast.walk(self._tree):
            if isinstance(node, ast.MatMult | ast.List | ast.Tuple | ast.Subscript) or _called(node) in _NOT_BY_ELEMENT:
                raise UsageError(
                    "A derived signal is computed element by element, so write products out by their elements."
                )
        if not self.signals:
            raise UsageError(f"'{text}' names no signal. Put a name with spaces in double quotes.")

    def __call__(self, samples: Mapping[str, np.ndarray]) -> np.ndarray:
        """From each signal's samples, with a row for each of its elements, to the same of the result."""
        count = next(iter(samples.values())).shape[1]
        parts = [slice(start, start + _SAMPLES_AT_ONCE) for start in range(0, max(count, 1), _SAMPLES_AT_ONCE)]
        try:
            with np.errstate(all="ignore"):
                values = ({key: samples[name][:, part] for key, name in self.signals.items()} for part in parts)
                return np.hstack([*map(partial(_computed, self._tree), values)])
        except (FormulaError, ArithmeticError) as error:
            raise UsageError(f"The formula cannot be computed: {error}.") from None


def _called(node: ast.AST) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _computed(tree: ast.expr, values: dict[str, np.ndarray]) -> np.ndarray:
    class Reducing(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> ast.AST:
            if _called(node) not in _REDUCTIONS or len(node.args) != 1:
                return self.generic_visit(node)
            reduced = _REDUCTIONS[_called(node)](_computed(node.args[0], values), axis=0, keepdims=True)
            values[key := f"_{len(values)}"] = reduced
            return ast.Name(key)

    formula = Formula(ast.unparse(Reducing().visit(ast.parse(ast.unparse(tree), mode="eval"))))
    used = {key: values[key] for key in formula.names if key in values}
    if len(widths := {len(each) for each in used.values()} - {1}) > 1:
        raise FormulaError(f"its vectors have the widths {' and '.join(map(str, sorted(widths)))}")
    rows = [
        formula(**{key: each[row % len(each)] for key, each in used.items()}) for row in range(max(widths, default=1))
    ]
    return np.array([np.broadcast_to(row, values["_0"].shape[1:]) for row in rows], dtype=float)
