"""Delays as states: exact for a held signal in a sampled model, and otherwise by Padé's approximation."""

from dataclasses import replace
from math import comb, perm

import numpy as np

from ..errors import UsageError
from ..model.clocks import Periodic, first_ticks_from
from .local import MOST_VARIABLES, Local, Variable

Realisation = tuple[np.ndarray, np.ndarray, np.ndarray, float]


def _pade(seconds: float, order: int) -> Realisation:
    # Time is counted in units that keep the coefficients near 1.
    unit = seconds / (2 * order)
    rising = np.array([comb(order, k) / perm(2 * order, k) * (2 * order) ** k for k in range(order + 1)])
    den, direct = rising / rising[-1], (-1.0) ** order
    num = den * (-1.0) ** np.arange(order + 1)
    a = np.eye(order, k=1)
    a[-1] = -den[:-1]
    return a / unit, np.eye(order)[-1] / unit, (num - direct * den)[:-1], direct


def _shift_register(length: int) -> Realisation:
    return np.eye(length, k=-1), np.eye(1, length)[0], np.eye(1, length, length - 1)[0], 0.0


def held_ticks(variable: Variable, step: float) -> int:
    """A held signal's delay in ticks, and zero for any other variable."""
    return int(first_ticks_from(np.array(variable.delay), step)) if variable.is_held else 0


def with_delay_states(local: Local, order: int, step: float, clock: Periodic | None) -> Local:
    """`clock` is the finest one of a sampled model, and None for a continuous one."""
    delayed = {place: variable for place, variable in enumerate(local.variables) if variable.delay}
    lengths = {place: held_ticks(each, step) // clock.period if clock else 0 for place, each in delayed.items()}
    added = sum(length or order for length in lengths.values())
    if added > MOST_VARIABLES:
        raise UsageError(f"The delays would need {added:,} states, and the limit is {MOST_VARIABLES:,}.")
    variables, value, flow = list(local.variables), np.pad(local.value, (0, added)), np.pad(local.flow, (0, added))
    for place, variable in delayed.items():
        a, b, c, d = _shift_register(lengths[place]) if lengths[place] else _pade(variable.delay, order)
        own, source = slice(len(variables), len(variables) + len(a)), value[place].copy()
        variables += [Variable(f"{variable.name}[{k}]", True, clock if lengths[place] else None) for k in range(len(a))]
        variables[place] = variable._replace(clock=clock if lengths[place] else None)
        moves = value if lengths[place] else flow
        moves[own] = np.outer(b, source)
        moves[own, own] = a
        value[place] = d * source
        value[place, own] = c
    return replace(local, variables=variables, value=value, flow=flow)
