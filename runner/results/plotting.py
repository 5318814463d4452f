"""The look that all saved figures share."""

from collections.abc import Callable, Mapping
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


class ShownFigure(Figure):
    """A figure that a notebook displays, though pyplot was never imported. It needs no display."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := BytesIO(), format="png", dpi=100)
        return image.getvalue()


def save_figure(path: str | Path, draw: Callable[[], Figure], style: Mapping[str, Any] | None = None) -> None:
    """Draw in our style, whatever the user's own settings are, and write the file."""
    with writing(path, PLOT_SUFFIXES) as temporary, matplotlib.style.context(["default", _STYLE, dict(style or {})]):
        draw().savefig(temporary)
