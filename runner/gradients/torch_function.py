"""A diagram as a function that torch can differentiate, so that any of its optimisers trains through the plant."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch.autograd.function import once_differentiable

from ..errors import UsageError, expect
from ..running.loaded import LoadedDiagram
from ..studies.settings import StudySettings
from .gradient import FLAT_WEIGHTS, Differentiable


class _Runs(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, function: Differentiable, names: list[str], *tensors: torch.Tensor) -> torch.Tensor:
        arrays = [tensor.detach().cpu().double().numpy() for tensor in tensors]
        found = function(dict(zip(names, arrays, strict=True)))
        ctx.slopes = [
            (torch.from_numpy(found.gradients[name]), like) for name, like in zip(names, tensors, strict=True)
        ]
        return torch.from_numpy(found.values)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: torch.Tensor) -> tuple[torch.Tensor | None, ...]:  # pyright: ignore[reportIncompatibleMethodOverride]
        return None, None, *(torch.tensordot(weights, slopes, 1).to(like) for slopes, like in ctx.slopes)


def _flat_weights(function: Differentiable, path: str, module: torch.nn.Module) -> torch.Tensor:
    """The module's own tensors, and the file's constants."""
    if (graph := function.network(path)) is None:
        raise UsageError(f"'{path}' is given a torch module, but it is not a Network block.")
    own = module.state_dict(keep_vars=True)
    for name, tensor in module.named_parameters():
        if name not in graph.tensors or graph.tensors[name].shape != tensor.shape:
            fix = "Write its file with export_network first."
            raise UsageError(f"The file of '{path}' has no tensor '{name}' of the shape {tuple(tensor.shape)}. {fix}")
    parts = [own[name] if name in own else torch.tensor(stored) for name, stored in graph.trainable.items()]
    return torch.cat([part.cpu().double().reshape(-1) for part in parts])


@dataclass
class TorchFunction:
    diagram: LoadedDiagram
    of: str

    def __call__(
        self,
        values: Mapping[str, Any],
        *,
        seed: int | None = None,
        runs: int = 1,
        vary: Mapping[str, Any] | None = None,
        cases: Any = None,
        sampling: str = "random",
    ) -> torch.Tensor:
        """The reported value of each run, as float64.

        `values` has tensors for parameters and modules for `Network` blocks. Anything else in it is held fixed.
        """
        expect(values, Mapping, "values", "a mapping of names to tensors or modules")
        moving = {name: each for name, each in values.items() if isinstance(each, torch.Tensor | torch.nn.Module)}
        fixed = {name: each for name, each in values.items() if name not in moving}
        conditions = StudySettings(runs, vary or {}, cases, sampling, parameters=fixed, seed=seed)
        function, tensors = Differentiable(self.diagram, self.of, conditions), {}
        for name, each in moving.items():
            if isinstance(each, torch.nn.Module):
                name, each = name + FLAT_WEIGHTS, _flat_weights(function, name, each)
            if not each.isfinite().all():
                raise UsageError(f"'{name}' holds a number that is not finite.")
            tensors[name] = each
        function.check_names(list(tensors))
        return _Runs.apply(function, list(tensors), *tensors.values())  # pyright: ignore[reportReturnType]
