"""The first- and second-order sections of which filters are made.

They are state-variable filters. At rest each state is either the input or zero, whatever the coefficients, and the
output is read straight from a state. So a filter can be retuned while it runs, which one in a canonical form cannot.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..maths import linear
from ..ports import Signal


def _times(u: Signal, row: Signal) -> Signal:
    return linear(np.expand_dims(u, -1), row[None, :])


@dataclass(frozen=True)
class Section:
    """dx/dt = rates (a x + b u) and out = c x + d u, with the states along the last axis."""

    rates: Signal
    a: np.ndarray
    b: np.ndarray
    c: Signal
    d: Signal
    rest: np.ndarray
    """The state for a steady input of 1."""
    period: float | None = None
    """With one, the integrals are taken by the trapezoidal rule, which is Tustin's transform."""

    @classmethod
    def lag(cls, c: Signal, d: Signal) -> Self:
        """c / (s + 1) + d."""
        return cls(np.ones(1), -np.ones((1, 1)), np.ones(1), np.hstack([c]), d, np.ones(1))

    @classmethod
    def of_pole(cls, pole: complex, passes_high: bool) -> Self:
        """The low-pass section with a pole and any conjugate, or its mirror image about 1 rad/s."""
        speed, damping = abs(pole) ** (-1 if passes_high else 1), -2 * pole.real / abs(pole)
        first, second = np.eye(2)
        if pole.imag == 0:
            section = cls.lag(-1.0, 1.0) if passes_high else cls.lag(1.0, 0.0)
        elif passes_high:
            section = cls(
                np.array([damping, 1]), np.array([[-1, 1 / damping], [-1, 0]]), np.ones(2), -first, 1.0, first
            )
        else:
            section = cls(np.ones(2), np.array([[0, 1], [-1, -damping]]), second, first, 0.0, first)
        return section.at(speed)

    def at(self, frequency: Signal) -> Self:
        """With what happened at 1 rad/s moved to a frequency."""
        return replace(self, rates=self.rates * frequency)

    def around(self, centre_squared: Signal, width: Signal) -> Self:
        """With s replaced by (s^2 + centre^2) / (width s), which turns each integrator into a resonator."""
        same, none = np.eye(len(self.a)), np.zeros(len(self.a))
        return replace(
            self,
            rates=np.hstack([width * self.rates, centre_squared / (width * self.rates)]),
            a=np.block([[self.a, -same], [same, 0 * same]]),
            b=np.hstack([self.b, none]),
            c=np.hstack([self.c, none]),
            rest=np.hstack([none, self.b]),
        )

    @cached_property
    def _to_half_step(self) -> Signal:
        """From a x + b u to the move of an implicit half step."""
        shares = self.rates * (self.period or 0.0) / 2
        return np.linalg.inv(np.eye(len(self.a)) - shares[:, None] * self.a) * shares

    def _change(self, x: Signal, u: Signal) -> Signal:
        """dx/dt or, with a period, half of the way to the next x."""
        imbalance = linear(x, self.a.T) + _times(u, self.b)
        return self.rates * imbalance if self.period is None else linear(imbalance, self._to_half_step.T)

    def output(self, x: Signal, u: Signal) -> Signal:
        present = x if self.period is None else x + self._change(x, u)
        return linear(present, self.c) + _times(u, np.hstack([self.d]))[..., 0]

    def advance(self, x: Signal, u: Signal) -> Signal:
        return self._change(x, u) if self.period is None else x + 2 * self._change(x, u)

    def settled(self, u: Signal) -> Signal:
        return _times(u, self.rest)
