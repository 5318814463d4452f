"""A torch model as plain data: its tensors and its list of operations, in one safetensors file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from ...common.file_cache import cached_by_file
from .operations import OPERATIONS
from .safetensors_files import read_tensors

METADATA_KEY = "seablocks"


class Step(BaseModel, ser_json_inf_nan="constants"):
    """name = operation(*args, **kwargs), where {"value": name} stands for an input, a tensor or an earlier step."""

    name: str
    operation: str
    args: list[Any]
    kwargs: dict[str, Any] = {}


class Program(BaseModel, ser_json_inf_nan="constants"):
    inputs: dict[str, tuple[int, ...]]  # each input's shape
    steps: list[Step]
    outputs: list[str]
    notes: dict[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Graph:
    program: Program
    tensors: dict[str, np.ndarray]

    @cached_property
    def trainable(self) -> dict[str, np.ndarray]:
        """The tensors of finite floats, in the order of their names."""
        floats = {name: tensor for name, tensor in sorted(self.tensors.items()) if tensor.dtype.kind == "f"}
        return {name: tensor.astype(float) for name, tensor in floats.items() if np.isfinite(tensor).all()}

    @property
    def flat_weights(self) -> np.ndarray:
        return np.concatenate([np.zeros(0), *map(np.ravel, self.trainable.values())])

    def __call__(self, *inputs: Any, flat_weights: Any = None) -> list[Any]:
        """The outputs, flat, for inputs of the right sizes: plain arrays, or signals being traced."""
        values: dict[str, Any] = {name: tensor.astype(float) for name, tensor in self.tensors.items()}
        if flat_weights is not None:
            for name, tensor in self.trainable.items():
                values[name] = np.reshape(flat_weights[: tensor.size], tensor.shape)
                flat_weights = flat_weights[tensor.size :]
        for (name, shape), value in zip(self.program.inputs.items(), inputs, strict=True):
            values[name] = np.reshape(value, shape)

        def resolve(argument: Any) -> Any:
            if isinstance(argument, list):
                return [resolve(item) for item in argument]
            return values[argument["value"]] if isinstance(argument, dict) else argument

        for step in self.program.steps:
            keywords = {key: resolve(argument) for key, argument in step.kwargs.items()}
            values[step.name] = OPERATIONS[step.operation](*resolve(step.args), **keywords)
        return [np.reshape(values[name], -1) for name in self.program.outputs]

    def check(self) -> None:
        """Raise ValueError unless every step can run."""
        if unknown := sorted({step.operation for step in self.program.steps} - OPERATIONS.keys()):
            raise ValueError(f"the network uses operations that cannot be compiled: {', '.join(unknown)}")
        if broken := [name for name, tensor in self.tensors.items() if np.isnan(tensor).any()]:
            raise ValueError(f"the weights {broken[0]} hold NaN")
        try:
            with np.errstate(all="ignore"):
                self(*map(np.zeros, self.program.inputs.values()))
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"the network's steps cannot be run ({type(error).__name__}: {error})") from error

    def to_bytes(self) -> bytes:
        from safetensors.numpy import save

        return save(self.tensors, metadata={METADATA_KEY: self.program.model_dump_json(exclude_defaults=True)})


@cached_by_file
def read_graph(file: Path) -> Graph:
    tensors, metadata = read_tensors(file)
    if (text := metadata.get(METADATA_KEY)) is None:
        raise ValueError(f"{file} holds weights but no network: write it with `seablocks train` or export_network()")
    try:
        graph = Graph(Program.model_validate_json(text), tensors)
        graph.check()
    except ValidationError as error:
        raise ValueError(f"{file}: the description of the network is damaged ({error.errors()[0]['msg']})") from error
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    return graph
