"""A diagram's `scope` section: reading and checking it, choosing one where there is none, and saving it."""

from .defaults import diagram_layout, result_layout
from .layout import MOST_PLOTS, Scenery, ScopeLayout, Slider, Vehicle
from .saving import save_layout

__all__ = [
    "MOST_PLOTS",
    "Scenery",
    "ScopeLayout",
    "Slider",
    "Vehicle",
    "diagram_layout",
    "result_layout",
    "save_layout",
]
