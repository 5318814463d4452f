"""Blocks that join, split and pick from vectors."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

import numpy as np
from pydantic import Field, PositiveInt

from ...common.budget import spend
from ..block import Block
from ..ports import Port, Signal


def numbered_ports(count: int, prefix: str = "in") -> Mapping[str, Port]:
    spend(count)
    return dict.fromkeys((f"{prefix}{number}" for number in range(1, count + 1)), Port())


def squeezed(vector: Signal) -> Signal:
    """A vector of one number as a scalar."""
    return vector[0] if len(vector) == 1 else vector


class Numbered(Block):
    """Base of the blocks with the inputs in1, in2, ..."""

    count: int = Field(2, ge=1, le=100_000)
    """Number of inputs."""

    def input_ports(self) -> Mapping[str, Port]:
        return numbered_ports(self.count)


class Mux(Numbered):
    """out = the inputs in1, in2, ... joined into one vector. A matrix goes in row by row."""

    def output(self, **inputs: Signal) -> Signal:
        return np.hstack([np.ravel(each) for each in inputs.values()])


class Demux(Block):
    """out1, out2, ... = consecutive parts of in. A wire can also take a part by itself, as in `block[0:3]`."""

    widths: list[PositiveInt] = Field(min_length=1)
    """The width of each part. A part of width 1 is a scalar."""

    def input_ports(self) -> Mapping[str, Port]:
        return {"in": Port(sum(self.widths))}

    def output_ports(self) -> Mapping[str, Port]:
        return numbered_ports(len(self.widths), "out")

    def output(self, u: Signal) -> Mapping[str, Signal]:
        parts = [squeezed(u[start:end]) for start, end in pairwise(accumulate(self.widths, initial=0))]
        return dict(zip(self.output_ports(), parts, strict=True))


class Selector(Block):
    """out = in[indices]. The elements of a matrix are counted row by row."""

    indices: list[int] = Field(min_length=1)
    """Components in any order, counted from 0 or, if negative, from the end. A single one gives a scalar."""

    def output(self, u: Signal) -> Signal:
        return squeezed(np.ravel(u)[self.indices])
