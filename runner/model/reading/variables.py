"""Overrides, and the numeric ones that stay variables in the compiled code."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import isfinite
from typing import Any

import numpy as np
from pydantic import BaseModel

from ....blocks import Formula
from ...ir.interpreter import evaluate
from ...ir.nodes import PER_RUN, Assumption, Node, Value, Variable, is_parametric, variables_in
from ...ir.tracing import Traced, elements
from ...ir.tracing.arrays import broadcast

_INDEXED = re.compile(r"(.+?)((?:\[\d+\])+)")


class Structural(Exception):
    """Some variables shape the compiled code, so each value of them needs its own compile."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = frozenset(names)


@dataclass(eq=False, slots=True)
class Index(Variable):
    """The `index` of copies that are traced once, to run in a loop, or a value that has been computed from it.

    Outside that loop it has the first copy's value.
    """

    rows: Any = None
    """One for each copy."""

    @classmethod
    def of(cls, rows: np.ndarray, name: str, assumptions: list[Assumption]) -> "Index":
        rows = rows.reshape(len(rows), -1)
        return cls(rows.tobytes(), rows.shape[1], 0.0, PER_RUN, name, rows[0], assumptions, rows)

    @property
    def count(self) -> int:
        return len(self.rows)


class RowVariable(Variable):
    """A column of a study. Its plan is only run, so blocks may use it in ways that have no slope and no export."""

    __slots__ = ()


def for_each_copy(formula: Formula) -> Traced | None:
    """A formula of `index` and plain numbers, computed as each copy would compute it. That can index a list."""
    varying = {name: value for name, value in formula.parameters.items() if traced_values(value)}
    found = variables_in(traced_values(varying))
    if not found or not all(type(each) is Index for each in found):
        return None
    index: Any = found[0]
    columns = {
        name: np.stack(np.broadcast_arrays(index.rows[:, 0], *evaluate(value.items, _of_copies))[1:], axis=1)
        for name, value in varying.items()
    }

    def value_in(copy: int) -> Any:
        own = {name: each[copy].reshape(varying[name].shape)[()] for name, each in columns.items()}
        return Formula(formula.text, {**formula.parameters, **own})()

    try:
        rows = np.array([*map(value_in, range(index.count))], dtype=float)
    except (ArithmeticError, LookupError, ValueError):
        raise Structural([index.name]) from None  # so that the copy at fault says why
    if not np.isfinite(rows).all():
        raise Structural([index.name])
    return Traced(Index.of(rows, index.name, index.assumptions).loads(), rows.shape[1:])


def _of_copies(variable: Any, index: int) -> np.ndarray:
    return variable.rows[:, index]


def split_index(name: str) -> tuple[str, tuple[int, ...]]:
    """'gain[2][0]' as ('gain', (2, 0))."""
    match = _INDEXED.fullmatch(name)
    return (match[1], tuple(map(int, re.findall(r"\d+", match[2])))) if match else (name, ())


def is_numeric(value: Any) -> bool:
    return isinstance(value, float | np.ndarray) or (type(value) is int and abs(value) < 2**53)


def plain_override(value: Any) -> Any:
    """An override from Python as a file would hold it, with lists of numbers as arrays."""
    if type(value) is float:
        return value
    if type(value) is np.ndarray and value.dtype == float and value.ndim and value.size:
        return value.copy()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return value if value is None or isinstance(value, int | float | Mapping) else str(value)
    items = [plain_override(item) for item in value] if getattr(value, "ndim", 1) else np.asarray(value).item()
    if isinstance(items, list) and items and all(map(is_numeric, items)) and len(set(map(np.shape, items))) == 1:
        return np.array(items, dtype=float)
    return items


def traced_values(value: Any) -> list[Value]:
    """The nodes anywhere inside a parameter's value."""
    if type(value) is Traced:
        return [item for item in value.items if type(item) is Node]
    if isinstance(value, Formula):
        value = value.parameters
    if isinstance(value, dict | BaseModel):
        value = list(dict(value).values())
    return [item for part in value for item in traced_values(part)] if isinstance(value, list) else []


def variable_names(values: Iterable[Value]) -> set[str]:
    """The overrides that some values depend on."""
    return {variable.name for variable in variables_in(values)}


def differs_by_row(value: Any) -> bool:
    """Whether a value is computed from a study's columns, and from no signal or index of a copy."""
    nodes = traced_values(value)
    kinds = set(map(type, variables_in(nodes)))
    return RowVariable in kinds and Index not in kinds and is_parametric(nodes)


def traced_at(value: Traced) -> Any:
    """A value at those of the variables for which the diagram is being traced."""
    return concrete(value, {each.name: each.value for each in variables_in(value.items)})


def must_not_vary(value: Any) -> None:
    if names := variable_names(traced_values(value)):
        raise Structural(names)


def is_named_formulas(value: Any) -> bool:
    """Whether a value maps names to formulas, at any depth. Their parameters can vary as those of a single one can."""
    if isinstance(value, list):
        return all(isinstance(each, dict) and is_named_formulas(each) for each in value)
    return isinstance(value, dict) and all(
        each is None or isinstance(each, Formula) or is_named_formulas(each) for each in value.values()
    )


def _element(variables: Mapping[str, Any], runs: tuple[int, ...], variable: Any, index: int) -> Any:
    if type(variable) is Index:
        return variable.value[index]
    return np.asarray(variables[variable.name]).reshape(*runs, -1)[..., index]


def concrete(value: Any, variables: Mapping[str, Any], runs: tuple[int, ...] = ()) -> Any:
    """A traced value at given values of the variables. With `runs`, those and the result have a leading axis."""
    if isinstance(value, Formula):
        return Formula(value.text, {name: concrete(each, variables) for name, each in value.parameters.items()})
    if isinstance(value, dict):
        return {name: concrete(each, variables) for name, each in value.items()}
    if isinstance(value, list):
        return [concrete(each, variables) for each in value] if traced_values(value) else value
    if isinstance(value, BaseModel):
        return value.model_copy(update=concrete(dict(value), variables))
    if type(value) is not Traced:
        return value
    items = evaluate(value.items, partial(_element, variables, runs))
    array = np.stack([np.broadcast_to(item, runs) for item in items], axis=-1) if runs else np.array(items, dtype=float)
    array = array.reshape(runs + value.shape)
    return array if array.ndim else float(array)


def _are_true(assumptions: list[Assumption], variables: Mapping[str, Any], runs: tuple[int, ...]) -> Any:
    """For every copy."""

    def leaf(variable: Any, index: int) -> Any:
        if type(variable) is Index:
            return _of_copies(variable, index)
        return _element(variables, runs, variable, index)[..., None]

    are_true = np.ones(runs, dtype=bool)
    for each, found in zip(assumptions, evaluate([each.test for each in assumptions], leaf), strict=True):
        are_true &= np.all(np.atleast_1d((found != 0) == each.answer), axis=-1)
    return are_true


@dataclass
class Overrides:
    """Values that replace a diagram's own, by dotted name. Those in `variable` are traced rather than folded."""

    values: Mapping[str, Any]
    variable: frozenset[str] = frozenset()
    by_row: frozenset[str] = frozenset()
    """Those that differ between the rows of a study."""
    used: set[str] = field(default_factory=set)
    cells: dict[str, Variable] = field(default_factory=dict)
    index: Index | None = None
    _by_owner: dict[str, list[str]] = field(default_factory=dict)
    _claimed: set[str] = field(default_factory=set)
    _held: Mapping[str, Any] | None = None
    """The latest values for which the assumptions were true."""

    def __post_init__(self) -> None:
        for name in self.values:
            self._by_owner.setdefault(name.rpartition(".")[0], []).append(name)

    def afresh(self) -> "Overrides":
        """The same, for another reading of the diagram."""
        return Overrides(self.values, self.variable, self.by_row)

    def take(self, owner: str) -> dict[tuple[str, tuple[int, ...]], Any]:
        """The overrides of one block or subsystem, by key and index."""
        names = [name for name in self._by_owner.get(owner, []) if name not in self._claimed]
        self.used.update(names)
        return {split_index(name.rpartition(".")[2]): self._value(name) for name in names}

    def claim(self, name: str) -> Any:
        """One override, which `take` then leaves out."""
        self.used.add(name)
        self._claimed.add(name)
        return self._value(name)

    def _value(self, name: str) -> Any:
        value = self.values[name]
        if name not in self.variable:
            return value
        if name not in self.cells:  # each copy of a block asks for it
            kind = RowVariable if name in self.by_row else Variable
            self.cells[name] = kind(("variable", name), np.size(value), flags=PER_RUN, name=name, value=value)
        return Traced(self.cells[name].loads(), np.shape(value))

    def hold_for(self, variables: Mapping[str, Any]) -> bool:
        """Whether what was assumed while tracing is true at other values. Only those that are new are tested."""
        held = self._held or self.values
        changed = {name for name in self.cells if variables[name] is not held[name]}
        assumptions = [each for each in self._assumptions() if not changed.isdisjoint(each.names)]
        if assumptions and not _are_true(assumptions, variables, ()):
            return False
        self._held = dict(variables)
        return True

    def hold_for_each(self, variables: Mapping[str, Any], runs: int) -> np.ndarray:
        """The same for values that have a row for each run."""
        assumptions = self._assumptions()
        return _are_true(assumptions, variables, (runs,)) if assumptions else np.ones(runs, dtype=bool)

    def _assumptions(self) -> list[Assumption]:
        return [each for variable in (*self.cells.values(), self.index) if variable for each in variable.assumptions]

    def settled(self, value: Any) -> Any:
        """A value that is needed as a plain number, so that any variable in it is structural."""
        must_not_vary(value)
        return concrete(value, self.values)


def with_element(whole: Any, index: tuple[int, ...], value: Any) -> Any:
    """A vector or matrix with one element, or one row, replaced."""
    changed = Traced(*elements(whole))
    changed[index] = value
    return changed if traced_values(changed) else np.reshape(changed.items, changed.shape)


def can_vary(checked: Any, value: Any) -> bool:
    """Whether a traced value can stand in for the parameter that checking made of it."""
    is_numbers = isinstance(checked, float | np.ndarray | Formula) or is_named_formulas(value)
    return is_numbers and is_parametric(traced_values(value))


def shaped_like(value: Any, checked: Any) -> Any:
    """A traced value in the shape that checking gave to its plain twin."""
    if isinstance(value, list):
        return [*map(shaped_like, value, checked)]
    if isinstance(value, dict):
        entries = dict(checked)
        entries |= {name: shaped_like(each, entries[name]) for name, each in value.items() if traced_values(each)}
        return checked.model_copy(update=entries) if isinstance(checked, BaseModel) else entries
    return Traced(broadcast(value, np.shape(checked)), np.shape(checked)) if type(value) is Traced else value


def frozen(value: Any) -> Hashable:
    if isinstance(value, Mapping):
        return dict, *((key, frozen(each)) for key, each in value.items())
    if isinstance(value, list):  # the repr of an array in it would be rounded
        return list, *map(frozen, value)
    return (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else repr(value)


def may_vary(value: Any) -> bool:
    if type(value) is float:
        return isfinite(value)
    return is_numeric(value) and bool(np.isfinite(value).all())
