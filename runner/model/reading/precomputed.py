"""What a block computes in plain Python from parameters that differ between the rows of a study."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ....blocks.precomputed import on_plain_numbers
from ...ir.nodes import PER_RUN, Cells
from ...ir.tracing import Traced, elements
from .variables import concrete, differs_by_row, traced_at


class Precomputation(NamedTuple):
    name: str
    """That under which a run is handed the result, as if it were a variable."""
    function: Callable[..., Any]
    parameters: list[Traced]
    first: np.ndarray | None
    """The result for the row that was traced. A check has none."""
    result: Traced | None

    def for_rows(self, variables: Mapping[str, Any], count: int) -> tuple[np.ndarray, dict[int, Exception]]:
        """The result's elements for each row of the variables, and what was raised for those that have none."""
        results, errors = np.zeros((count, 0 if self.first is None else self.first.size)), {}
        for row, values in enumerate(
            zip(*(concrete(each, variables, (count,)) for each in self.parameters), strict=True)
        ):
            try:
                with np.errstate(all="ignore"):
                    result = self.function(*values)
            except Exception as error:
                errors[row] = error
            else:
                if result is not None:
                    results[row] = np.ravel(result)
        return results, errors


@dataclass
class Precomputations:
    """Those of one block, which may be traced several times."""

    path: str
    made: dict[Hashable, Precomputation] = field(default_factory=dict)

    def __call__(self, function: Callable[..., Any], *given: Any) -> Any:
        if not differs_by_row(list(given)):
            return on_plain_numbers(function, *given)
        parameters = [Traced(*elements(each)) for each in given]
        key = function.__qualname__, *(item for each in parameters for item in each.items)
        if key not in self.made:
            name, first = f"{self.path} #{len(self.made)}", function(*map(traced_at, parameters))
            # Not a `Variable`, so that no assumption can rest on it.
            cells = Cells(("variable", name), np.size(first), flags=PER_RUN)
            result = None if first is None else Traced(cells.loads(), np.shape(first))
            self.made[key] = Precomputation(name, function, parameters, first, result)
        return self.made[key].result
