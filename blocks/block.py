"""The block contract: a block is its parameters and its equations. docs/own-blocks.md is the guide."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping
from copy import deepcopy
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveFloat, model_validator

from ..common.suggest import suggestion
from .ports import Port, Signal, declared_inputs, declared_outputs, has_method, main_port, signature

AnyBlock = TypeVar("AnyBlock", bound="Block")

TICK_TOLERANCE = 1e-6
"""A time within this fraction of a step of a tick is on that tick."""


class Sampling(NamedTuple):
    """When a discrete block runs. With no period it follows its main input, or else runs at every step."""

    period: float | None = None
    offset: float = 0.0
    follows_input: bool = True


EVERY_STEP = Sampling(follows_input=False)


class Event(NamedTuple):
    """At the moment `when` turns true, the block's state becomes `state`."""

    when: Signal
    state: Any


class Surroundings(ABC):
    """What a block can learn of the diagram around it, in `Block.connect`."""

    step: float
    stop: float
    solver: str

    @abstractmethod
    def is_connected(self, port: str) -> bool: ...

    @abstractmethod
    def period(self, port: str) -> float | None:
        """The seconds between an input's samples, or None if they are uneven."""

    @abstractmethod
    def upstream(self, port: str, kind: type[AnyBlock]) -> AnyBlock | None:
        """The nearest block of a kind that feeds an input, directly or through `transparent` blocks."""

    @abstractmethod
    def fused_by(self, port: str) -> Mapping[str, float | None]:
        """The blocks that take each sample of an output for a new measurement, each with its own period or None."""

    @abstractmethod
    def note(self, text: str) -> None:
        """Have `seablocks check` point something out."""


class Block(BaseModel):
    """A block's fields are its parameters, and these methods, each optional, are its equations:

    - `output` returns a signal, or a named tuple with a field for each output port.
    - `derivative` returns the rate of change of the state.
    - `update` returns the state after a sample.
    - `constrain` returns the state, corrected after each integration step.
    - `stop` returns true to end the run.
    - `state_events` returns a list of `Event`.
    - `between_ticks` returns what continuous states feel of the output of a discrete block that runs at every step.

    Each takes what it needs by name: `x` (the state), `t`, `dt` (the period), `random`, `u` (the port `in`), and
    any other name for an input port of that name, which is optional if it has a default.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Named sets of parameter values, for a class with a `preset` field. Parameters that are given win."""
    holds_nan: ClassVar[bool] = False
    """Whether NaN in the state means "no measurement" rather than a failed run."""
    has_lasting_events: ClassVar[bool] = False
    """Whether, under `auto`, the state goes on following an event's `state` for as long as its `when` holds."""
    pauses_clock: ClassVar[bool] = False
    """Whether a discrete block's `t` stands still while a disabled subsystem holds its state."""
    least_slopes: ClassVar[tuple[float, ...]] = ()
    """For the state's first arrays, slopes that count as small. `auto` holds to its tolerance of at least these."""
    state_mark: ClassVar[tuple[float, ...]] = ()
    """Ends the list of its state's numbers wherever that is handed out, if `given_state` takes another form too."""
    transparent: ClassVar[bool] = False
    """Whether the output is still the same quantity as the input, as after a hold or a delay."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        name = given.get("preset") if cls.presets and isinstance(given, dict) else None
        if name is None:
            return given
        if not isinstance(name, str) or name not in cls.presets:
            raise ValueError(f"there is no preset '{name}'. {suggestion(str(name), cls.presets)}")
        return {key: value for key, value in cls.presets[name].items() if key in cls.model_fields} | given

    def input_ports(self) -> Mapping[str, Port]:
        """Override where the ports or their sizes depend on parameters; `**inputs` then receives them."""
        return declared_inputs(type(self))

    def output_ports(self) -> Mapping[str, Port]:
        """Override where the ports depend on parameters; `output` then returns a dict."""
        return declared_outputs(type(self))

    def has(self, method: str) -> bool:
        """Whether one of the equations is in use."""
        return has_method(type(self), method)

    def sampling(self) -> Sampling | None:
        """When the block runs, or None if it is not discrete."""
        remembers = self.has("update") or "random" in signature(type(self), "output").supplied
        return Sampling() if remembers and not self.has("derivative") else None

    def is_continuous(self) -> bool:
        """Whether, when not discrete, the output can move between ticks while the inputs stand still."""
        return self.has("derivative") or self.has("state_events") or "t" in signature(type(self), "output").supplied

    def main_input(self) -> str | None:
        """The input whose rate a discrete block with no period takes."""
        return main_port(self.input_ports())

    def output_delay(self) -> float:
        """The seconds by which the output's samples trail the input's, or NaN if that varies."""
        return 0.0

    def connect(self, surroundings: Surroundings) -> Self:
        """The block as it should run here, for one that takes something from its neighbours."""
        return self

    def initial_state(self, *args: Any, **kwargs: Any) -> Any:
        """An array, or a tuple, dict or dataclass of them; each widens as needed. May take `random` and `dt`."""
        return getattr(self, "initial", 0.0)

    def given_state(self, values: Signal, size: int) -> Signal:
        """The `size` numbers of its state, from those of the key `initial_state`. Any other count is refused."""
        return values

    def initial_output(self) -> Signal:
        """What a discrete block puts out before its first sample."""
        return 0.0

    def stop_failure(self) -> str | None:
        """Why the run has failed when `stop` is true, or None if it has merely ended."""
        return None

    def replace(self, **changes: Any) -> Self:
        """A copy with other parameters, unchecked."""
        values = {name: getattr(self, name) for name in type(self).model_fields}
        return self.model_construct(self.model_fields_set, **values | changes)


class Discrete(Block):
    """A block that runs at `offset + k * period` and holds its outputs in between."""

    period: PositiveFloat | None = None
    """Seconds between samples. Left out, the block runs when its main input has a new sample."""
    offset: NonNegativeFloat = 0.0
    """Time of the first sample."""

    def sampling(self) -> Sampling | None:
        return Sampling(self.period, self.offset)


class PythonBlock(Discrete):
    """A discrete block whose `output` and `update` run as ordinary Python, and whose state is any object.

    An output is as wide as its `Port` says, or else as the main input.
    """

    def initial_state(self, *args: Any, **kwargs: Any) -> Any:
        return deepcopy(super().initial_state())  # `update` may change it in place, and the next run needs it too


class Track(NamedTuple):
    """Recorded samples of one signal: times in seconds, in order, and a value or a row for each."""

    times: np.ndarray
    values: np.ndarray


class Playback(Block, ABC):
    """A source that replays recordings, each output at its own times."""

    @abstractmethod
    def tracks(self) -> Mapping[str, Track]:
        """The recording for each output port."""

    def first_moment(self) -> Hashable | None:
        """When the recording begins, if its times are absolute."""
        return None

    def on_shared_clock(self, first_moments: Collection[Any]) -> Self:
        """The block with its times counted from the earliest of the diagram's recordings."""
        return self

    def is_continuous(self) -> bool:
        """Whether to interpolate between samples rather than hold them."""
        return False
