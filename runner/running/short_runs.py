"""Many short runs in a few calls into the kernel. One by one, they would spend most of their time in Python."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..codegen.program import Program
from .memory import fill, new_memory, number_runs, outside_functions

_MOST_BYTES = 2**20
_SECONDS_A_CALL = 0.02


def stack_size(program: Program, seconds: float) -> int:
    """How many memories to advance together, if the runs in one take that long. Below 2, a stack will not do."""
    if program.lanes == 1 or program.buffers:
        return 1
    return int(min(_MOST_BYTES / (8 * program.footprint.size * program.lanes), _SECONDS_A_CALL / max(seconds, 1e-9)))


class RunStack:
    """Runs, a whole number of lanes of them, taken to their end or to the first stop or failure in their memory."""

    def __init__(self, program: Program, seed: int, runs: np.ndarray, variables: Mapping[str, np.ndarray]) -> None:
        """Each variable has a row for each run."""
        self.program, kernel, count = program, program.kernel, len(runs) // program.lanes
        self._footprint = program.footprint
        self._outside = outside_functions(program, self._footprint)
        self.memories = new_memory(self._footprint, program.lanes, count)
        fill(self.memories, self._footprint)
        number_runs(self.memories, program, seed, runs.reshape(count, 1, -1))
        for name, values in variables.items():
            self._cells("variable", name)[...] = values.reshape(count, program.lanes, -1).swapaxes(1, 2)
        self._call(kernel.setup, 1)
        self._call(kernel.start, 1)
        self.statuses = self._call(kernel.tick, int(program.time.last))
        is_cut_short = self.statuses != 0
        watching = self.memories[:, program.cells["watching"]]
        watching[...] = 1
        self._call(kernel.tick, 1)
        watching[...] = 0
        for path in program.stoppers:
            is_cut_short |= self._cells("stop", path).any(axis=(1, 2))
        self.unfinished: list[int] = np.flatnonzero(is_cut_short).tolist()
        """The memories that a `Machine` must take over."""

    def watched(self, name: str) -> np.ndarray:
        """A watched signal at the end, with a row for each run."""
        return self._cells("watched", name).swapaxes(1, 2).reshape(-1, *self.program.watched[name].shape)

    def _cells(self, kind: str, name: str) -> np.ndarray:
        return self.memories[:, self.program.cells[kind, name]]

    def _call(self, function: Any, count: int) -> np.ndarray:
        memories, statuses = self.memories, np.zeros(len(self.memories), np.int32)
        if count:
            addresses = memories.ctypes.data, self._footprint.tables.ctypes.data, self._outside.ctypes.data
            self.program.kernel.each(
                function, *addresses, count, memories.strides[0], len(memories), statuses.ctypes.data
            )
        return statuses
