"""What the scope shows, and its form in a file."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal, NamedTuple

from ...blocks.marine.bathymetry import Grid
from ..document.documents import unknown_keys
from ..document.yaml_tree import place_of
from ..errors import Place, Problem, gathering, mistake

SLOWEST = 0.1
MOST_PLOTS = 12


class Vehicle(NamedTuple):
    """The signals of the 3-D view. All but the position may be left empty."""

    position: str
    attitude: str = ""
    reference: str = ""
    current: str = ""


class Scenery(NamedTuple):
    """What the 3-D view shows around the vehicle. The first four are signals, each empty if there is none."""

    surface: str = ""
    seabed: str = ""
    """The depth of the seabed beneath the vehicle."""
    slope: str = ""
    tether: str = ""
    hull: Literal["ROV", "AUV"] = "ROV"
    grid: Grid | None = None
    """The whole seabed, where that is not a plane."""


class Slider(NamedTuple):
    low: float
    high: float
    step: float = 0.0
    """Zero for about a thousandth of the range."""


@dataclass
class ScopeLayout:
    plots: list[list[str]] = field(default_factory=list)
    track: list[tuple[str, str]] = field(default_factory=list)
    """Pairs of x and y."""
    vehicle: Vehicle | None = None
    sliders: dict[str, Slider] = field(default_factory=dict)
    choices: dict[str, list[Any]] = field(default_factory=dict)
    speed: float = 1.0
    """In simulated seconds a second."""
    values: dict[str, Any] = field(default_factory=dict)
    """The value of each parameter that can be tuned."""
    problems: list[Problem] = field(default_factory=list)
    """The section's mistakes. The entries that have them are left out."""
    scenery: Scenery = field(default=Scenery(), compare=False)


_VEHICLE_WIDTHS = {"position": (3,), "attitude": (3, 4), "reference": (3,), "current": (3,)}


@dataclass
class SectionReader:
    """Both functions raise `DiagramError` for a name that they do not know."""

    find_signal: Callable[[Any, Place], tuple[str, int]]
    """Gives the usual name and the width."""
    check_slider: Callable[[str, Place], object]
    parameters: Collection[str] = ()
    problems: list[Problem] = field(default_factory=list)

    def read(self, section: dict[str, Any], outer: Place) -> dict[str, Any]:
        """The fields of a layout that the section sets."""
        readers = {
            "plots": self._plots,
            "track": self._track,
            "vehicle": self._vehicle,
            "sliders": self._sliders,
            "choices": self._choices,
            "speed": self._speed,
        }
        self.problems += unknown_keys(section, [*readers, "positions"], outer, "scope")  # the picture reads those
        fields = {}
        for key in readers.keys() & section.keys():
            with gathering(self.problems):
                fields[key] = readers[key](section[key], place_of(section, key, outer))
        return fields

    def _signal(self, text: Any, place: Place, widths: tuple[int, ...] = ()) -> str:
        name, width = self.find_signal(text, place)
        if widths and width not in widths:
            cause = f"{name} has a width of {width}, and here it must be {' or '.join(map(str, widths))}"
            raise mistake(place, cause, 'Pick elements with an index or a slice, as in "name[0]" or "name[0:3]".')
        return name

    def _plots(self, plots: Any, outer: Place) -> list[list[str]]:
        if not isinstance(plots, list) or len(plots) > MOST_PLOTS:
            raise mistake(outer, f"scope.plots must be a list of up to {MOST_PLOTS} plots, each a list of signals")
        found: list[list[str]] = []
        for index, plot in enumerate(plots):
            found.append([])
            for number, text in enumerate(plot if isinstance(plot, list) else [plot]):
                with gathering(self.problems):
                    found[-1].append(self._signal(text, place_of(plot, number, place_of(plots, index, outer))))
        return list(filter(None, found))

    def _track(self, pairs: Any, outer: Place) -> list[tuple[str, str]]:
        if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            raise mistake(outer, "scope.track must be a list of pairs of signals", "Write it as [[x, y]].")
        found = []
        for index, pair in enumerate(pairs):
            with gathering(self.problems):
                found.append(tuple(self._signal(text, place_of(pairs, index, outer), (1,)) for text in pair))
        return found

    def _vehicle(self, signals: Any, outer: Place) -> Vehicle | None:
        if signals is False:
            return None
        if not isinstance(signals, dict) or "position" not in signals:
            fix = "Write it as {position: rov.position, attitude: rov.attitude}, or as false for no 3-D view."
            raise mistake(outer, "scope.vehicle needs a position", fix)
        self.problems += unknown_keys(signals, _VEHICLE_WIDTHS, outer, "scope.vehicle")
        found = {}
        for key in _VEHICLE_WIDTHS.keys() & signals.keys():
            with gathering(self.problems):
                found[key] = self._signal(signals[key], place_of(signals, key, outer), _VEHICLE_WIDTHS[key])
        return Vehicle(**found) if "position" in found else None

    def _sliders(self, sliders: Any, outer: Place) -> dict[str, Slider]:
        if not isinstance(sliders, dict):
            raise mistake(outer, "scope.sliders must map parameters to ranges", "Write it as {kp: [0, 1000]}.")
        found = {}
        for name, numbers in sliders.items():
            place = place_of(sliders, name, outer)
            with gathering(self.problems):
                self.check_slider(name, place)
                is_listed = isinstance(numbers, list) and len(numbers) in (2, 3) and all(map(_is_number, numbers))
                slider = Slider(*map(float, numbers)) if is_listed else Slider(0, 0)
                if not (1e-100 < slider.high - slider.low < 1e100 and 0 <= slider.step <= slider.high - slider.low):
                    raise mistake(place, f"the slider of {name} must be [lowest, highest] or [lowest, highest, step]")
                found[name] = slider
        return found

    def _choices(self, choices: Any, outer: Place) -> dict[str, list[Any]]:
        if not isinstance(choices, dict) or not all(isinstance(each, list) for each in choices.values()):
            fix = "Write it as {controller: [PID, AFC]}."
            raise mistake(outer, "scope.choices must map parameters to lists of values", fix)
        self.problems += unknown_keys(choices, self.parameters, outer, "`parameters`")
        return {name: list(values) for name, values in choices.items() if name in self.parameters}

    def _speed(self, speed: Any, place: Place) -> float:
        if speed == "unlimited":
            return inf
        if not _is_number(speed) or not speed >= SLOWEST:
            raise mistake(place, f"scope.speed must be `unlimited`, or a number from {SLOWEST} up (1 is real time)")
        return float(speed)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
