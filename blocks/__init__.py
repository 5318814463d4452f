"""The block contract and the library of blocks."""

from .block import EVERY_STEP, Block, Discrete, Event, Playback, PythonBlock, Sampling, Surroundings, Track
from .formula import Formula
from .maths import linear, lookup, multiply_add, wrap_angle
from .parameters import Limit, Matrix, NonNegative, Numbers, Positive, Values, Vector, Vector3
from .ports import Port, Signal
from .streams import Random, Stream

__all__ = [
    "EVERY_STEP",
    "Block",
    "Discrete",
    "Event",
    "Formula",
    "Limit",
    "Matrix",
    "NonNegative",
    "Numbers",
    "Playback",
    "Port",
    "Positive",
    "PythonBlock",
    "Random",
    "Sampling",
    "Signal",
    "Stream",
    "Surroundings",
    "Track",
    "Values",
    "Vector",
    "Vector3",
    "linear",
    "lookup",
    "multiply_add",
    "wrap_angle",
]
