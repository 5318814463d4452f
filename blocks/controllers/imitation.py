"""Controllers that learnt to imitate an AFC. Their equations here serve both the blocks, in NumPy, and training."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from ..block import Surroundings
from ..general.controller import Memory
from ..networks.safetensors_files import read_tensors, weights_path
from ..parameters import NonNegative, Positive
from ..ports import Signal
from ..quantities import BODY_AXES
from .base import ErrorController, Errors

SHIPPED = Path(__file__).with_name("weights")

Tensors = Mapping[str, Any]
Model = Callable[[Tensors, Any, Any], Any]
"""From one axis's tensors, a row of scaled inputs for each sample, and `numpy` or `torch`, to the scaled outputs."""


def perceptron(tensors: Tensors, inputs: Any, library: Any) -> Any:
    for layer in ("first", "second"):
        inputs = library.tanh(inputs @ tensors[layer] + tensors[f"{layer}_bias"])
    return inputs @ tensors["last"] + tensors["last_bias"]


def rule_shares(tensors: Tensors, inputs: Any, library: Any) -> Any:
    """The normalised strength of each rule, a column each: one for every pair of a Gaussian set of e and one of de."""
    grades = library.exp(-0.5 * ((inputs[:, :2, None] - tensors["centres"]) / tensors["widths"]) ** 2)
    grades = grades / grades.sum(2)[:, :, None]
    return (grades[:, 0, :, None] * grades[:, 1, None, :]).reshape(len(inputs), -1)


def sugeno(tensors: Tensors, inputs: Any, library: Any) -> Any:
    return (rule_shares(tensors, inputs, library) * (inputs @ tensors["slopes"] + tensors["offsets"])).sum(1)


class Imitator(ErrorController):
    """Base of the blocks that run a model from `seablocks train controllers`, with one for each axis."""

    model: ClassVar[Model]
    weights: str | Path = "rrc_rov_ii"
    """A shipped name, or a file from `seablocks train controllers`."""
    axis: Literal["surge", "sway", "heave"] | None = None
    """Whose model to run. Left out, the components take those of surge, sway and heave in turn."""
    kp: Positive | None = None
    """Left out, that of the AFC that it learnt from. Else the output is scaled as if that AFC had had this one."""
    ki: NonNegative | None = None
    """Likewise, by scaling the integral."""
    kd: NonNegative | None = None
    """Likewise, by scaling de."""

    @property
    def variant(self) -> str:
        return type(self).__name__.lower()

    @property
    def uses_integral(self) -> bool:
        return True

    @cached_property
    def tensors(self) -> dict[str, np.ndarray]:
        """A row for each axis. `ranges` scale the inputs and the output; `gains` and `filter` are the AFC's."""
        tensors, _ = read_tensors(weights_path(self.weights, SHIPPED, self.variant))
        return {name: tensor.astype(float) for name, tensor in tensors.items()}

    @model_validator(mode="after")
    def _weights_fit(self) -> Self:
        try:
            tried = [self._one(axis, np.zeros(3)) for axis in range(3)]
            is_sound = np.isfinite(tried).all() and self.tensors["gains"].shape == (3, 3) and "filter" in self.tensors
        except (LookupError, ValueError):
            if "tensors" not in self.__dict__:
                raise
            is_sound = False
        if not is_sound:
            raise ValueError(f"{self.weights} does not hold the weights of an {self.variant}. Check type and integral")
        return self

    def _one(self, axis: int, inputs: Signal) -> Signal:
        tensors = {name: tensor[axis] for name, tensor in self.tensors.items()}
        count = 2 + self.uses_integral
        # Beyond the data a model could do anything, so it is shown the nearest thing that it knows.
        scaled = np.clip(inputs[:count] / tensors["ranges"][:count], -1.0, 1.0)
        return type(self).model(tensors, scaled[None, :], np)[0] * tensors["ranges"][-1]

    def connect(self, surroundings: Surroundings) -> Self:
        if surroundings.is_connected("track") and not self.uses_integral:
            raise ValueError("without an integral, it cannot follow its input track")
        return super().connect(surroundings)

    def _axes(self, shape: tuple[int, ...]) -> list[int]:
        return [BODY_AXES.index(self.axis) if self.axis else index % 3 for index in range(int(np.prod(shape)))]

    def integral_for(self, change: Signal) -> Signal:
        """As for the AFC, which the model only resembles, so tracking takes a few samples."""
        kp, ki, _ = self.tensors["gains"][self._axes(np.shape(change))].T.reshape(3, *np.shape(change))
        return change / np.maximum(ki if self.kp is None else ki * self.kp / kp, 1e-12)

    def _next(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> tuple[Signal, Memory]:
        tuned = self.replace(filter=self.tensors["filter"][0]) if self.filter is None else self
        seen = tuned.observe(x, setpoint, measurement, dt)
        gains: list[Signal] = [self.kp, self.ki, self.kd]
        shape = np.broadcast_shapes(*(np.shape(each) for each in (*seen, *gains)))
        axes = self._axes(shape)
        taught = self.tensors["gains"][axes].T
        kp, ki, kd = (
            np.ones(len(axes)) if own is None else own / np.maximum(gain, 1e-12)
            for own, gain in zip(gains, taught, strict=True)
        )
        inputs = np.stack(
            Errors(seen.error * np.ones(len(axes)), seen.rate * kd / kp, seen.integral * np.ones(len(axes)))
        )
        wanted = (kp * np.stack([self._one(axis, inputs[:, i]) for i, axis in enumerate(axes)])).reshape(shape)
        after = tuned.memory_after(x, seen, wanted, (seen.error * dt * ki / kp).reshape(shape))
        reach = self.tensors["ranges"][axes, 2].reshape(shape)
        return wanted, after._replace(integral=np.clip(after.integral, -reach, reach))

    def feedback(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Signal:
        return self._next(x, setpoint, measurement, dt)[0]

    def following(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Memory:
        return self._next(x, setpoint, measurement, dt)[1]


class ANN(Imitator):
    """out = clip(network(e, de, integral of e)), elementwise: 32 and 16 tanh units that learnt to imitate an AFC.

    Left out, `filter` is that AFC's.
    """

    model: ClassVar[Model] = perceptron
    integral: bool = True
    """False gives the paper's form, which sees only e and de, and so sits off target in a steady current."""

    @property
    def variant(self) -> str:
        return "ann" if self.integral else "ann_paper"

    @property
    def uses_integral(self) -> bool:
        return self.integral


class ANFIS(Imitator):
    """out = clip(sum over rules of share(e, de) (p e + q de + r integral of e + s)), elementwise.

    A first-order Sugeno system that learnt to imitate an AFC. Left out, `filter` is that AFC's.
    """

    model: ClassVar[Model] = sugeno
