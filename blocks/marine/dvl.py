"""The Doppler velocity log, and the geometry of its beams."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from ..block import Discrete, Surroundings
from ..maths import cross
from ..parameters import NonNegative, Numbers, Probability, Vector, Vector3
from ..ports import Port, Signal
from ..quantities import BodyVelocity, Level, Position, Quaternion, Rates
from ..rotations import quaternion_from_euler, rotation_matrix
from ..streams import Random
from .seabed import Seabed

_ROUNDING = 1e-9
"""Seconds. A ping at the very edge of an outage falls on the same side however its time is rounded."""
_FEWEST_FOR_LOCK = 3
_HIGHEST_ALTITUDE = 1e4
"""In m, for an instrument with no limit of its own."""

INSTRUMENTS = {
    "snapir": {
        "tilt": np.radians(20),
        "azimuths": np.radians([45, 135, 225, 315]),
        "bias": 0.001,
        "noise": 0.15,
        "period": 1.0,
    },
    "navigator": {
        "tilt": np.radians(30),
        "azimuths": np.radians([315, 135, 45, 225]),
        "bias": 0.001,
        "scale_factor": 0.002,
        "noise": 0.003,
        "period": 0.2,
        "min_altitude": 0.7,
        "max_altitude": 90.0,
    },
    "a50": {
        "tilt": np.radians(22.5),
        "azimuths": np.radians([135, 225, 315, 45]),
        "scale_factor": 0.0101,
        "noise": 0.004,
        "period": 0.2,
        "min_altitude": 0.05,
        "max_altitude": 50.0,
    },
}


class BeamGeometry(Discrete):
    """Base of the blocks that know where a DVL's beams point."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = INSTRUMENTS
    preset: str | None = None
    """A known instrument, whose values fill the parameters that are left out."""
    tilt: float = Field(np.radians(20), gt=0, lt=np.pi / 2)
    """Angle of each beam from the vertical, in radians."""
    azimuths: Annotated[Any, Numbers(dimensions=(1,))] = np.radians([45, 135, 225, 315])
    """Direction of each beam, from forward towards the right, in radians."""
    mounting: Vector3 = np.zeros(3)
    """Roll, pitch and yaw of the instrument in the body frame. `tilt` and `azimuths` are in its own frame."""

    @property
    def directions(self) -> Signal:
        """A unit row for each beam, in the body frame."""
        outward, downward = np.sin(self.tilt), np.cos(self.tilt) * np.ones(len(self.azimuths))
        own = np.stack([np.cos(self.azimuths) * outward, np.sin(self.azimuths) * outward, downward], axis=1)
        return own @ rotation_matrix(quaternion_from_euler(self.mounting)).T if np.any(self.mounting != 0) else own


class DVL(BeamGeometry):
    """beams = H (velocity + rates x position) (1 + scale_factor) + bias + noise. A lost beam reads NaN.

    If a `Seabed` feeds `altitude`, each beam runs to that seabed from the vehicle's `position` and `quaternion`, and is
    lost by its own range. Above `surface`, all are lost.
    """

    period: PositiveFloat | None = 1.0
    """Seconds between pings."""
    bias: Vector = 0.0
    """In m/s, for all beams or for each."""
    scale_factor: Vector = 0.0
    """Relative error, for all beams or for each."""
    noise: NonNegative = 0.0
    """Standard deviation of a beam, in m/s."""
    position: Vector3 = np.zeros(3)
    """Where the instrument sits, in the body frame."""
    dropout: Probability = 0.0
    """Chance that a beam is lost, for each beam and ping."""
    outliers: Probability = 0.0
    """Chance that a beam is wild, for each beam and ping."""
    outlier_size: NonNegativeFloat = 1.0
    """Standard deviation of what is added to a wild beam, in m/s."""
    outages: list[tuple[float, float]] = Field(default_factory=list)
    """Pairs of times [from, until) in which every beam is lost."""
    outage_chance: Probability = 0.0
    """Chance that a ping with lock is the first of an outage."""
    outage_duration: PositiveFloat = 5.0
    """Seconds that such an outage lasts."""
    min_altitude: NonNegativeFloat = 0.0
    """Beams are lost below this altitude, in m. Over a Seabed, each where its range times cos(tilt) is."""
    max_altitude: PositiveFloat | None = None
    """Beams are lost above this altitude, in m."""
    ranging: bool = False
    """Add the outputs `ranges`, `altitude` (their mean times cos(tilt)) and `locked` (three beams or more)."""
    range_noise: NonNegativeFloat = 0.0
    """Standard deviation of a range, in m."""
    _seabed: Seabed | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if any(start >= end for start, end in self.outages):
            raise ValueError("each of the outages must end after it starts")
        if self.max_altitude is not None and self.max_altitude <= self.min_altitude:
            raise ValueError("max_altitude must be above min_altitude")
        for name in ("bias", "scale_factor", "noise"):
            if np.size(getattr(self, name)) not in (1, len(self.azimuths)):
                raise ValueError(f"{name} must be one number, or one for each of the {len(self.azimuths)} beams")
        return self

    def output_ports(self) -> Mapping[str, Port]:
        ranging = {"ranges": Port(unit="m"), "altitude": Port(unit="m"), "locked": Port()}
        return {"beams": Port(unit="m/s"), **(ranging if self.ranging else {})}

    def connect(self, surroundings: Surroundings) -> Self:
        seabed = surroundings.upstream("altitude", Seabed) if surroundings.is_connected("altitude") else None
        if seabed is None and self.ranging:
            raise ValueError("ranging needs a Seabed. Add a wire such as `seabed -> dvl`")
        needs_pose = seabed is not None or surroundings.is_connected("surface")
        if needs_pose and not all(map(surroundings.is_connected, ("position", "quaternion"))):
            raise ValueError("it needs the inputs position and quaternion too. Add a wire such as `rov -> dvl`")
        block = self.replace()
        block._seabed = seabed
        return block

    def has(self, method: str) -> bool:
        return bool(self.outage_chance > 0) if method == "update" else super().has(method)

    def initial_output(self) -> Signal:
        return np.nan

    def given_state(self, values: Signal, size: int) -> Signal:
        """An outage that ends later than any could from t = 0 was timed by the clock of another run."""
        return np.where(values > self.outage_duration, 0.0, values)

    def update(self, x: Signal, t: Signal, random: Random) -> Signal:
        """The time at which the latest random outage ends."""
        begins = (t >= x) & (random.uniform("outage") < self.outage_chance)
        return np.where(begins, t + self.outage_duration - _ROUNDING, x)

    def _losses(self, x: Signal, t: Signal, random: Random) -> Iterator[Signal]:
        """Each reason that there may be for a beam to read NaN, wherever the instrument is."""
        for start, end in self.outages:
            yield (t >= start - _ROUNDING) & (t < end - _ROUNDING)
        if self.outage_chance > 0:
            yield t < self.update(x, t, random)
        if self.dropout > 0:
            yield random.uniform("dropout", len(self.azimuths)) < self.dropout

    def _ranges(self, place: Signal, quaternion: Signal) -> Signal:
        assert self._seabed is not None
        highest = _HIGHEST_ALTITUDE if self.max_altitude is None else self.max_altitude
        return self._seabed.ranges(place, self.directions @ rotation_matrix(quaternion).T, highest / np.cos(self.tilt))

    def _report_ranges(self, ranges: Signal) -> dict[str, Signal]:
        found = np.sum(np.where(np.isnan(ranges), 0.0, 1.0))
        locked = found >= _FEWEST_FOR_LOCK
        altitude = np.nansum(ranges) / np.where(locked, found, np.nan) * np.cos(self.tilt)
        return {"ranges": ranges, "altitude": altitude, "locked": locked}

    def output(
        self,
        x: Signal,
        t: Signal,
        random: Random,
        velocity: BodyVelocity,
        rates: Rates = None,
        altitude: Level = None,
        position: Position = None,
        quaternion: Quaternion = None,
        surface: Level = None,
    ) -> dict[str, Signal]:
        if rates is not None:
            velocity = velocity - cross(self.position, rates)
        count = len(self.azimuths)
        noise = self.noise * random.normal("noise", count)
        beams = (self.directions @ velocity) * (1 + self.scale_factor) + self.bias + noise
        if self.outliers > 0:
            is_wild = random.uniform("outliers", count) < self.outliers
            beams = beams + np.where(is_wild, self.outlier_size * random.normal("outliers", count), 0.0)
        losses, ranges = list(self._losses(x, t, random)), np.nan
        if self._seabed is not None or surface is not None:
            place = position + rotation_matrix(quaternion) @ self.position
            if surface is not None:
                losses.append(~(place[2] > surface))
            if self._seabed is not None:
                ranges = self._ranges(place, quaternion)
                losses.append(~(ranges * np.cos(self.tilt) >= self.min_altitude))
        if self._seabed is None and altitude is not None:
            highest = np.inf if self.max_altitude is None else self.max_altitude
            losses.append(~((altitude >= self.min_altitude) & (altitude <= highest)))
        for is_lost in losses:
            beams = np.where(is_lost, np.nan, beams)
        if not self.ranging:
            return {"beams": beams}
        ranges = np.where(np.isnan(beams), np.nan, ranges + self.range_noise * random.normal("ranges", count))
        return {"beams": beams, **self._report_ranges(ranges)}


class BeamReader(BeamGeometry):
    """Base of the blocks that take `beams`, and with them the geometry of the DVL that feeds them."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        name: {"tilt": values["tilt"], "azimuths": values["azimuths"]} for name, values in INSTRUMENTS.items()
    }

    def input_ports(self) -> Mapping[str, Port]:
        return {**super().input_ports(), "beams": Port(len(self.azimuths), "m/s")}

    def connect(self, surroundings: Surroundings) -> Self:
        given = [name for name in ("tilt", "azimuths", "mounting") if name in self.model_fields_set]
        dvl = surroundings.upstream("beams", DVL)
        if dvl is None:
            if not {"tilt", "azimuths"} <= self.model_fields_set:
                surroundings.note(
                    f"no DVL feeds it, so it takes the beams to have {describe_geometry(self)}; "
                    "if the log's differ, give preset, or tilt and azimuths"
                )
            return self
        for name in given:
            own, fed = getattr(self, name), getattr(dvl, name)
            if np.shape(own) != np.shape(fed) or np.any(np.abs(np.sin((own - fed) / 2)) > 1e-6):
                raise ValueError(
                    f"its {name} does not match the DVL that feeds it, which has {describe_geometry(dvl)}. "
                    "Leave preset, tilt, azimuths and mounting out, and it takes the DVL's"
                )
        return self.replace(tilt=dvl.tilt, azimuths=dvl.azimuths, mounting=dvl.mounting)


def describe_geometry(block: BeamGeometry) -> str:
    tilt, azimuths, mounting = (
        ", ".join(f"{float(angle):g}" for angle in np.degrees(np.ravel(angles)))
        for angles in (block.tilt, block.azimuths, block.mounting)
    )
    mounted = f", mounted at {mounting} deg" if np.any(block.mounting != 0) else ""
    return f"tilt {tilt} deg and azimuths {azimuths} deg{mounted}"
