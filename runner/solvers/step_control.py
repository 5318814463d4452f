"""How long `auto`'s next step is, and whether the implicit method takes it."""

from typing import Any

import numpy as np

from ..ir.control import Scalar, when
from .flow import Flow

_STIFF_STEPS = 6
"""So many explicit steps at the edge of stability, and the model is taken to be stiff."""
_STIFF_BELOW = 0.4
"""In ticks. Longer steps than this leave an implicit method nothing to gain."""
_RETRY_EXPLICIT = 30
"""After so many implicit steps, an explicit one is put on trial."""


class StepControl:
    def __init__(self, flow: Flow, substeps: int) -> None:
        self._flow, self._longest_step = flow, 1 / substeps
        self.next_step, self._last_tick = flow.keep("next step"), flow.keep("last tick", fill=-2.0)
        self.is_stiff, self._stiff_score = flow.keep("stiff", dtype=bool), flow.keep("stiff score")
        self._was_rejected = Scalar(dtype=bool)

    def begin(self) -> None:
        """A tick that the screen passed in between shows that a whole step will do."""
        tick = self._flow.tick
        self.next_step.value = np.where(self._last_tick.value == tick - 1, self.next_step.value, 1.0)
        self._last_tick.value, self._was_rejected.value = tick, False

    def step_towards(self, left: Any) -> Any:
        """Equal steps, so that no sliver is left over."""
        return left / np.maximum(np.ceil(left / np.minimum(self.next_step.value, self._longest_step) - 1e-3), 1)

    def wants_implicit(self) -> Any:
        return self.is_stiff.value & (self._stiff_score.value < _RETRY_EXPLICIT)

    def learn(self, ratio: Any, is_implicit: Any, stiffness: Any) -> None:
        """From the step just tried, whose error was `ratio` times what is allowed."""
        step, score, is_accepted = self._flow.step.value, self._stiff_score, ratio <= 1
        factor = np.fmin(np.fmax(0.85 / np.sqrt(np.sqrt(ratio)), 0.1), np.where(self._was_rejected.value, 1.0, 6.0))
        # A step that was cut short by the tick says nothing against a longer one.
        wanted = np.where(factor > 1, np.maximum(step * factor, self.next_step.value), step * factor)
        was_on_trial = self.is_stiff.value & ~is_implicit
        self.next_step.value = np.where(was_on_trial & ~is_accepted, self.next_step.value, np.minimum(wanted, 1.0))
        self._was_rejected.value = ~is_accepted & ~was_on_trial
        is_at_edge = (stiffness > 1) & (self.next_step.value < _STIFF_BELOW)
        explicit_score = np.where(is_accepted, np.where(is_at_edge, score.value + 1, score.value * 0.8), score.value)
        turns_stiff = ~self.is_stiff.value & ~is_implicit & (explicit_score >= _STIFF_STEPS)
        counted = np.where(self.is_stiff.value, score.value + 1, np.where(is_implicit, 0.0, explicit_score))
        score.value = np.where(was_on_trial | turns_stiff, 0.0, counted)
        self.is_stiff.value = np.where(was_on_trial, ~is_accepted, self.is_stiff.value | turns_stiff)
        with when(was_on_trial & is_accepted):
            self._flow.damping.clear()
