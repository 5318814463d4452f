"""The layout of a diagram or a result: what its `scope` section says, and sensible choices for the rest."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...blocks.marine.auv import AUV
from ...blocks.marine.seabed import Seabed
from ...blocks.quantities import WORLD_AXES
from ..codegen.recording import describe
from ..diagram import Diagram
from ..document.yaml_tree import parse
from ..errors import DiagramError, Place, UsageError, mistake
from ..model.reading.copies import Junction
from ..model.reading.instances import Tap
from ..results import Result
from .entries import entry_values
from .layout import Scenery, ScopeLayout, SectionReader, Slider, Vehicle

_FIRST_PLOTS = 4
_COMPARED_INPUTS = (("setpoint", "measurement"), ("truth", "estimate"))
_WIDEST_COMPARED = 4
_SPEEDS = (1, 2, 5, 10, 20, 50, 100)
_SECONDS_TO_WATCH = 15


def diagram_layout(diagram: Diagram) -> ScopeLayout:
    names, model = _Names(diagram), diagram.model
    reader = SectionReader(names.signal, names.number, diagram.parameters)
    given = reader.read(diagram.scope, model.document.place("scope"))
    vehicle = given.get("vehicle", names.vehicle())
    stop, values = diagram.time.stop, {}
    for name, value in diagram.parameters.items():  # a mapping is tuned entry by entry, unless it has a menu
        is_split = isinstance(value, dict) and name not in given.get("choices", ())
        values |= (entry_values(diagram, name) if is_split else {}) or {name: value}
    chosen = {
        "plots": names.plots(),
        "vehicle": vehicle,
        "track": _track_of(vehicle),
        "sliders": {name: slider_around(value) for name, value in values.items() if _can_slide(value)},
        "speed": next((each for each in _SPEEDS if stop <= each * _SECONDS_TO_WATCH or math.isinf(stop)), math.inf),
    } | given
    values |= {name: names.number(name, Place(diagram.file)) for name in given.get("sliders", ())}
    return ScopeLayout(**chosen, values=values, problems=reader.problems, scenery=names.scenery(vehicle))


def result_layout(result: Result) -> ScopeLayout:
    """As much of its diagram's `scope` section as was recorded, with other signals in place of the rest."""

    def signal(text: Any, place: Place) -> tuple[str, int]:
        if not isinstance(text, str) or text not in result:
            raise mistake(place, "it was not recorded")
        return text, result[text].width or 1

    file, reader, given = Path(result.provenance.diagram), SectionReader(signal, lambda *_: None), {}
    tree: Any = None
    with suppress(DiagramError):
        tree = parse(result.provenance.sources.get(file.name, ""), file, [])
        if isinstance(tree, dict) and isinstance(tree.get("scope"), dict):
            given = reader.read({k: v for k, v in tree["scope"].items() if k != "choices"}, Place(file))
    vehicle = given.get("vehicle") or _vehicle_among(result, lambda name: result[name].components)
    plots = given.get("plots", [])
    if not plots or reader.problems:
        shown = {name.partition("[")[0] for plot in plots for name in plot}
        plots += [[name] for name in result if name not in shown][: max(_FIRST_PLOTS - len(plots), 0)]
    scenery = _scenery_among(result)._replace(hull="AUV" if _declared_type(tree, vehicle) == "AUV" else "ROV")
    return ScopeLayout(plots, given.get("track") or _track_of(vehicle), vehicle, scenery=scenery)


def _scenery_among(names: Collection[str]) -> Scenery:
    """By the names of the ports of Waves, Seabed and Tether."""

    def first(port: str, beside: str) -> str:
        blocks = (name.removesuffix(port) for name in names if name.endswith(f".{port}"))
        return next((block + port for block in blocks if block + beside in names), "")

    return Scenery(
        first("surface", "surface"), first("depth", "slope"), first("slope", "depth"), first("nodes", "nodes")
    )


def _declared_type(tree: Any, vehicle: Vehicle | None) -> Any:
    """The type that a diagram's text gives to the block of a vehicle."""
    for key in ("blocks", vehicle and vehicle.position.rpartition(".")[0], "type"):
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def _vehicle_among(names: Collection[str], components: Callable[[str], tuple[str, ...]]) -> Vehicle | None:
    """The first block with a position in the world, preferring one with an attitude too."""
    found = []
    for name in names:
        block, _, port = name.rpartition(".")
        if port == "position" and components(name) == WORLD_AXES:
            turns = [each for each in (f"{block}.quaternion", f"{block}.attitude") if each in names]
            found.append(Vehicle(name, *turns[:1]))
    # An estimator has a position and an attitude too, but feels no force.
    feels = {each: each.position.removesuffix("position") + "specific_force" in names for each in found}
    return max(found, key=lambda each: (feels[each], bool(each.attitude)), default=None)


def _track_of(vehicle: Vehicle | None) -> list[tuple[str, str]]:
    """A map, with north up."""
    paths = (vehicle.position, vehicle.reference) if vehicle else ()
    return [(f"{path}[1]", f"{path}[0]") for path in paths if path and "[" not in path]


def _can_slide(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e99


def slider_around(value: float) -> Slider:
    """From zero to a round number that is at least twice the value."""
    if abs(value) < 1e-99:
        return Slider(-1.0, 1.0)
    power = math.floor(math.log10(2 * abs(value)))
    end = next(end for digit in (1, 2, 5, 10) if (end := float(f"{digit}e{power}")) >= 2 * abs(value))
    return Slider(0.0, end) if value > 0 else Slider(-end, 0.0)


class _Names:
    """The signals and parameters of a diagram, as the scope names them."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram, self.model = diagram, diagram.model
        seen = [each for each in self.model.instances if not each.copy and not isinstance(each.block, Junction)]
        self.blocks = sorted(seen, key=lambda each: each.path.count("."))

    def signal(self, text: Any, place: Place) -> tuple[str, int]:
        ((name, tap),) = self.model.find(text, place).items()
        is_output = name.partition("[")[0] in self.model.signals
        return name if is_output else self.model.name_of(tap), self.model.widths.signal(tap).size

    def number(self, name: str, place: Place) -> float:
        """The value of a parameter that is to have a slider."""
        overrides = self.diagram.overrides(None)
        try:
            value = np.asarray(self.diagram.planner.plan(overrides).parameter(name, overrides))
        except UsageError as error:
            raise mistake(place, str(error)) from None
        if value.size != 1 or value.dtype.kind not in "if":
            cause = f"{name} is not a single number, so it cannot have a slider"
            raise mistake(place, cause, "Of a vector, name one element.")
        return float(value.item())

    def vehicle(self) -> Vehicle | None:
        signals = self.model.signals
        vehicle = _vehicle_among(signals, lambda name: describe(self.model, signals[name]).components)
        if vehicle is None:
            return None
        position = signals[vehicle.position]
        followers = [each.sources for each in self.blocks if each.sources.get("measurement") == position]
        wired = {
            "reference": followers and followers[0].get("setpoint"),
            "current": position.instance.sources.get("current"),
        }
        return vehicle._replace(
            **{
                key: self.model.name_of(tap)
                for key, tap in wired.items()
                if tap and self.model.widths.signal(tap).size == 3
            }
        )

    def scenery(self, vehicle: Vehicle | None) -> Scenery:
        """From the vehicle's own block, and those that its position feeds."""
        if vehicle is None or (position := self.model.signals.get(vehicle.position)) is None:
            return Scenery()
        around = [each for each in self.blocks if each.sources.get("position") == position]
        found = _scenery_among([self.model.name_of(Tap(each, port)) for each in around for port in each.outputs])
        surface = position.instance.sources.get("surface")
        return found._replace(
            surface=self.model.name_of(surface) if surface else found.surface,
            hull="AUV" if isinstance(position.instance.block, AUV) else "ROV",
            grid=next((each.block.grid for each in around if isinstance(each.block, Seabed)), None),
        )

    def plots(self) -> list[list[str]]:
        """What controllers and metrics compare, then what is recorded, what controllers command, and the report."""
        compared, commands = [], []
        for block in self.blocks:
            for ports in _COMPARED_INPUTS:
                taps = [block.sources[port] for port in ports if port in block.sources]
                if len(taps) == 2 and all(self.model.widths.signal(tap).size <= _WIDEST_COMPARED for tap in taps):
                    compared.append([*map(self.model.name_of, taps)])
                    commands += (
                        [[self.model.name_of(Tap(block, "out"))]]
                        if ports[0] == "setpoint" and "out" in block.outputs
                        else []
                    )
        document = self.model.document
        recorded = [
            [self.signal(name, document.place("record"))[0]] for name in [*self.model.record][: 4 * _FIRST_PLOTS]
        ]
        reported = [[self.model.name_of(tap)] for tap in self.model.report.values()]
        plots: list[list[str]] = []
        others = recorded + commands if "record" in document.tree else commands + reported + recorded
        for plot in compared[:2] + others:
            if len(plots) < _FIRST_PLOTS and not any(set(plot) <= set(each) for each in plots):
                plots.append(plot)
        return plots or [[name] for name in [*self.model.signals][:_FIRST_PLOTS]]
