"""Arithmetic on signals."""

import keyword
from collections.abc import Collection, Mapping
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from ..block import Block, Surroundings
from ..formula import Formula
from ..formula_terms import FUNCTIONS
from ..parameters import Matrix
from ..ports import Port, Signal
from .routing import Numbered, numbered_ports


class Gain(Block):
    """out = gain in: elementwise for a scalar or a vector, and the matrix product for a matrix."""

    transparent: ClassVar[bool] = True
    gain: Matrix
    """A number, a vector or a matrix."""

    def input_ports(self) -> Mapping[str, Port]:
        return {"in": Port(np.shape(self.gain)[1] if np.ndim(self.gain) == 2 else None)}

    def output(self, u: Signal) -> Signal:
        return self.gain @ u if np.ndim(self.gain) == 2 else self.gain * u


class Sum(Block):
    """out = the inputs in1, in2, ... added or subtracted."""

    transparent: ClassVar[bool] = True
    signs: str = Field("++", max_length=100_000)
    """A + or a - for each input."""

    @model_validator(mode="after")
    def _only_signs(self) -> Self:
        if not self.signs or self.signs.strip("+-"):
            raise ValueError('signs must be a + or a - for each input, such as "+-"')
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return numbered_ports(len(self.signs))

    def output(self, **inputs: Signal) -> Signal:
        total: Signal = 0.0
        for sign, value in zip(self.signs, inputs.values(), strict=True):
            total = total + value if sign == "+" else total - value
        return total


def check_variable_names(names: list[str]) -> None:
    """Refuse names that a formula could not use, or could not tell apart."""
    for name in names:
        if not name.isidentifier() or keyword.iskeyword(name) or name in ("t", "self"):
            raise ValueError(f"'{name}' cannot be used as a name in an expression; choose another")
    if len(set(names)) < len(names):
        raise ValueError("a name is given twice")


def check_use(inputs: list[str], formulas: Collection[Formula], surroundings: Surroundings) -> None:
    """An input that nothing uses may have been mistyped as a name that exists, such as the constant e."""
    if any("t" in formula.parameters for formula in formulas):
        raise ValueError("`t` is the time here, and also a parameter; rename the parameter")
    used = {name for formula in formulas for name in formula.names}
    if unused := [name for name in inputs if name not in used]:
        surroundings.note(f"no formula uses its input {', '.join(unused[:5])}")


class Expression(Block):
    """out = a formula over the inputs, `t` and the diagram's parameters."""

    transparent: ClassVar[bool] = True
    value: Formula
    """The formula. A list of formulas gives a vector."""
    inputs: list[str] = Field(default_factory=list)
    """Names of the input ports."""

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        check_variable_names(self.inputs)
        self.value.check_names([*self.inputs, "t"])
        return self

    def connect(self, surroundings: Surroundings) -> Self:
        check_use(self.inputs, [self.value], surroundings)
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return dict.fromkeys(self.inputs, Port())

    def is_continuous(self) -> bool:
        return "t" in self.value.names

    def output(self, t: float, **inputs: Signal) -> Signal:
        return self.value(t=t, **inputs)


class Product(Block):
    """out = the inputs in1, in2, ... multiplied or divided, elementwise."""

    operators: str = Field("**", max_length=100_000)
    """A * or a / for each input, in quotes."""

    @model_validator(mode="after")
    def _only_operators(self) -> Self:
        if not self.operators or self.operators.strip("*/"):
            raise ValueError('operators must be a * or a / for each input, such as "*/"')
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return numbered_ports(len(self.operators))

    def output(self, **inputs: Signal) -> Signal:
        total: Signal = 1.0
        for operator, value in zip(self.operators, inputs.values(), strict=True):
            total = total * value if operator == "*" else total / value
        return total


class Divide(Product):
    """out = in1 / in2, elementwise."""

    operators: str = Field("*/", max_length=100_000)
    """A * or a / for each input, in quotes."""


class Abs(Block):
    """out = |in|, elementwise."""

    def output(self, u: Signal) -> Signal:
        return abs(u)


class Sign(Block):
    """out = 1, 0 or -1 as in is above, at or below zero, elementwise."""

    def output(self, u: Signal) -> Signal:
        return np.sign(u)


class Min(Numbered):
    """out = the least of the inputs in1, in2, ..., elementwise. Of a single input, its least component."""

    def output(self, **inputs: Signal) -> Signal:
        return FUNCTIONS["min"](*inputs.values())


class Max(Numbered):
    """out = the greatest of the inputs in1, in2, ..., elementwise. Of a single input, its greatest component."""

    def output(self, **inputs: Signal) -> Signal:
        return FUNCTIONS["max"](*inputs.values())
