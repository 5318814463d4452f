"""The INS on the Snapir missions, against what the vehicle's own navigation system logged."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...blocks.marine.snapir_data import LATITUDE, MISSIONS, load_mission
from ...blocks.maths import wrap_angle
from ...blocks.rotations import quaternion_from_euler, rotation_matrix
from ..builder import Builder

SETTINGS = {"beam_noise": 0.02, "dvl_position": [-1.9, 0, 0]}
NAVIGATION_GRADE = {"latitude": float(LATITUDE), "gyro_bias_sigma": 1e-7, "initial_attitude_sigma": 0.001}


class Ending(NamedTuple):
    """The errors at the end of a mission."""

    position: np.ndarray
    position_sigma: np.ndarray
    heading: float

    @property
    def distance(self) -> float:
        return float(np.hypot(*self.position[:2]))

    @property
    def sigmas(self) -> float:
        """The largest error of the three axes, in the filter's own sigmas."""
        return float(np.abs(self.position / self.position_sigma).max())


def navigate(number: int, compass: bool = True, **settings: Any) -> Ending:
    """From the true start, on the IMU and on beams made from the logged DVL velocity."""
    mission, diagram = load_mission(number), Builder(step=0.01, stop=399, record=[])
    start = {f"initial_{name}": getattr(mission, name)[0].tolist() for name in ("position", "velocity", "attitude")}
    log, dvl = diagram.add("log", "Snapir", mission=number), diagram.add("dvl", "DVL")
    ins = diagram.add("ins", "INS", **start | SETTINGS | settings)
    diagram.connect(log.velocity, dvl.velocity)
    diagram.connect(dvl.beams, ins.beams)
    diagram.connect(log.accel, ins.accel)
    diagram.connect(log.gyro, ins.gyro)
    if compass:
        diagram.connect(log.attitude[2], ins.heading)
    diagram.report(position=ins.position, sigma=ins.position_sigma, attitude=ins.attitude)
    report = diagram.build().run().report
    heading = wrap_angle(np.asarray(report["attitude"])[2] - mission.attitude[-1, 2])
    return Ending(report["position"] - mission.position[-1], np.asarray(report["sigma"]), float(heading))


def dead_reckoning_error(number: int) -> float:
    """How far off the DVL's velocity ends when it is summed with the logged attitude."""
    mission = load_mission(number)
    pairs = zip(mission.attitude, mission.velocity, strict=True)
    velocity = np.stack([rotation_matrix(quaternion_from_euler(attitude)) @ each for attitude, each in pairs])
    travelled = (velocity[1:] + velocity[:-1]).sum(axis=0) / 2
    return float(np.hypot(*(mission.position[0] + travelled - mission.position[-1])[:2]))


def navigation_table() -> pd.DataFrame:
    rows = {}
    for number in MISSIONS:
        aided, free = navigate(number), navigate(number, compass=False, **NAVIGATION_GRADE)
        rows[f"mission {number}"] = {
            "dead reckoning, m": dead_reckoning_error(number),
            "INS, m": aided.distance,
            "its sigma, m": np.hypot(*aided.position_sigma[:2]),
            "worst axis, sigmas": aided.sigmas,
            "no compass, m": free.distance,
            "no compass, deg": abs(np.degrees(free.heading)),
        }
    table = pd.DataFrame(rows).T
    table.loc["median"] = table.median()
    return table.round(2)
