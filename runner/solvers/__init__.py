"""Ways from one tick to the next, written in traced NumPy over a `System`."""

from ..model.system import System
from .auto import auto_advance
from .fixed import fixed_advance
from .handover import Advance


def advance_of(system: System, substeps: int) -> Advance:
    return (auto_advance if system.model.time.solver == "auto" else fixed_advance)(system, substeps)
