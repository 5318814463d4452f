"""How many of a study's runs share one call of the kernel."""

from ..model.model import Model
from .llvm.native import register_lanes

_MOST_STATES_TWICE = 8
"""Two registers side by side hide each other's latency, as long as few values have to spill to the stack."""


def lanes_for(model: Model, runs: int) -> int:
    """A power of two that fills the processor's vector registers, unless there are too few runs."""
    lanes, states = register_lanes(), sum(len(each.state) for each in model.widths.equations.values())
    if model.overrides.index and runs < lanes:  # the copies fill them better
        return 1
    if lanes == 8 and states <= _MOST_STATES_TWICE:  # AVX-512 also has twice as many registers
        lanes = 16
    return min(lanes, 1 << (runs - 1).bit_length())
