"""The tick grid, and the ticks at which a signal has samples."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd
from typing import NamedTuple

import numpy as np

from ...blocks.block import TICK_TOLERANCE

MOST_TICKS = 10**15


def to_ticks(seconds: float, step: float, what: str, least: int = 0) -> int:
    """A time that must be a whole number of steps."""
    ticks = seconds / step
    if not ticks <= MOST_TICKS:
        raise ValueError(f"{what} ({seconds:g} s) is more than {MOST_TICKS:.0e} steps")
    if ticks < -TICK_TOLERANCE:
        raise ValueError(f"{what} ({seconds:g} s) is negative")
    # Past a billion ticks, the division itself errs by more than the tolerance.
    if abs(ticks - round(ticks)) > max(TICK_TOLERANCE, 4e-16 * ticks) or round(ticks) < least:
        raise ValueError(
            f"{what} ({seconds:.9g} s) is not a whole multiple of the step ({step:.9g} s). "
            f"Use {max(1, round(ticks)) * step:.9g}, or a step of {_fitting_step(seconds, step)}"
        )
    return round(ticks)


def _fitting_step(seconds: float, step: float) -> str:
    """The largest step that divides both this time and the present step, and so every other period too."""
    a, b = (Fraction(each).limit_denominator(round(1e7 / min(max(each, 1e-100), 1))) for each in (seconds, step))
    common = Fraction(gcd(a.numerator * b.denominator, b.numerator * a.denominator), a.denominator * b.denominator)
    decimal = f"{float(common):.9g}"
    return decimal if Fraction(decimal) == common else f"{common.numerator} / {common.denominator}"


def first_ticks_from(times: np.ndarray, step: float) -> np.ndarray:
    """The tick at or after each time."""
    return np.clip(np.ceil(times / step - TICK_TOLERANCE), 0, MOST_TICKS) + 0.0


class Periodic(NamedTuple):
    period: int
    offset: int = 0

    def later(self, ticks: int) -> "Periodic":
        return Periodic(self.period, self.offset + ticks)

    def covers(self, other: "Clock") -> bool:
        ticks = other.ticks if isinstance(other, Listed) else np.array([other.offset, other.offset + other.period])
        return bool(np.all((ticks >= self.offset) & ((ticks - self.offset) % self.period == 0)))

    def samples(self, last: float) -> float:
        return max(0, (last - self.offset) / self.period + 1)


class Listed(NamedTuple):
    """The rows of a log. The ticks are kept as bytes, so that two logs with the same times share a clock."""

    content: bytes

    @property
    def ticks(self) -> np.ndarray:
        return np.frombuffer(self.content)

    @property
    def period(self) -> int | None:
        gaps = np.diff(self.ticks)
        return int(gaps[0]) if len(gaps) and np.all(gaps == gaps[0]) else None

    def later(self, ticks: int) -> "Listed":
        return Listed((self.ticks + ticks).tobytes())

    def covers(self, other: "Clock") -> bool:
        return isinstance(other, Listed) and bool(np.isin(other.ticks, self.ticks).all())

    def samples(self, last: float) -> float:
        return int(np.searchsorted(self.ticks, last, side="right"))


Clock = Periodic | Listed


class Rate(NamedTuple):
    """Continuous, or held between the ticks of some clocks. With neither, constant."""

    clocks: frozenset[Clock] = frozenset()
    continuous: bool = False

    @property
    def sampled(self) -> "Rate":
        """The rate of a discrete block that follows this one."""
        return self if self.clocks else EVERY_TICK

    @property
    def period(self) -> int | None:
        """The ticks between samples, or None if they are uneven."""
        clock, *others = self.sampled.clocks
        return None if others else clock.period

    def samples(self, last: float) -> float:
        """At least the number of samples from tick 0 to `last`."""
        return min(last + 1, sum(clock.samples(last) for clock in self.sampled.clocks))

    def later(self, ticks: int) -> "Rate":
        if self.sampled == EVERY_TICK:
            return self if self.continuous else EVERY_TICK
        return Rate(frozenset(clock.later(ticks) for clock in self.clocks))

    def describe(self, step: float) -> str:
        if not self.clocks:
            return "continuous" if self.continuous else "constant"
        return " and ".join(sorted(_describe(clock, step) for clock in self.clocks))


def _describe(clock: Clock, step: float) -> str:
    every = f"every {clock.period * step:.9g} s" if clock.period else "uneven"
    if isinstance(clock, Listed):
        return f"{every} ({len(clock.ticks):,} rows)"
    return f"{every} from {clock.offset * step:.9g} s" if clock.offset else every


def periodic(period: int, offset: int = 0) -> Rate:
    return Rate(frozenset({Periodic(period, offset)}))


CONSTANT, CONTINUOUS, EVERY_TICK = Rate(), Rate(continuous=True), periodic(1)


def merged(rates: Iterable[Rate]) -> Rate:
    """The rate of something that changes whenever any of these does."""
    distinct = set(rates) - {CONSTANT}
    if len(distinct) <= 1:
        return distinct.pop() if distinct else CONSTANT
    if CONTINUOUS in distinct:
        return CONTINUOUS
    clocks = {clock for rate in distinct for clock in rate.clocks}
    return Rate(frozenset(a for a in clocks if not any(b is not a and b.covers(a) for b in clocks)))
