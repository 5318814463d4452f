"""A diagram's `scope` section: reading and checking it, choosing one where there is none, and saving it."""

from ..examples import examples, needed_files, summary
from .defaults import diagram_layout, result_layout
from .layout import MOST_PLOTS, Scenery, ScopeLayout, Slider, Vehicle
from .saving import write_layout, write_slider, write_tuned

__all__ = [
    "MOST_PLOTS",
    "Scenery",
    "ScopeLayout",
    "Slider",
    "Vehicle",
    "diagram_layout",
    "examples",
    "needed_files",
    "result_layout",
    "summary",
    "write_layout",
    "write_slider",
    "write_tuned",
]
