"""Lane compaction: runs that need the solver at the same tick are moved into the same memories of a stack.

Lanes share their instructions, so one run's event would otherwise make all the others in its memory wait.
"""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..codegen.layout import MemoryLayout
from ..codegen.llvm.native import Kernel
from ..codegen.llvm.statements import module_text
from ..codegen.program import Program
from ..ir.control import Array, Scalar, each, statements, when, while_
from ..ir.procedures import Procedure
from ..model.status import MISSING

PENDING = ("solver", "pending")
_SECONDS_A_SWAP, _SECONDS_A_TICK = 1e-9, 6e-6
"""Roughly what it costs to swap one slot of two runs, and to go round the Python loop."""


def repays_compaction(program: Program, memory: np.ndarray, seconds_a_tick: float, memories: int) -> bool:
    """For a stack of so many, judging by one memory whose runs have ended."""
    if len(memory[program.cells.get(PENDING, slice(0))]) != 1:  # copies in a loop have a solver each
        return False
    share = min(1.0, memory[program.cells["solver", "ticks"]].mean() / max(memory[program.cells["tick"]].max(), 1))
    if not share:
        return False
    waiting = 1 - share / (1 - (1 - share) ** program.lanes)
    cost = share * memory.size * _SECONDS_A_SWAP + _SECONDS_A_TICK / memories
    return waiting * seconds_a_tick > 1.5 * cost


def _compact(stack: Array, count: Scalar, slots: int, lanes: int, flags: tuple[int, ...]) -> None:
    """Only memories that wait for the solver take part, as only they hold all that it needs of this tick."""
    front, back, stride = Scalar(), Scalar(), slots * lanes

    def status(run: Any) -> Any:
        return np.floor(run / lanes) * stride + (stride - lanes)

    def column(run: Any) -> Any:
        return run + np.floor(run / lanes) * (stride - lanes)

    def is_waiting(run: Any) -> Any:
        return stack[status(run)] == MISSING

    def is_flagged(run: Any) -> Any:
        return np.any(np.stack([stack[column(run) + slot * lanes] != 0 for slot in flags]))

    front.value, back.value = 0.0, count.value * lanes - 1
    for _ in while_(lambda: front.value < back.value):
        for _ in while_(lambda: (front.value < back.value) & (is_flagged(front.value) | ~is_waiting(front.value))):
            front.value += 1
        for _ in while_(lambda: (front.value < back.value) & ~(is_flagged(back.value) & is_waiting(back.value))):
            back.value -= 1
        with when(front.value < back.value):
            here, there = column(front.value), column(back.value)
            for slot in each(slots - 1):
                first, second = here + slot * lanes, there + slot * lanes
                stack[first], stack[second] = stack[second], stack[first]
    for memory in each(np.floor(front.value / lanes) + 1, count.value):
        place = status(memory * lanes)
        stack[place] = np.where(stack[place] == MISSING, 0.0, stack[place])


@lru_cache(maxsize=8)
def compacting_kernel(slots: int, lanes: int, flags: tuple[int, ...]) -> Kernel:
    """Its `tick` works on a stack of memories, each with its status in its last slot.

    A spare memory before them holds their number in its first float. A run is moved to the front if it has any of
    the `flags`, and a memory that is left with none gets the status 0.
    """
    stack, count, layout = Array(1), Scalar(), MemoryLayout()
    layout.slot(count.cells)
    layout.slots[stack.cells] = slots * lanes
    procedure = Procedure("tick", partial(statements, partial(_compact, stack, count, slots, lanes, flags)))
    return Kernel(module_text(layout.place([procedure]), [procedure], layout, 1, True), True)
