"""The Doppler velocity log, and the geometry of its beams."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from ..block import Discrete, Surroundings
from ..maths import cross
from ..parameters import NonNegative, Numbers, Probability, Vector, Vector3
from ..ports import Port, Signal
from ..quantities import BodyVelocity, Rates
from ..rotations import quaternion_from_euler, rotation_matrix
from ..streams import Random

_ROUNDING = 1e-9
"""Seconds. A ping at the very edge of an outage falls on the same side however its time is rounded."""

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


class Beams(NamedTuple):
    beams: Annotated[Signal, Port(unit="m/s")]


class DVL(BeamGeometry):
    """beams = H (velocity + rates x position) (1 + scale_factor) + bias + noise. A lost beam reads NaN."""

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
    """Every beam is lost while the input `altitude` is below this, in m."""
    max_altitude: PositiveFloat | None = None
    """Every beam is lost while the input `altitude` is above this, in m."""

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

    def has(self, method: str) -> bool:
        return bool(self.outage_chance > 0) if method == "update" else super().has(method)

    def initial_output(self) -> Signal:
        return np.nan

    def update(self, x: Signal, t: Signal, random: Random) -> Signal:
        """The time at which the latest random outage ends."""
        begins = (t >= x) & (random.uniform("outage") < self.outage_chance)
        return np.where(begins, t + self.outage_duration - _ROUNDING, x)

    def _losses(self, x: Signal, t: Signal, random: Random, altitude: Signal) -> Iterator[Signal]:
        """Each reason that there may be for a beam to read NaN."""
        for start, end in self.outages:
            yield (t >= start - _ROUNDING) & (t < end - _ROUNDING)
        if self.outage_chance > 0:
            yield t < self.update(x, t, random)
        if self.dropout > 0:
            yield random.uniform("dropout", len(self.azimuths)) < self.dropout
        if altitude is not None:
            highest = np.inf if self.max_altitude is None else self.max_altitude
            yield ~((altitude >= self.min_altitude) & (altitude <= highest))

    def output(
        self,
        x: Signal,
        t: Signal,
        random: Random,
        velocity: BodyVelocity,
        rates: Rates = None,
        altitude: Annotated[Signal, Port(1, "m")] = None,
    ) -> Beams:
        if rates is not None:
            velocity = velocity - cross(self.position, rates)
        count = len(self.azimuths)
        noise = self.noise * random.normal("noise", count)
        beams = (self.directions @ velocity) * (1 + self.scale_factor) + self.bias + noise
        if self.outliers > 0:
            is_wild = random.uniform("outliers", count) < self.outliers
            beams = beams + np.where(is_wild, self.outlier_size * random.normal("outliers", count), 0.0)
        for is_lost in self._losses(x, t, random, altitude):
            beams = np.where(is_lost, np.nan, beams)
        return Beams(beams)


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
