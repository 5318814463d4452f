"""The memory that a kernel works on: a row for each slot and a column for each lane, or a stack of those."""

from math import prod
from typing import Any

import numpy as np

from ..codegen.program import Program

_ALIGNMENT = 128


def new_memory(program: Program, *stacked: int) -> np.ndarray:
    shape = (*stacked, program.size, program.lanes)
    spare = np.zeros(prod(shape) + _ALIGNMENT // 8)
    start = -spare.ctypes.data % _ALIGNMENT // 8
    return spare[start : start + prod(shape)].reshape(shape)


def fill_for_start(memory: np.ndarray, program: Program, seed: int, runs: Any) -> None:
    """Write into zeros all that a run starts from, but for its variables."""
    cells = program.cells
    for place, value in (
        *program.fills,
        (cells["seed"], seed),
        (cells["run"], runs),
        (cells["last"], program.time.last),
    ):
        memory[..., place, :] = value
