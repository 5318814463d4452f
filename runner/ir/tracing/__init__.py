"""Turns NumPy code into a graph of scalar operations, by running it on stand-ins for arrays."""

from . import functions as functions  # registers the NumPy functions that traced arrays take
from .arrays import Traced, as_traced, assume_answer, elements, traced
from .types import Untraceable

__all__ = ["Traced", "Untraceable", "as_traced", "assume_answer", "elements", "traced"]
