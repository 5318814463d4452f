"""A model from another tool."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from ...common.suggest import suggestion
from ..block import PythonBlock, Sampling
from ..fmi.contents import contents_of
from ..fmi.instance import FmuInstance
from ..parameters import Values
from ..ports import Port


class FMU(PythonBlock):
    """A Functional Mock-up Unit for co-simulation, in FMI 2.0 or 3.0. Its inputs and outputs are the ports.

    At each sample it puts out its values, takes the inputs and steps to the next, so no input feeds through. Without a
    `period` it runs at every step. An input that has no wire keeps its start value.
    """

    runs_its_file: ClassVar[bool] = True
    file: Path
    """It is native code, so it must also be listed under `python`."""
    start: dict[str, Values] = Field(default_factory=dict)
    """Start values of its parameters and other variables, by name."""

    @model_validator(mode="after")
    def _check_start(self) -> Self:
        settable = contents_of(self.file).settable
        for name, value in self.start.items():
            if name not in settable:
                raise ValueError(f"{self.file.name} has no start value '{name}'. {suggestion(name, settable)}")
            if np.size(value) not in (1, settable[name].size):
                raise ValueError(f"start.{name} needs {settable[name].size} numbers, not {np.size(value)}")
        return self

    def input_ports(self) -> Mapping[str, Port]:
        groups = contents_of(self.file).inputs
        return {port: Port(each.size, each.unit, optional=len(groups) > 1) for port, each in groups.items()}

    def output_ports(self) -> Mapping[str, Port]:
        return {port: Port(each.size, each.unit) for port, each in contents_of(self.file).outputs.items()}

    def sampling(self) -> Sampling:
        return Sampling(self.period, self.offset, follows_input=False)

    def initial_state(self) -> FmuInstance:
        return FmuInstance(contents_of(self.file), self.start)

    def output(self, x: FmuInstance) -> dict[str, Any]:
        return x.outputs()

    def update(self, x: FmuInstance, dt: float, **inputs: Any) -> FmuInstance:
        x.step(inputs, dt)
        return x
