"""VelocityNet against an untuned Kalman filter, on simulated motions that were kept out of training."""

import numpy as np
import pandas as pd

from ..diagram import load

_CALM = {"thrust": 0, "helm": 0, "depth": 10, "height": 0, "period": 8, "turn": 0}
MOTIONS = {
    "hover": _CALM,
    "astern": _CALM | {"thrust": -400, "helm": 1},
    "chop": _CALM | {"depth": 1, "height": 0.5, "period": 4},
    "swell": _CALM | {"depth": 5, "height": 2.5, "period": 12},
    "astern at the surface in waves": _CALM | {"thrust": -150, "helm": 0.5, "depth": 0, "height": 1, "period": 7},
    "ahead in waves": _CALM | {"thrust": 1400, "helm": 0.5, "depth": 3, "height": 1.5, "period": 7},
    "ahead, DVL turned by 45 deg": _CALM | {"thrust": 1400, "helm": 1, "turn": np.pi / 4},
}
PRESETS = {"snapir": "snapir", "rov": "a50"}  # the DVL of each set of weights
_ESTIMATORS = {"kalman": "BeamKalman", "net_beams": "beams", "net_imu": "IMU"}


def unfamiliar_errors(weights: str, seeds: int) -> pd.DataFrame:
    """The RMSE in m/s of each estimator in each motion, over several seas and draws of the noise."""
    chosen = {"net_beams.weights": weights, "net_imu.weights": weights, "dvl.preset": PRESETS[weights]}
    diagram, rows = load("unfamiliar_motions", chosen), {}
    for name, motion in MOTIONS.items():
        reports = pd.DataFrame([dict(diagram.run(motion, seed=seed, record=[]).report) for seed in range(seeds)])
        rows[name] = (reports**2).mean() ** 0.5
    return pd.DataFrame(rows).T.rename(columns=_ESTIMATORS)


def unfamiliar_table(seeds: int) -> pd.DataFrame:
    errors = [unfamiliar_errors(weights, seeds).add_prefix(f"{weights}: ") for weights in PRESETS]
    return (1000 * pd.concat(errors, axis=1)).round(1)
