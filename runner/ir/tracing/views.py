"""Traced arrays that share their elements, as NumPy's views do.

Most arrays are never written to, so a view only notes how it was made. At a write, the same steps are taken on real
NumPy arrays of nodes, and NumPy decides what is shared.
"""

from collections.abc import Callable
from typing import Any, Self
from weakref import ref

import numpy as np

from ....common.budget import spend_on_numbers
from .types import REAL, ShapeError, Untraceable


def as_objects(items: list[Any], shape: tuple[int, ...]) -> np.ndarray:
    spend_on_numbers(len(items))
    return np.fromiter(items, dtype=object, count=len(items)).reshape(shape)


class Viewable:
    """Elements, a shape and a type. `items` is never changed in place, so a copy may share the list."""

    __slots__ = ("__weakref__", "_lent", "_memory", "_origin", "_views", "dtype", "items", "shape")
    _views: Any
    """Weak references to its views, or None until it is viewed, written to, or made as a view or an array."""
    _origin: Any
    """For a view, its base and the function that made it."""
    _memory: Any
    """Its elements as a NumPy array, from the first write in its family on."""
    _lent: list[ref]
    """The arrays that `np.asarray` has made of it."""

    def __init__(self, items: list[Any], shape: tuple[int, ...], dtype: np.dtype = REAL) -> None:
        self.items, self.shape, self.dtype, self._views = items, shape, dtype, None

    def objects(self) -> np.ndarray:
        return as_objects(self.items, self.shape)

    @property
    def is_array(self) -> bool:
        """NumPy has both scalars, which never change, and arrays with no axes, such as `np.where` gives."""
        return bool(self.shape) or self._views is not None

    def as_array(self, is_array: bool = True) -> Self:
        if is_array and not self.shape:
            self._join()
        return self

    def made_from(self, base: "Viewable", making: Callable[[np.ndarray], np.ndarray]) -> Self:
        """Note that this is `making(base)`, which may be a view."""
        if base.is_array:
            base._join()
            self._join()
            self._origin = base, making
            base._views.append(ref(self))
        return self

    def _join(self) -> None:
        if self._views is None:
            self._views, self._origin, self._memory, self._lent = [], None, None, []

    def lent(self, array: np.ndarray) -> np.ndarray:
        """A copy that stands where NumPy would share the elements, so that neither side may be written to."""
        self._join()
        array = array.copy()  # so that its own views keep it alive
        array.flags.writeable = False
        self._lent.append(ref(array))
        return array

    def write(self, index: Any, values: Any) -> None:
        """Set some elements, here and in every array that shares them."""
        self._join()
        family = self._family()
        if any(array() is not None for each in family for array in each._lent):
            raise Untraceable("it writes to an array that it has given to np.asarray (leave np.asarray out)")
        for each in family:
            if each._memory is None:
                each._memory = each._origin[1](each._origin[0]._memory) if each._origin else each.objects()
        if isinstance(values, np.ndarray) and not isinstance(self._memory[index], np.ndarray):
            raise ShapeError(f"one element cannot hold an array of the shape {values.shape}")
        self._memory[index] = values
        for each in family:
            each.items = each._memory.ravel().tolist()

    def _family(self) -> "list[Viewable]":
        """The array that this one comes from, and all its living views, each after its own base."""
        root = self
        while root._origin:
            root = root._origin[0]
        family = [root]
        for each in family:
            each._views = [view for view in each._views if view() is not None]
            family += [view for reference in each._views if (view := reference()) is not None]
        return family
