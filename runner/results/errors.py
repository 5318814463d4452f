"""Runs that end early, with what they recorded."""

from ..errors import DiagramError
from .result import Result


class SimulationError(DiagramError):
    """A run failed part way. `result` holds what was recorded."""

    result: Result


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `result` holds what was recorded."""

    result: Result
