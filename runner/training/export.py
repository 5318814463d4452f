"""From a torch module to a file that a block can run without torch."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.fx import Node

from ...blocks.networks.graph import Graph, Program, Step
from ..files import writing

# These say how a tensor is stored, and every signal is float64.
_STORAGE_KEYWORDS = {"dtype", "layout", "device", "pin_memory", "memory_format"}


def export_network(
    module: torch.nn.Module, example_inputs: tuple[torch.Tensor, ...], file: str | Path, **notes: Any
) -> None:
    """Write `module`, as in eval mode, for a `Network` block. Raises ValueError for an operation it cannot run.

    The arguments of `forward` name the block's inputs. A last argument called `memory` is the block's state
    instead: it starts as zeros, and `forward` returns its next value last.
    """
    was_training = module.training
    try:
        with warnings.catch_warnings(action="ignore"):  # torch warns of its own internals in every recurrent layer
            exported = torch.export.export(module.eval(), example_inputs).run_decompositions()
    finally:
        module.train(was_training)
    signature = exported.graph_signature
    stored = {**signature.inputs_to_parameters, **signature.inputs_to_buffers}
    stored |= signature.inputs_to_lifted_tensor_constants
    if signature.buffers_to_mutate or signature.user_inputs_to_mutate:
        raise ValueError("forward changes a buffer or an input in place: pass state in and out as `memory` instead")

    def describe(argument: Any) -> Any:
        if isinstance(argument, Node):
            return {"value": stored.get(argument.name, argument.name)}
        return [describe(item) for item in argument] if isinstance(argument, list | tuple) else argument

    steps = [
        Step(
            name=node.name,
            operation=node.target.__name__.partition(".")[0],
            args=describe(node.args),
            kwargs={key: describe(value) for key, value in node.kwargs.items() if key not in _STORAGE_KEYWORDS},
        )
        for node in exported.graph.nodes
        if node.op == "call_function" and node.users
    ]
    program = Program(
        inputs={
            str(name): tuple(value.shape) for name, value in zip(signature.user_inputs, example_inputs, strict=True)
        },
        steps=steps,
        outputs=[str(name) for name in signature.user_outputs],
        notes=notes,
    )
    tensors = {**exported.state_dict, **exported.constants}
    graph = Graph(
        program, {name: np.array(tensors[name].detach().cpu().numpy(), order="C") for name in stored.values()}
    )
    graph.check()
    with writing(file, [".safetensors"]) as temporary:
        temporary.write_bytes(graph.to_bytes())
