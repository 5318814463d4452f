"""Comparisons, logic and switches. True is 1 and false is 0, and an answer that rests on NaN is NaN."""

from collections.abc import Mapping
from functools import reduce
from typing import Literal, TypeAlias

import numpy as np
from pydantic import Field

from ..block import Block
from ..formula import Formula
from ..maths import unless_missing
from ..parameters import Limit
from ..ports import Port, Signal
from .routing import Numbered, numbered_ports

Comparison: TypeAlias = Literal[">", ">=", "<", "<=", "==", "!="]


def _compared(left: Signal, operator: Comparison, right: Signal) -> Signal:
    return Formula(f"left {operator} right")(left=left, right=right)


class Compare(Block):
    """out = 1 if in1 > in2, else 0, elementwise. With NaN on either side it is NaN."""

    operator: Comparison = ">"
    """The test, in quotes."""
    to: Limit | None = None
    """A constant to compare with. The one input is then `in`."""

    def input_ports(self) -> Mapping[str, Port]:
        return numbered_ports(2) if self.to is None else {"in": Port()}

    def output(self, **inputs: Signal) -> Signal:
        if self.to is None:
            return _compared(inputs["in1"], self.operator, inputs["in2"])
        return _compared(inputs["in"], self.operator, self.to)


class Logic(Block):
    """out = 1 or 0, by a logical operator on the inputs in1, in2, ..., elementwise. All but zero is true.

    With NaN at any input it is NaN.
    """

    operator: Literal["and", "or", "xor", "nand", "nor", "not"] = "and"
    """`xor` is true for an odd number of true inputs, and `not` has the one input `in`."""
    count: int = Field(2, ge=1, le=100_000)
    """Number of inputs. A single input has its components combined."""

    def input_ports(self) -> Mapping[str, Port]:
        return {"in": Port()} if self.operator == "not" else numbered_ports(self.count)

    def output(self, **inputs: Signal) -> Signal:
        values = list(inputs.values())
        if len(values) == 1 and self.operator != "not":
            values = list(np.ravel(values[0]))
        join = {"and": np.logical_and, "nand": np.logical_and, "xor": np.logical_xor}.get(self.operator, np.logical_or)
        truth = reduce(join, [value != 0 for value in values])
        return unless_missing(np.logical_not(truth) if self.operator.startswith("n") else truth, *values)


class Switch(Block):
    """out = in1 if control > threshold, else in2, elementwise.

    NaN at `control` gives NaN, and NaN at the input that is not chosen does no harm.
    """

    threshold: Limit = 0.0
    """What `control` is compared with."""
    operator: Comparison = ">"
    """The test, in quotes."""

    def output(self, in1: Signal, control: Signal, in2: Signal) -> Signal:
        test = _compared(control, self.operator, self.threshold)
        return unless_missing(np.where(test, in1, in2), test)


class MultiportSwitch(Numbered):
    """out = in1 if `control` is 1, in2 if it is 2, and so on, elementwise. Anything else gives NaN."""

    def input_ports(self) -> Mapping[str, Port]:
        return {"control": Port(), **super().input_ports()}

    def output(self, control: Signal, **inputs: Signal) -> Signal:
        return np.select([control == number + 1 for number in range(self.count)], list(inputs.values()), np.nan)
