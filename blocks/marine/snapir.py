"""The Snapir sea trials as a source."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from ..block import Playback, Track
from ..ports import Port
from ..quantities import BODY_AXES, TURN_AXES, WORLD_AXES
from .snapir_data import load_mission

_PERIODS = {"velocity": 1.0, "accel": 0.01, "gyro": 0.01, "attitude": 1.0, "position": 1.0}


class Snapir(Playback):
    """One real mission of the Snapir AUV, from t = 0 to 399: the IMU at 100 Hz, and the rest at 1 Hz.

    `velocity` is the DVL's. `attitude` and `position` are those that the vehicle's own navigation system logged.
    """

    mission: int = Field(ge=1, le=13)
    """Missions 12 and 13 are the test set."""

    def output_ports(self) -> Mapping[str, Port]:
        return {
            "velocity": Port(3, "m/s", BODY_AXES),
            "accel": Port(3, "m/s²", BODY_AXES),
            "gyro": Port(3, "rad/s", TURN_AXES),
            "attitude": Port(3, "rad", TURN_AXES),
            "position": Port(3, "m", WORLD_AXES),
        }

    def tracks(self) -> Mapping[str, Track]:
        logs = load_mission(self.mission)._asdict()
        return {port: Track(np.arange(len(logs[port])) * period, logs[port]) for port, period in _PERIODS.items()}
