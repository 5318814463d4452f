"""The keys by which Python finds a program's memory. They are the same whether or not copies are in a loop."""

from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

from ..ir.nodes import Cells
from ..model.model import Model
from ..model.reading.copies import EACH, numbered
from ..model.system import System
from .layout import MemoryLayout
from .rows import Rows, is_of_each_copy

_CONDITIONS = "conditions"


def _copies(model: Model) -> int:
    return model.overrides.index.count if model.overrides.index else 1


def paths_of(path: str, model: Model) -> list[str]:
    """Those of all the blocks that one stands for."""
    return [numbered(path, copy) for copy in range(_copies(model))] if EACH in path else [path]


def _conditions_by_block(system: System) -> Iterator[tuple[Any, range]]:
    """A system keeps them in one list, whose order depends on which copies are in the loop."""
    events = [instance.path for instance, _ in system.events]
    owners = [("contacts", events[each.event]) for each in system.surfaces] + [(_CONDITIONS, path) for path in events]
    start = 0
    for key, group in groupby(owners):
        yield key, (part := range(start, start + len(list(group))))
        start = part.stop


def named_cells(system: System, layout: MemoryLayout) -> dict[Hashable, slice]:
    model, named = system.model, dict[Hashable, slice]()
    for cells, start in layout.slots.items():
        if not isinstance(cells, Cells) or not cells.key:
            continue
        width = cells.width if isinstance(cells, Rows) else cells.size
        whole: list[tuple[Any, range]] = [(cells.key, range(width))]
        for key, part in _conditions_by_block(system) if cells.key == _CONDITIONS else whole:
            if not isinstance(cells, Rows):
                named[key] = slice(start + part.start, start + part.stop)
            elif is_of_each_copy(key):
                kind, path, *rest = key
                for copy, each in enumerate(paths_of(path, model)):
                    named[kind, each, *rest] = cells.row(copy, start, part)
            else:
                named[key] = slice(start, start + (_copies(model) * width if cells.lanes == 1 else cells.size))
    return named


def interleaved_orders(model: Model, layout: MemoryLayout) -> dict[Hashable, np.ndarray]:
    """For the cells in which the copies' solvers lie side by side: the offsets that list one copy after another."""
    rows = [each for each in layout.slots if isinstance(each, Rows) and each.lanes > 1 and type(each.key) is tuple]
    return {each.key: each.order(_copies(model)) for each in rows if not is_of_each_copy(each.key)}
