"""Load diagrams and run them."""

from .diagram import Diagram, bundled, load
from .errors import DiagramError, Interrupted, Problem, SimulationError
from .outline import Outline
from .results import Result, Trace, load_result
from .running.simulation import Simulation

__all__ = [
    "Diagram",
    "DiagramError",
    "Interrupted",
    "Outline",
    "Problem",
    "Result",
    "Simulation",
    "SimulationError",
    "Trace",
    "bundled",
    "load",
    "load_result",
]
