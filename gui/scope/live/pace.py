"""How many ticks to do next."""

import math
import time

_SECONDS_A_STRETCH = 0.015
_MOST_BYTES_A_STRETCH = 2_000_000
_MOST_SECONDS_BEHIND = 0.25


class Pace:
    """Stretches keep to the speed, and stay short enough for commands to be obeyed at once."""

    def __init__(self) -> None:
        self.speed = 1.0
        self.longest = 16
        self._anchor: tuple[float, float] | None = None

    def reset(self) -> None:
        """Time that has passed up to now is not to be made up."""
        self._anchor = None

    def ticks_due(self, simulated: float, step: float) -> int:
        if math.isinf(self.speed):
            return self.longest
        now = time.monotonic()
        began, origin = self._anchor = self._anchor or (now, simulated)
        behind = origin + (now - began) * self.speed - simulated
        if behind > step + _MOST_SECONDS_BEHIND * self.speed:
            self.reset()
        return int(min(behind / step, self.longest))

    def took(self, ticks: int, seconds: float, nbytes: int) -> None:
        spare = min(_SECONDS_A_STRETCH / max(seconds, 1e-6), _MOST_BYTES_A_STRETCH / max(nbytes, 1), 8)
        if ticks == self.longest or spare < 1:
            self.longest = max(1, int(ticks * spare))
