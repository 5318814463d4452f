"""Turns NumPy code into a graph of scalar operations, by running it on stand-ins for arrays."""

from . import functions as functions  # registers the NumPy functions that traced arrays take
from .arrays import Traced, Untraceable, elements, traced

__all__ = ["Traced", "Untraceable", "elements", "traced"]
