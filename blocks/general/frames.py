"""Changes of frame."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from ..block import Block
from ..maths import wrap_angle
from ..ports import Port, Signal
from ..quantities import BODY_AXES, WORLD_AXES, Attitude, Quaternion
from ..rotations import euler_from_quaternion, quaternion_from_euler, rotation_matrix

Triple = Annotated[Signal, Port(3)]


class ToBody(Block):
    """out = a world vector, seen from the body whose attitude is the unit `quaternion`."""

    def output(self, vector: Triple, quaternion: Quaternion) -> Annotated[Signal, Port(3, components=BODY_AXES)]:
        return vector @ rotation_matrix(quaternion)


class ToWorld(Block):
    """out = a vector of the body whose attitude is the unit `quaternion`, seen from the world."""

    def output(self, vector: Triple, quaternion: Quaternion) -> Annotated[Signal, Port(3, components=WORLD_AXES)]:
        return rotation_matrix(quaternion) @ vector


class EulerToQuaternion(Block):
    """out = the unit quaternion (w, x, y, z) of a roll, pitch and yaw."""

    def output(self, u: Attitude) -> Quaternion:
        return quaternion_from_euler(u)


class QuaternionToEuler(Block):
    """out = the roll, pitch and yaw of a quaternion (w, x, y, z), which need not have unit length."""

    def output(self, u: Quaternion) -> Attitude:
        return euler_from_quaternion(u / np.linalg.norm(u))


class NEDToENU(Block):
    """out = (in[1], in[0], -in[2]): from north-east-down to east-north-up, the convention of ROS.

    The body's axes go from forward-right-down to forward-left-up.
    """

    quantity: Literal["world", "body", "attitude", "quaternion"] = "world"
    """What the input is: a vector in the world's or the body's axes, a roll, pitch and yaw, or a quaternion."""

    def input_ports(self) -> Mapping[str, Port]:
        return {"in": Port(4 if self.quantity == "quaternion" else 3)}

    def output(self, u: Signal) -> Signal:
        if self.quantity == "quaternion":
            w, x, y, z = u * np.sqrt(0.5)
            return np.stack([w + z, x + y, x - y, w - z])
        a, b, c = u
        forms = {"world": [b, a, -c], "body": [a, -b, -c], "attitude": [a, -b, wrap_angle(np.pi / 2 - c)]}
        return np.stack(forms[self.quantity])


class ENUToNED(NEDToENU):
    """out = (in[1], in[0], -in[2]): from east-north-up to north-east-down. The conversion is its own inverse."""


class WrapAngle(Block):
    """out = in, plus the whole turns that bring it between -pi and pi."""

    positive: bool = False
    """Bring it between 0 and 2 pi instead, as a compass does."""

    def output(self, u: Signal) -> Signal:
        angle = wrap_angle(u)
        return np.where(angle < 0, angle + 2 * np.pi, angle) if self.positive else angle
