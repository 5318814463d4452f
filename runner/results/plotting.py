"""The look that all saved figures share."""

from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.figure import Figure

from ..files import PLOT_SUFFIXES, writing

_STYLE = {
    "text.parse_math": False,  # A $ in a name is only a $.
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "grid.color": "#E6E6E6",
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "savefig.dpi": 150,
}


def save_figure(path: str | Path, draw: Callable[[], Figure], style: Mapping[str, Any] | None = None) -> None:
    """Draw in our style, whatever the user's own settings are, and write the file."""
    with writing(path, PLOT_SUFFIXES) as temporary, matplotlib.style.context(["default", _STYLE, dict(style or {})]):
        draw().savefig(temporary)


def figure_or_file(path: str | Path | None, draw: Callable[[], Figure]) -> Figure | None:
    """Save a figure or, with no path, give it."""
    if path is not None:
        return save_figure(path, draw)
    with matplotlib.style.context(["default", _STYLE]):
        return for_notebook(draw())


def for_notebook(figure: Figure) -> Figure:
    """A notebook displays a bare figure only once pyplot has been imported, and this one in any case."""
    vars(figure)["_repr_png_"] = partial(as_png, figure)
    return figure


def as_png(figure: Figure) -> bytes:
    with matplotlib.style.context(["default", _STYLE]):
        figure.savefig(image := BytesIO(), format="png", dpi=100)
    return image.getvalue()
