"""What a block can ask of an input's past, and of chance."""

from abc import ABC, abstractmethod
from typing import Any


class Stream(ABC):
    """An input together with its history. Annotate an argument with `Stream` to receive one."""

    value: Any
    """The latest value."""

    @property
    @abstractmethod
    def is_new(self) -> Any:
        """Whether the input has had a sample since this block last ran."""

    @property
    @abstractmethod
    def period(self) -> float | None:
        """The seconds between the input's samples, or None if they are uneven."""

    @abstractmethod
    def window(self, count: int) -> Any:
        """The last `count` samples at the input's own rate, a row each, oldest first; NaN where there is none yet."""

    @abstractmethod
    def delayed(self, seconds: Any, initial: Any = 0.0, longest: float | None = None) -> Any:
        """The value `seconds` ago, and `initial` until then.

        A continuous input is interpolated. `seconds` may be a signal if `longest` bounds it; it is then kept between
        one step and `longest`.
        """


class Random(ABC):
    """A block's source of noise, received through an argument named `random`.

    Draws are fresh at each sample. Within a sample, one `name` gives the same numbers in every method, and different
    names give independent ones. In `initial_state` they are drawn once a run.
    """

    @abstractmethod
    def normal(self, name: str, size: int | None = None) -> Any:
        """Gaussian numbers with mean 0 and standard deviation 1."""

    @abstractmethod
    def uniform(self, name: str, size: int | None = None) -> Any:
        """Numbers spread evenly between 0 and 1."""
