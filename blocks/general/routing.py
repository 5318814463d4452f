"""Blocks that join and choose signals."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from ..block import Block
from ..ports import Port, Signal


def numbered_ports(count: int) -> Mapping[str, Port]:
    return dict.fromkeys((f"in{number}" for number in range(1, count + 1)), Port())


class Mux(Block):
    """out = the inputs in1, in2, ... joined into one vector."""

    count: int = Field(2, ge=1, le=100_000)
    """Number of inputs."""

    def input_ports(self) -> Mapping[str, Port]:
        return numbered_ports(self.count)

    def output(self, **inputs: Signal) -> Signal:
        return np.hstack(list(inputs.values()))
