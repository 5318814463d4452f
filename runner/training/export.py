"""From a torch module to a file that a block can run without torch."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.fx import Node

from ...blocks.networks.graph import Graph, Program, Step
from ..files import writing

_STORAGE_KEYWORDS = {"layout", "device", "pin_memory", "memory_format", "non_blocking"}


def _kind(dtype: torch.dtype) -> str:
    """Every float is computed as float64, so only the kind of a type matters."""
    if dtype.is_complex:
        raise ValueError("complex tensors are not supported")
    return "float" if dtype.is_floating_point else "bool" if dtype == torch.bool else "int"


def _type_of(argument: Any) -> torch.dtype | None:
    return getattr(argument.meta.get("val"), "dtype", None) if isinstance(argument, Node) else None


def _array(tensor: torch.Tensor) -> np.ndarray:
    """NumPy has no bfloat16 or float8, and float32 holds them exactly."""
    is_narrow = _kind(tensor.dtype) == "float" and tensor.dtype.itemsize < 4
    return np.array((tensor.float() if is_narrow else tensor).detach().cpu().numpy(), order="C")


def export_network(
    module: torch.nn.Module, example_inputs: tuple[torch.Tensor, ...], file: str | Path, **notes: Any
) -> None:
    """Write `module`, as in eval mode, for a `Network` block. Raises ValueError for an operation it cannot run.

    The arguments of `forward` name the block's inputs. A last argument called `memory` is the block's state
    instead: it starts as zeros, and `forward` returns its next value last.
    """
    modes = {part: part.training for part in module.modules()}  # A frozen layer must stay frozen.
    try:
        with warnings.catch_warnings(action="ignore"):  # torch warns of its own internals in every recurrent layer
            exported = torch.export.export(module.eval(), example_inputs).run_decompositions()
    finally:
        for part, was_training in modes.items():
            part.training = was_training
    signature = exported.graph_signature
    stored = {**signature.inputs_to_parameters, **signature.inputs_to_buffers}
    stored |= signature.inputs_to_lifted_tensor_constants
    if signature.buffers_to_mutate or signature.user_inputs_to_mutate:
        raise ValueError("forward changes a buffer or an input in place: pass state in and out as `memory` instead")

    def describe(argument: Any) -> Any:
        if isinstance(argument, Node):
            return {"value": stored.get(argument.name, argument.name)}
        return [describe(item) for item in argument] if isinstance(argument, list | tuple) else argument

    steps: list[Step] = []

    def cast(value: Any, dtype: torch.dtype, name: str = "") -> dict[str, str]:
        if _kind(dtype) == "int" and dtype.itemsize < 4:
            raise ValueError(f"{dtype} is not supported, as its values would wrap around: use torch.int64")
        steps.append(Step(name=name or f"cast {len(steps)}", operation="cast", args=[value, _kind(dtype)]))
        return {"value": steps[-1].name}

    for node in (each for each in exported.graph.nodes if each.op == "call_function" and each.users):
        operation, args, dtype = node.target.__name__.partition(".")[0], describe(node.args), _type_of(node)
        kwargs = {key: describe(value) for key, value in node.kwargs.items() if key not in _STORAGE_KEYWORDS}
        if (asked := kwargs.pop("dtype", None)) and isinstance(node.args[0], Node) and operation != "full_like":
            args[0] = cast(args[0], asked)  # torch converts first, and then sums
        # Values are kept as floats, so a result that torch makes whole or true is made so here.
        is_cast = dtype and _kind(dtype) != "float"
        name = f"{node.name} uncast" if is_cast else node.name
        steps.append(
            Step(name=name, operation="clone" if operation == "_to_copy" else operation, args=args, kwargs=kwargs)
        )
        if dtype and is_cast:
            cast({"value": name}, dtype, node.name)
    program = Program(
        inputs={
            str(name): tuple(value.shape) for name, value in zip(signature.user_inputs, example_inputs, strict=True)
        },
        steps=steps,
        outputs=[str(name) for name in signature.user_outputs],
        notes=notes,
    )
    tensors = {**exported.state_dict, **exported.constants}
    graph = Graph(program, {name: _array(tensors[name]) for name in stored.values()})
    graph.check()
    with writing(file, [".safetensors"]) as temporary:
        temporary.write_bytes(graph.to_bytes())
