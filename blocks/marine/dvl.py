"""The Doppler velocity log, and the geometry of its beams."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat

from ..block import Discrete, Surroundings
from ..maths import cross
from ..parameters import NonNegative, Numbers, Vector, Vector3
from ..ports import Port, Signal
from ..quantities import BodyVelocity, Rates
from ..streams import Random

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
        "azimuths": np.radians([135, 315, 45, 225]),
        "bias": 0.001,
        "scale_factor": 0.002,
        "noise": 0.003,
        "period": 0.2,
    },
    "a50": {
        "tilt": np.radians(22.5),
        "azimuths": np.radians([135, 225, 315, 45]),
        "scale_factor": 0.0101,
        "noise": 0.004,
        "period": 0.2,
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

    @property
    def directions(self) -> Signal:
        """A unit row for each beam, in the body frame."""
        outward, downward = np.sin(self.tilt), np.cos(self.tilt) * np.ones(len(self.azimuths))
        return np.stack([np.cos(self.azimuths) * outward, np.sin(self.azimuths) * outward, downward], axis=1)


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

    def initial_output(self) -> Signal:
        return np.nan

    def output(self, random: Random, velocity: BodyVelocity, rates: Rates = None) -> Beams:
        if rates is not None:
            velocity = velocity - cross(self.position, rates)
        noise = self.noise * random.normal("noise", len(self.azimuths))
        return Beams((self.directions @ velocity) * (1 + self.scale_factor) + self.bias + noise)


class BeamReader(BeamGeometry):
    """Base of the blocks that take `beams`, and with them the geometry of the DVL that feeds them."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        name: {"tilt": values["tilt"], "azimuths": values["azimuths"]} for name, values in INSTRUMENTS.items()
    }

    def input_ports(self) -> Mapping[str, Port]:
        return {**super().input_ports(), "beams": Port(len(self.azimuths), "m/s")}

    def connect(self, surroundings: Surroundings) -> Self:
        given = [name for name in ("tilt", "azimuths") if name in self.model_fields_set]
        dvl = surroundings.upstream("beams", DVL)
        if dvl is None:
            if len(given) < 2:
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
                    "Leave preset, tilt and azimuths out, and it takes the DVL's"
                )
        return self.replace(tilt=dvl.tilt, azimuths=dvl.azimuths)


def describe_geometry(block: BeamGeometry) -> str:
    azimuths = ", ".join(f"{float(angle):g}" for angle in np.degrees(block.azimuths))
    return f"tilt {float(np.degrees(block.tilt)):g} deg and azimuths {azimuths} deg"
