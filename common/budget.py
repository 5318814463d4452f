"""Bounds on the work that reading a diagram may take.

A few lines can ask for a great deal: a subsystem in a subsystem, a wide signal through many blocks, a matrix made from
a vector. Whatever grows in such a way is paid for here, before it is made.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

MOST_OPERATIONS = 5_000_000
MOST_IN_READING = 1_000_000
_READING_A_BLOCK = 50
"""Reading is slow work, so it has a bound of its own, which grows with the blocks that have been read."""
MOST_ARRAY_NUMBERS = 250_000_000
"""A number in a plain array costs far less, in time and memory, than an operation in the graph."""


class OverBudget(BaseException):
    """Names the limit. Not an `Exception`, so that it passes the code that collects mistakes and carries on."""


@dataclass(slots=True)
class Budget:
    limit: float = MOST_IN_READING
    operations: float = 0
    numbers: float = 0
    spender: Any = None
    """The block that is being worked on."""
    spent: dict[Any, float] = field(default_factory=dict)
    """The operations of each block, up to its latest turn."""
    _turned_at: float = 0

    def turn_to(self, spender: Any) -> None:
        self.spent[self.spender] = self.spent.get(self.spender, 0) + self.operations - self._turned_at
        self.spender, self._turned_at = spender, self.operations


_budget: ContextVar[Budget | None] = ContextVar("budget", default=None)


@contextmanager
def limited(budget: Budget) -> Iterator[None]:
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


def spend(operations: float, spender: Any = None) -> None:
    if budget := _budget.get():
        if spender:
            budget.turn_to(spender)
        budget.operations += operations
        if budget.operations > budget.limit:
            raise OverBudget(f"{budget.limit:,} operations")


def spend_on_numbers(count: float) -> None:
    if budget := _budget.get():
        budget.numbers += count
        if budget.numbers > MOST_ARRAY_NUMBERS:
            raise OverBudget(f"{MOST_ARRAY_NUMBERS:,} numbers in arrays")


def allow_for_block() -> None:
    if budget := _budget.get():
        budget.limit = min(budget.limit + _READING_A_BLOCK, MOST_OPERATIONS)


def end_reading() -> None:
    if budget := _budget.get():
        budget.limit = MOST_OPERATIONS
