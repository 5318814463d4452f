"""What `fit` gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...results import Trace
from ...results.display import html_table
from ..parameters import SavedSettings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass
class Fit:
    """The parameters with which a model is nearest to its logs, and how sure they are."""

    parameters: dict[str, Any]
    standard_errors: dict[str, Any]
    """Infinite for a parameter that has no effect, or whose effect others can undo."""
    intervals: dict[str, tuple[Any, Any]]
    """The low and high ends of each 95% confidence interval."""
    undetermined: list[str]
    """The numbers about which the logs say little or nothing."""
    at_bounds: list[str]
    converged: bool
    runs: int
    notes: list[str]
    correlations: "pd.DataFrame" = field(repr=False)
    residuals: dict[str, Trace] = field(repr=False)
    """Logged less modelled, for each number of each signal."""
    logged: dict[str, Trace] = field(repr=False)
    overrides: dict[str, Any] = field(repr=False)
    """The parameters, on top of those that were fixed."""
    title: str = field(repr=False, default="")

    def _repr_html_(self) -> str:
        rows = [(name, value, self.standard_errors[name]) for name, value in self.parameters.items()]
        return html_table("Fit", ("parameter", "value", "standard error"), rows, len(rows))

    def plot(self, path: str | Path | None = None) -> "Figure | None":
        """Each signal beside its log, and its residuals. With a path they are saved, as .png, .svg, .pdf or .jpg."""
        from ...results.plotting import figure_or_file
        from .figure import draw_fit

        return figure_or_file(path, lambda: draw_fit(self))

    def save(self, path: str | Path) -> None:
        """Write a YAML file for the option `--from`."""
        SavedSettings(self.overrides).save(path)
