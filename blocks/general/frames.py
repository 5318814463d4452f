"""Changes of frame."""

from typing import Annotated

from ..block import Block
from ..ports import Port, Signal
from ..quantities import BODY_AXES, WORLD_AXES, Quaternion
from ..rotations import rotation_matrix

_Triple = Annotated[Signal, Port(3)]


class ToBody(Block):
    """out = a world vector, seen from the body whose attitude is the unit `quaternion`."""

    def output(self, vector: _Triple, quaternion: Quaternion) -> Annotated[Signal, Port(3, components=BODY_AXES)]:
        return vector @ rotation_matrix(quaternion)


class ToWorld(Block):
    """out = a vector of the body whose attitude is the unit `quaternion`, seen from the world."""

    def output(self, vector: _Triple, quaternion: Quaternion) -> Annotated[Signal, Port(3, components=WORLD_AXES)]:
        return rotation_matrix(quaternion) @ vector
