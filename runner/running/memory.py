"""The memory that a kernel works on: a row for each slot and a column for each lane, or a stack of those."""

from math import prod
from typing import Any

import numpy as np

from ..codegen.program import Footprint, Program

_ALIGNMENT = 128
_MOST_OUTSIDE = 8


def new_memory(slots: int, lanes: int, *stacked: int) -> np.ndarray:
    shape = (*stacked, slots, lanes)
    spare = np.zeros(prod(shape) + _ALIGNMENT // 8)
    start = -spare.ctypes.data % _ALIGNMENT // 8
    return spare[start : start + prod(shape)].reshape(shape)


def fill(memory: np.ndarray, footprint: Footprint) -> None:
    for place, value in footprint.fills:
        memory[..., place, :] = value


def number_runs(memory: np.ndarray, program: Program, seed: int, runs: Any) -> None:
    for key, value in (("seed", seed), ("run", runs), ("last", program.time.last)):
        memory[..., program.cells[key], :] = value


def outside_functions(program: Program, footprint: Footprint, python: int | None = None) -> np.ndarray:
    """The addresses that a kernel calls: of Python, then of each deferred procedure that is ready and has room."""
    addresses = np.zeros(_MOST_OUTSIDE, np.uintp)
    addresses[0] = python or 0
    for number in footprint.deferred:
        if kernel := program.deferred_kernels.get(number):
            addresses[1 + number] = kernel.deferred
    return addresses
