"""A vehicle's store of energy."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from ..block import Block
from ..general.lookups import interpolated
from ..parameters import Positive, Probability
from ..ports import Port, Signal

_Power = Annotated[Signal, Port(unit="W")]


class Supply(NamedTuple):
    charge: Signal
    voltage: Annotated[Signal, Port(unit="V")]
    amps: Annotated[Signal, Port(unit="A")]


class Battery(Block):
    """voltage amps = power, with voltage = the open-circuit voltage - resistance amps, and amps draining the charge.

    `charge` runs from 1, full, to 0, where `voltage` and `amps` fall to zero. A negative `power` charges it. Asked for
    more than it can give, it gives its most, which is at half of the open-circuit voltage.
    """

    amp_hours: PositiveFloat
    """Its capacity, in Ah."""
    voltage: Positive
    """With no load: one number, or a list at evenly spaced charges from empty to full."""
    resistance: NonNegativeFloat = 0.0
    """Internal, in ohms."""
    initial: Probability = 1.0
    """The charge at the start."""

    def _open_circuit(self, charge: Signal) -> Signal:
        if np.size(self.voltage) == 1:
            return np.sum(self.voltage)
        return interpolated(np.linspace(0, 1, len(self.voltage)), self.voltage, charge)

    def output(self, x: Signal, power: _Power) -> Supply:
        unloaded = self._open_circuit(x)
        is_empty, is_full = (x <= 0) & (power >= 0), (x >= 1) & (power < 0)
        power = np.where(is_empty | is_full, 0.0, power)
        if self.resistance > 0:
            power = np.minimum(power, unloaded**2 / (4 * self.resistance))
        voltage = (unloaded + np.sqrt(np.maximum(unloaded**2 - 4 * self.resistance * power, 0.0))) / 2
        return Supply(x, np.where(is_empty, 0.0, voltage), power / voltage)

    def derivative(self, x: Signal, power: _Power) -> Signal:
        return -self.output(x, power).amps / (3600 * self.amp_hours)

    def constrain(self, x: Signal) -> Signal:
        return np.clip(x, 0.0, 1.0)
