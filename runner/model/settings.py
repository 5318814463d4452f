"""A diagram's `time` and `seed`."""

from dataclasses import dataclass
from math import inf, isfinite
from numbers import Integral
from typing import Any

from ...common.suggest import suggestion
from ..document.documents import SOLVER_NAMES, TIME_KEYS, Document, unknown_keys
from ..errors import DiagramError, Place, Problem, mistake
from .clocks import to_ticks
from .reading.flatten import Flattener
from .reading.scopes import Binding

MOST_SEED = 2**52 - 1
TIGHTEST_TOLERANCE, LOOSEST_TOLERANCE = 1e-13, 0.01


@dataclass(frozen=True)
class Time:
    step: float
    last: float = 0
    """The last tick: a whole number, or infinity."""
    solver: str = "auto"
    record_every: int = 1
    """In ticks."""
    tolerance: float = 1e-6
    """Of the solver `auto`: the error of a step, relative to each state's size."""

    @property
    def stop(self) -> float:
        return self.last * self.step


def check_seed(seed: Any, place: Place, what: str = "seed") -> int:
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) <= MOST_SEED:
        raise mistake(place, f"the {what} must be a whole number from 0 to 2^52 - 1, not {seed!r}")
    return int(seed)


def read_time(document: Document, reader: Flattener) -> Time | None:
    """The time settings, with any mistakes added to the reader's. None if even the step is unusable."""
    scope, place = reader.scopes[""], document.place("time")
    section = Binding(document.section("time"), scope, place)
    overridden, elements = reader.overridden("time", scope, place)
    if "time" in document.section("blocks"):  # the others are that block's
        overridden, elements = {key: overridden[key] for key in TIME_KEYS if key in overridden}, {}
    given = {key: section.item(key) for key in section.raw} | overridden
    reader.problems += [
        Problem(place, f"there is no element time.{key}{list(index)} to set") for key, index in elements
    ]
    reader.problems += [
        p
        for keys in (section.raw, given.keys() - section.raw.keys())
        for p in unknown_keys(keys, TIME_KEYS, place, "time")
    ]
    values: dict[str, Any] = {}

    def seconds(key: str) -> float:
        if key not in given:
            is_part = "inputs" in document.tree or "outputs" in document.tree
            fix = "A subsystem is run from a diagram that uses it as a block's type." if is_part else ""
            raise mistake(place, "the diagram needs `time: {step: ..., stop: ...}`, in seconds", fix)
        value = reader.overrides.settled(given[key].number())
        if not isinstance(value, float) or not (value >= 0 if key == "stop" else 1e-100 < value < 1e100):
            raise ValueError(f"time.{key} must be a positive number of seconds")
        return value

    def setting(key: str) -> Any:
        if key == "solver":
            name = given[key].followed(bare_names=True).text().lower() if key in given else "auto"
            if name not in SOLVER_NAMES:
                raise ValueError(f"there is no solver '{name}'. {suggestion(name, SOLVER_NAMES)}")
            return name
        if key == "tolerance":
            value = reader.overrides.settled(given[key].number()) if key in given else Time.tolerance
            if not isinstance(value, float) or not TIGHTEST_TOLERANCE <= value <= LOOSEST_TOLERANCE:
                raise ValueError(f"time.tolerance must be from {TIGHTEST_TOLERANCE:g} to {LOOSEST_TOLERANCE:g}")
            return value
        if key == "record_every" and key not in given:
            return 1
        value = seconds(key)
        if key == "step" or "step" not in values:
            return value
        return to_ticks(value, values["step"], f"time.{key}", int(key != "stop")) if isfinite(value) else inf

    for key in TIME_KEYS:
        try:
            values["last" if key == "stop" else key] = setting(key)
        except DiagramError as error:
            reader.problems += error.problems
        except ValueError as error:
            reader.problems.append(Problem(given[key].place, str(error)))
    return Time(**values) if "step" in values else None
