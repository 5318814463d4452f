"""What a run recorded, and its tables, files and figures. Heavy libraries are imported only on use."""

from ..files import PLOT_SUFFIXES, check_output_path, writing
from .colours import COLOURS, COLOURS_ON_DARK
from .provenance import Provenance
from .result import RESULT_SUFFIXES, Result, load_result
from .state_names import state_names
from .thinning import as_drawn, column_extents, extremes, points_to_draw
from .trace import Trace

__all__ = [
    "COLOURS",
    "COLOURS_ON_DARK",
    "PLOT_SUFFIXES",
    "RESULT_SUFFIXES",
    "Provenance",
    "Result",
    "Trace",
    "as_drawn",
    "check_output_path",
    "column_extents",
    "extremes",
    "load_result",
    "points_to_draw",
    "state_names",
    "writing",
]
