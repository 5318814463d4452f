"""Load diagrams and run them."""

from .diagram import Diagram, bundled, load
from .errors import DiagramError, Interrupted, Problem, SimulationError
from .outline import Outline
from .results import Result, Trace, load_result
from .running.simulation import Simulation
from .studies.study import Study, StudyInterrupted, load_study

__all__ = [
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
    "bundled",
    "load",
    "load_result",
    "load_study",
]
