"""One bound on the work that reading a diagram may take.

A few lines can ask for a great deal: a subsystem in a subsystem, a wide signal through many blocks, a matrix made from
a vector. Whatever grows in such a way is paid for here, before it is made.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

MOST_OPERATIONS = 5_000_000
NUMBERS_AN_OPERATION = 50
"""A number in a plain array costs that much less, in time and memory, than an operation in the graph."""


class OverBudget(BaseException):
    """Not an `Exception`, so that it passes the code that collects a block's mistakes and carries on."""


@dataclass(slots=True)
class Budget:
    left: float = MOST_OPERATIONS
    spender: Any = None
    """The block that is being worked on."""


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
        budget.left -= operations
        budget.spender = spender or budget.spender
        if budget.left < 0:
            raise OverBudget


def spend_on_numbers(count: float) -> None:
    spend(count / NUMBERS_AN_OPERATION)
