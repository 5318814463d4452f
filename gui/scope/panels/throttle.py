"""Slow work in a panel, done less often."""

import time
from collections.abc import Callable, Hashable


class Throttle:
    """Keeps work that may be slow to a small share of the time, so that the plots stay smooth."""

    def __init__(self) -> None:
        self._done: Hashable = None
        self._next = 0.0

    def do(self, work: Callable[[], None], inputs: Hashable) -> bool:
        """Tells whether the work is now up to date with its inputs."""
        if inputs != self._done and (began := time.monotonic()) >= self._next:
            work()
            now = time.monotonic()
            self._done, self._next = inputs, now + max(0.1, min(8 * (now - began), 3))
        return inputs == self._done
