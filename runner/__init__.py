"""Load diagrams and run them. What `results`, `drawing` and `scope_layout` export is public too."""

from ..blocks.rotations import quaternion_from_euler, rotation_matrix
from ..common.file_cache import file_stamp
from .builder import Builder
from .diagram import Diagram, load
from .document.yaml_tree import parse_value
from .errors import DiagramError, Problem, UsageError
from .locating import bundled
from .outline import Outline
from .results import Result, Trace, load_result
from .results.errors import Interrupted, SimulationError
from .running.simulation import Simulation
from .studies.saved import load_study
from .studies.study import Study, StudyInterrupted

__all__ = [
    "Builder",
    "Diagram",
    "DiagramError",
    "Interrupted",
    "Outline",
    "Problem",
    "Result",
    "Simulation",
    "SimulationError",
    "Study",
    "StudyInterrupted",
    "Trace",
    "UsageError",
    "bundled",
    "file_stamp",
    "load",
    "load_result",
    "load_study",
    "parse_value",
    "quaternion_from_euler",
    "rotation_matrix",
]
