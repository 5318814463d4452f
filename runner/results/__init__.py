"""What a run recorded, and its tables, files and figures. Heavy libraries are imported only on use."""

from .paths import PLOT_SUFFIXES, RESULT_SUFFIXES, ResultFileError, check_output_path
from .provenance import Provenance
from .result import Result, load_result
from .trace import Trace

__all__ = [
    "PLOT_SUFFIXES",
    "RESULT_SUFFIXES",
    "Provenance",
    "Result",
    "ResultFileError",
    "Trace",
    "check_output_path",
    "load_result",
]
