"""A user's own torch model as a block."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import model_validator

from ..block import Discrete
from ..parameters import Numbers
from ..ports import Port, Signal
from .graph import Graph, read_graph


def _numbered(stem: str, count: int) -> list[str]:
    return [stem] if count == 1 else [f"{stem}{number}" for number in range(1, count + 1)]


class Network(Discrete):
    """A small torch model, saved by `export_network` and compiled into the diagram.

    Its tensors, flattened, are the ports `in` and `out`, or `in1`, `in2`, ... where there are several. While an input
    is NaN the outputs are NaN, and the model's memory is left as it was.
    """

    weights: Path
    """The file that `seablocks.runner.training.export.export_network` wrote."""
    flat_weights: Annotated[Any, Numbers(dimensions=(1,))] | None = None
    """Numbers in place of those in the file: its tensors end to end, in the order of their names. This is the parameter
    by which to take a gradient."""

    @cached_property
    def graph(self) -> Graph:
        return read_graph(self.weights)

    @model_validator(mode="after")
    def _has_graph(self) -> Self:
        size = sum(tensor.size for tensor in self.graph.trainable.values())
        if self.flat_weights is not None and len(self.flat_weights) != size:
            raise ValueError(f"flat_weights has {len(self.flat_weights)} numbers, but the network has {size}")
        return self

    @property
    def _remembers(self) -> bool:
        return list(self.graph.program.inputs)[-1:] == ["memory"]

    def has(self, method: str) -> bool:
        return self._remembers if method == "update" else super().has(method)

    def input_ports(self) -> Mapping[str, Port]:
        shapes = list(self.graph.program.inputs.values())
        names = _numbered("in", len(shapes) - self._remembers)
        return {name: Port(prod(shape)) for name, shape in zip(names, shapes, strict=False)}

    def output_ports(self) -> Mapping[str, Port]:
        return dict.fromkeys(_numbered("out", len(self.graph.program.outputs) - self._remembers), Port())

    def initial_state(self) -> Signal:
        return np.zeros(prod(self.graph.program.inputs["memory"])) if self._remembers else 0.0

    def _run(self, x: Signal, inputs: Mapping[str, Signal]) -> tuple[list[Signal], Signal]:
        values = [np.broadcast_to(inputs[name], port.size or 1) for name, port in self.input_ports().items()]
        results = self.graph(*values, *[x] * self._remembers, flat_weights=self.flat_weights)
        return results, np.all(np.isfinite(np.hstack([0.0, *values])))

    def output(self, x: Signal, **inputs: Signal) -> dict[str, Signal]:
        results, complete = self._run(x, inputs)
        results = [np.where(complete, result if len(result) > 1 else result[0], np.nan) for result in results]
        return dict(zip(self.output_ports(), results, strict=False))

    def update(self, x: Signal, **inputs: Signal) -> Signal:
        results, complete = self._run(x, inputs)
        return np.where(complete, results[-1], x)
