"""Ports that many blocks share, with their sizes, units and component names."""

from typing import Annotated, TypeAlias

from .ports import Port, Signal

WORLD_AXES = ("north", "east", "down")
BODY_AXES = ("surge", "sway", "heave")
TURN_AXES = ("roll", "pitch", "yaw")

Position: TypeAlias = Annotated[Signal, Port(3, "m", WORLD_AXES)]
WorldVelocity: TypeAlias = Annotated[Signal, Port(3, "m/s", WORLD_AXES)]
BodyVelocity: TypeAlias = Annotated[Signal, Port(3, "m/s", BODY_AXES)]
Acceleration: TypeAlias = Annotated[Signal, Port(3, "m/s²", BODY_AXES)]
Attitude: TypeAlias = Annotated[Signal, Port(3, "rad", TURN_AXES)]
Quaternion: TypeAlias = Annotated[Signal, Port(4, "", ("w", "x", "y", "z"))]
Rates: TypeAlias = Annotated[Signal, Port(3, "rad/s", TURN_AXES)]
AngularAcceleration: TypeAlias = Annotated[Signal, Port(3, "rad/s²", TURN_AXES)]
Wrench: TypeAlias = Annotated[Signal, Port(6, "N, N m", BODY_AXES + TURN_AXES)]
WorldAcceleration: TypeAlias = Annotated[Signal, Port(3, "m/s²", WORLD_AXES)]
Metres: TypeAlias = Annotated[Signal, Port(unit="m")]
Radians: TypeAlias = Annotated[Signal, Port(unit="rad")]
Seconds: TypeAlias = Annotated[Signal, Port(unit="s")]
Level: TypeAlias = Annotated[Signal, Port(1, "m")]
"""One vertical coordinate or distance, as an input."""
