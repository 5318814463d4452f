"""Many runs in a stack of memories, and a few calls into the kernel. One by one, short runs would wait for Python."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ..codegen.program import Program
from ..model.status import BUSY, MISSING
from .compaction import PENDING, compacting_kernel
from .memory import fill, new_memory, number_runs, outside_functions

_MOST_BYTES = 2**20
_SECONDS_A_CALL = 0.02


def stack_size(program: Program, seconds: float) -> int:
    """How many memories to advance together, if a call on one takes that long. Below 2, a stack will not do."""
    if program.lanes == 1 or program.buffers:
        return 1
    return int(min(_MOST_BYTES / (8 * program.footprint.size * program.lanes), _SECONDS_A_CALL / max(seconds, 1e-9)))


class RunStack:
    """Runs, a whole number of lanes of them, taken to their end or to the first stop or failure in their memory."""

    def __init__(self, program: Program, seed: int, runs: np.ndarray, variables: Mapping[str, np.ndarray]) -> None:
        """Each variable has a row for each run."""
        self.program, self._footprint, count = program, program.footprint, len(runs) // program.lanes
        self._outside = outside_functions(program, self._footprint)
        self._all = new_memory(self._footprint.size + 2, program.lanes, count + 1)
        self._memories, self._statuses = self._all[1:, :-2], self._all[1:, -1, 0]
        self.order = self._all[1:, -2]
        """Which of the runs each lane of each memory holds."""
        self.order[...], self._all[0, 0, 0] = np.arange(len(runs)).reshape(count, -1), count
        fill(self._memories, self._footprint)
        number_runs(self._memories, program, seed, runs.reshape(count, 1, -1))
        for name, values in variables.items():
            self._cells("variable", name)[...] = values.reshape(count, program.lanes, -1).swapaxes(1, 2)
        self._caller(program.kernel.setup)()
        self._caller(program.kernel.start)()

    def advance(self) -> None:
        if ticks := int(self.program.time.last):
            self._caller(self.program.kernel.tick, ticks)()

    def advance_compacting(self, check_cancelled: Callable[[], None]) -> None:
        """A tick at a time. The tick is kept from finding the solver, so that runs can be moved before it is called."""
        program, kernel, nothing = self.program, self.program.kernel, np.zeros_like(self._outside)
        assert self._outside[1], "an earlier run has had the solver compiled"
        flags = program.cells[PENDING].start, program.cells["failed"].start
        compacting, stack = compacting_kernel(*self._all.shape[1:], flags), self._all.ctypes.data
        tick = self._caller(kernel.tick, outside=nothing)
        solve, go_on = (self._caller(kernel.resume, status=status) for status in (MISSING, BUSY))
        for _ in range(int(program.time.last)):
            check_cancelled()
            if tick():
                compacting.tick(stack, None, None, 1)
                is_any_left = solve()
                while is_any_left and BUSY in self._statuses:
                    check_cancelled()
                    go_on()
                if self._statuses.all():
                    return

    def finish(self) -> Iterator[tuple[int, np.ndarray, int]]:
        """Leave the last values watched. Gives the place, content and status of each memory that is cut short."""
        statuses, watching = self._statuses.copy(), self._memories[:, self.program.cells["watching"]]
        watching[...] = 1
        self._caller(self.program.kernel.tick)()
        watching[...] = 0
        is_cut_short = statuses != 0
        for path in self.program.stoppers:
            is_cut_short |= self._cells("stop", path).any(axis=(1, 2))
        return ((at, self._memories[at], int(statuses[at])) for at in np.flatnonzero(is_cut_short).tolist())

    def watched(self, name: str) -> np.ndarray:
        """A watched signal, with a row for each lane of each memory."""
        return self._cells("watched", name).swapaxes(1, 2).reshape(-1, *self.program.watched[name].shape)

    def _cells(self, kind: str, name: str) -> np.ndarray:
        return self._memories[:, self.program.cells[kind, name]]

    def _caller(self, entry: Any, count: int = 1, status: int = 0, outside: Any = None) -> Callable[[], int]:
        """What runs an entry on each memory that has some status, and tells whether any has then one but 0."""
        memories, each = self._memories, self.program.kernel.each
        arrays = memories, self._footprint.tables, self._outside if outside is None else outside
        arguments = *(array.ctypes.data for array in arrays), count, memories.strides[0], len(memories)
        statuses = self._statuses.ctypes.data
        return lambda: each(entry, *arguments, statuses, status)
